#include "text/log.h"

/* Where a node starts. Nodes that may prove to be noise are not parsed before that is known. */
typedef struct Place {
  const char *at;
  uint32_t line;
} Place;

typedef VEC(Place) PlaceList;

typedef struct Log {
  Scanner *scanner;
  LineStore *store;
  ListingList listings;
  bool is_open;        /* the last listing takes more lines */
  Span heading_prefix; /* what came before its heading on that line */
  PlaceList bare, traced;
  bool follows_node;    /* the line above is part of a listing */
  const char *ellipsis; /* a line of dots since the last node */
} Log;

static bool is_alphanumeric(char c) {
  return is_letter(c) || is_digit(c);
}

static const char *back_over_blanks(const char *at, const char *limit) {
  while (at > limit && is_blank(at[-1])) at--;
  return at;
}

static const char *back_over_word(const char *at, const char *limit) {
  while (at > limit && (is_alphanumeric(at[-1]) || at[-1] == '_')) at--;
  return at;
}

/* Returns the colon of the `: i32,ch =` that ends at this equals sign, or NULL. */
static const char *colon_before_types(const char *equals, const char *limit) {
  for (const char *at = equals;; at--) {
    const char *end = back_over_blanks(at, limit);
    const char *type = back_over_word(end, limit);
    at = back_over_blanks(type, limit);
    if (type == end || is_digit(*type) || at == limit) return NULL;
    if (at[-1] != ',') return at[-1] == ':' ? at - 1 : NULL;
  }
}

/* Returns the id of the first node that the line defines, or NULL. */
static const char *find_node(Scanner *scanner, Span line) {
  for (Span rest = line; (rest.start = span_find(rest, "=")); rest.start++) {
    const char *colon = colon_before_types(rest.start, line.start);
    if (!colon) continue;
    const char *end = back_over_blanks(colon, line.start);
    const char *start = back_over_word(end, line.start);
    NodeId id;
    if (parse_id(start, &id) == end) return start;
    Span type = {past_blanks(colon + 1), past_word(past_blanks(colon + 1))};
    if (type.start == colon + 1 || !type_find(scanner->engine, span_intern(scanner->engine, type)))
      continue;
    if (start == end && start > line.start && strchr("]}", start[-1]))
      scan_fail(scanner, start - 1, "this is a FileCheck pattern, not a dump");
    scan_fail(scanner, start,
              "a node's id is 't' and a number, or an address; this one was edited");
  }
  return NULL;
}

static void add_line(Log *log, Listing *listing, Place place) {
  Scanner *scanner = log->scanner;
  scanner->at = place.at;
  scanner->line = place.line;
  NodeLine line;
  read_node_line(scanner, log->store, &line);
  MapEntry *entry = map_entry(scanner->pool, &listing->places, line.id);
  if (!entry->value) {
    vec_push(scanner->pool, &listing->lines, line);
    entry->value = listing->lines.count;
    return;
  }
  NodeLine *earlier = &listing->lines.at[entry->value - 1];
  Span before = {earlier->text.start, back_over_blanks(earlier->text.end, earlier->text.start)};
  Span now = {line.text.start, back_over_blanks(line.text.end, line.text.start)};
  if (listing->layout == LAYOUT_TRACE)
    *earlier = line;
  else if (span_intern(scanner->engine, before) != span_intern(scanner->engine, now))
    scan_fail(scanner, place.at, "%.*s is defined differently on line %u",
              SPAN_ARGUMENTS(((Span){place.at, past_word(place.at)})), earlier->line);
}

static Listing *open_listing(Log *log, Layout layout, Span prefix) {
  if (log->listings.count && !vec_last(&log->listings).lines.count) log->listings.count--;
  vec_push(log->scanner->pool, &log->listings, (Listing){.layout = layout});
  log->is_open = true;
  log->heading_prefix = prefix;
  log->ellipsis = NULL;
  return &vec_last(&log->listings);
}

/* Whether the text before a node is a trace's label. One that is on the heading too is not: it was
 * put on every line. */
static bool is_label(const Log *log, Span prefix) {
  prefix.end = back_over_blanks(prefix.end, prefix.start);
  if (span_find(prefix, "Replacing.") || (span_find(prefix, "=>") && prefix.end[-1] == '>'))
    return true;
  if (!span_length(prefix) || prefix.end[-1] != ':') return false;
  const char *end = prefix.end;
  while (end > prefix.start && !is_lower(end[-1])) end--;
  const char *word = back_over_word(end, prefix.start);
  return word < end &&
         !(log->is_open && memmem(log->heading_prefix.start, span_length(log->heading_prefix), word,
                                  (size_t)(end - word)));
}

static void take_node(Log *log, Span line, Place place) {
  Span prefix = {line.start, place.at};
  if (span_find(prefix, "Cannot select:") || span_find(prefix, "Cannot yet select:")) {
    open_listing(log, LAYOUT_TREE, prefix);
  } else if (is_label(log, prefix)) {
    vec_push(log->scanner->pool, &log->traced, place);
    log->is_open = log->follows_node = false;
    log->ellipsis = NULL;
    return;
  }
  if (log->ellipsis) {
    log->scanner->at = log->ellipsis;
    scan_fail_expected(log->scanner, "a node");
  }
  if (log->is_open)
    add_line(log, &vec_last(&log->listings), place);
  else
    vec_push(log->scanner->pool, &log->bare, place);
  log->follows_node = log->is_open || !log->listings.count;
}

