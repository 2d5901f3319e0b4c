/* `--emit html`: the history as data, between a fixed page and the script that draws it. Whatever
 * a user wrote is in a JSON string, from which the script makes only text. */
#include "picture/history.h"
#include "text/spell.h"

/* The Makefile lists these files among this one's sources. */
#define EMBED(name, path)                                                                          \
  __asm__(".pushsection .rodata." #name ", \"a\"\n" #name ":\n.incbin \"" path "\"\n"              \
          ".byte 0\n.popsection");                                                                 \
  extern const char name[] __attribute__((visibility("hidden")))
EMBED(page_style, "core/picture/page.css");
EMBED(page_layout, "core/picture/layout.js");
EMBED(page_drawing, "core/picture/draw.js");
EMBED(page_views, "core/picture/page.js");

static void escape(Text *out, char c) {
  if (c < ' ' || strchr("\"\\<", c))
    text_format(out, "\\u%04x", c);
  else
    text_add_char(out, c);
}

static void add_string(Text *out, const char *before, const char *bytes, size_t length) {
  text_format(out, "%s\"", before);
  write_escaped(out, bytes, length, escape);
  text_add_char(out, '"');
}

static void add_text(Text *out, const char *before, const char *text) {
  add_string(out, before, text, strlen(text));
}

/* Adds a line for each pattern, condition or function in it. */
static void quote(Text *text, const char *lead, const Datum *datum) {
  if (datum && datum->kind == DATUM_TABLE) {
    datum_each_item(item, datum) quote(text, lead, item);
  } else if (datum) {
    text_format(text, "%s%s%s", text->length ? "\n" : "", lead,
                datum->kind == DATUM_STRING ? datum->string : "a Lua function");
  }
}

static void add_rule(Text *out, const Engine *engine, const Rule *rule, Pool *scratch) {
  const Datum *record = rule->record;
  const Datum *own_pattern = datum_field(record, "pattern");
  Text text = {scratch};
  quote(&text, "", own_pattern ? own_pattern : datum_item(record, 0));
  if (!own_pattern) quote(&text, "=> ", datum_item(record, 1));
  quote(&text, "when ", datum_field(record, "when"));
  text_format(out, "\"%u\":{\"stage\":\"%s\",\"line\":%u", rule->number, stage_name(rule->stage),
              rule_line(rule));
  add_text(out, ",\"name\":", symbol_text(engine, rule->name));
  add_text(out, ",\"file\":", record->file->source.name);
  add_text(out, ",\"text\":", text_string(&text));
  text_add_char(out, '}');
}

static void add_index(Text *out, const Module *module, const History *history, const char *assembly,
                      Pool *scratch) {
  const Engine *engine = module->engine;
  add_text(out, "{\"source\":", module->source.name);
  add_text(out, ",\n\"assembly\":", assembly);
  text_add(out, ",\n\"functions\":[");
  vec_each(function, &module->functions) {
    Spelling name = engine->symbols.spellings.at[(*function)->global->name];
    add_string(out, function == module->functions.at ? "" : ",", name.bytes, name.length);
  }
  text_add(out, "],\n\"strings\":[");
  vec_each(string, &history->strings.spellings)
    add_string(out, string == history->strings.spellings.at ? "" : ",", string->bytes,
               string->length);
  text_add(out, "],\n\"rules\":{");
  const char *separator = "";
  vec_each(rule, &engine->rules->rules) {
    if (!map_get(&history->fired, (*rule)->number).value) continue;
    text_add(out, separator);
    add_rule(out, engine, *rule, scratch);
    separator = ",\n";
  }
  text_add(out, "}}");
}

void write_html(Text *out, const Module *module, const char *assembly) {
  Pool *scratch = pool_scratch(&module->engine->context);
  History *history = module->history ? module->history : history_new(scratch);
  text_format(out,
              "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width\">\n"
              "<title>rewrite</title>\n<style>\n%s</style>\n<body>\n"
              "<noscript>This page is drawn by a script.</noscript>\n",
              page_style);
  /* Each function is apart, so that the browser reads only those that are looked at. */
  vec_each(function, &module->functions) {
    const Text *events = history_events(history, *function);
    text_add(out, "<script type=\"application/json\" class=\"function\">[");
    text_add_bytes(out, events->bytes, events->length);
    text_add(out, "]</script>\n");
  }
  text_add(out, "<script type=\"application/json\" id=\"index\">");
  add_index(out, module, history, assembly, scratch);
  text_format(out, "</script>\n<script>\n\"use strict\";\n%s%s%s</script>\n", page_layout,
              page_drawing, page_views);
  pool_free(scratch);
}