/* `Initial selection DAG: %bb.0 'function:block'` */
static Symbol phase_function(Engine *engine, Span rest) {
  const char *quote = span_find(rest, "'");
  const char *colon = quote ? memrchr(quote, ':', (size_t)(rest.end - quote)) : NULL;
  return colon ? span_intern(engine, (Span){quote + 1, colon}) : 0;
}

static bool take_heading(Log *log, Span line) {
  Engine *engine = log->scanner->engine;
  Listing *open = log->is_open ? &vec_last(&log->listings) : NULL;
  const char *at;
  if ((at = span_find(line, " selection DAG: "))) {
    Listing *listing = open_listing(log, LAYOUT_WHOLE, (Span){line.start, at});
    listing->function = phase_function(engine, (Span){at, line.end});
  } else if ((at = span_find(line, "SelectionDAG has "))) {
    Symbol function = open && !open->lines.count ? open->function : 0;
    open_listing(log, LAYOUT_WHOLE, (Span){line.start, at})->function = function;
  } else if ((at = span_find(line, "In function: "))) {
    Span name = {past_blanks(at + strlen("In function:")), back_over_blanks(line.end, at)};
    if (open && open->layout == LAYOUT_TREE && name.start < name.end)
      open->function = span_intern(engine, name);
    log->is_open = false;
  } else if (span_find(line, "===== ") || span_find(line, "SDDbgValues:")) {
    log->is_open = false;
  } else {
    return false;
  }
  log->ellipsis = NULL;
  return true;
}

/* Whether the text reads as operands or details, as the second half of a wrapped node does. */
static bool continues_node(const char *at) {
  static const char *const starts[] = {
      "<(", "<LD", "<ST", "<Mem:", "<Volatile", "[ORD=", "[ID=", "[TF="};
  for (size_t i = 0; i < COUNT_OF(starts); i++)
    if (starts_with(at, starts[i])) return true;
  NodeId id;
  const char *end = past_word(at);
  if (parse_id(at, &id)) return !starts_with(end, " (") && !starts_with(end, " in ");
  return end > at && *end == ':' &&
         (starts_with(end, ":ch") || (is_lower(end[1]) && is_digit(end[2])));
}

/* Skips what pasting puts before a line: quoting, comment leaders and line numbers. */
static const char *past_decoration(Span line) {
  const char *at = past_blanks(line.start);
  while (at < line.end && !starts_with(at, "0x") && (is_digit(*at) || strchr(">;/#|*:", *at)))
    at = past_blanks(at + 1);
  return MIN(at, line.end);
}

/* Other lines are the log's own, unless they are what is left of a node. */
static void check_for_damage(Log *log, Span line) {
  Scanner *scanner = log->scanner;
  const char *at = past_decoration(line);
  bool is_inside = log->is_open || (!log->listings.count && log->bare.count);
  if (at == line.end || span_find(line, ": <multiple use>")) return;
  if (is_inside && (starts_with(at, "...") || starts_with(at, "\xe2\x80\xa6"))) {
    if (!span_find(line, ":")) log->ellipsis = at;
    return;
  }
  NodeId id;
  const char *end = parse_id(at, &id);
  bool is_definition = end && (*end == ':' ? !is_digit(end[1]) : span_find(line, " = ") != NULL);
  if (is_definition && (is_inside || (!log->listings.count && *at == 't'))) {
    take_node(log, line, (Place){at, scanner->line}); /* reading it will say what is wrong */
  } else if (log->follows_node && continues_node(at)) {
    scan_fail(scanner, at, "this continues the line above, which was wrapped; join the two");
  }
}

static void take_line(Log *log, Span line, uint32_t number, bool in_comments) {
  const char *comment = in_comments ? NULL : span_find(line, ";");
  if (comment) line.end = comment;
  log->scanner->line = number;
  const char *node = find_node(log->scanner, line);
  if (node) {
    take_node(log, line, (Place){node, number});
    return;
  }
  if (!take_heading(log, line)) check_for_damage(log, line);
  log->follows_node = false;
}

static void add_listing(Log *log, Layout layout, const PlaceList *places) {
  if (log->listings.count || !places->count) return;
  Listing *listing = open_listing(log, layout, (Span){0});
  vec_each(place, places) add_line(log, listing, *place);
}

ListingList find_listings(Scanner *scanner, LineStore *store, bool in_comments) {
  Log log = {.scanner = scanner, .store = store};
  uint32_t number = scanner->line;
  for (Span line = {scanner->at}; *line.start; number++) {
    line.end = line_end(line.start);
    scanner->at = line.start;
    take_line(&log, line, number, in_comments);
    if (scanner->at > line.end) { /* the node took several lines */
      line.end = line_end(scanner->at);
      number = scanner->line;
    }
    line.start = line.end + (*line.end == '\n');
  }
  if (log.listings.count && !vec_last(&log.listings).lines.count) log.listings.count--;
  add_listing(&log, LAYOUT_BARE, &log.bare);
  add_listing(&log, LAYOUT_TRACE, &log.traced);
  return log.listings;
}
