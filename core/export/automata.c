/* An automaton as C: a function for each root operator, in which the steps are nested statements.
 * The root is `n`, and operand 1 of its operand 0 is `n_0_1`. */
#include "export/export.h"
#include "text/text.h"

typedef struct Writer {
  Text *out;
  Exporter *exporter;
  Pool *pool;
  const Automaton *automaton;
  unsigned depth;
  const char **variables; /* by place, for those that are in scope */
  IdList declared;        /* those places, the innermost last */
} Writer;

static void PRINTF_LIKE(2) line(Writer *writer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_format(writer->out, "%*s", 2 * (int)writer->depth, "");
  text_vformat(writer->out, format, arguments);
  text_add_char(writer->out, '\n');
  va_end(arguments);
}

/* Returns the variable of a place, declaring it if need be. */
static const char *variable(Writer *writer, uint32_t place) {
  if (writer->variables[place]) return writer->variables[place];
  Position position = writer->automaton->places.at[place];
  const char *parent = variable(writer, position.parent);
  const char *name = format_string(writer->pool, "%s_%s%u", parent,
                                   position.is_attribute ? "attribute" : "", position.operand);
  line(writer, "uint32_t %s = rw_node_%s(s, %s, %u);", name,
       position.is_attribute ? "attribute" : "operand", parent, position.operand);
  vec_push(writer->pool, &writer->declared, place);
  return writer->variables[place] = name;
}

static void add_attribute_rows(Exporter *exporter, Attr attr) {
  AttrInfo info = attr_info(exporter->engine, attr);
  AttrList items = attr_items(exporter->engine, attr);
  if (info.kind == ATTR_LIST)
    info.value = items.count;
  else if (info.kind == ATTR_TEXT)
    info.value = export_string(exporter, (Symbol)info.value);
  else if (info.kind > ATTR_LIST)
    fail(&exporter->engine->context, "a pattern tests an attribute that cannot be exported");
  add_row(&exporter->attributes, "{%d, 0, 0, %s},", info.kind,
          c_integer(exporter->pool, info.value));
  for (uint32_t i = 0; i < items.count; i++) add_attribute_rows(exporter, items.at[i]);
}

static const char *attribute_number(Exporter *exporter, Attr attr) {
  MapEntry *entry = map_entry(exporter->pool, &exporter->numbers_by_attribute, attr);
  if (!entry->value) {
    entry->value = exporter->numbers_by_attribute.count;
    add_attribute_rows(exporter, attr);
  }
  Text spelling = {.pool = exporter->pool};
  write_attr(&spelling, exporter->engine, attr);
  return format_string(exporter->pool, "%u %s", (unsigned)entry->value,
                       c_comment(exporter->pool, text_string(&spelling)));
}

static const char *spell_answer(Writer *writer, Question question, int64_t answer) {
  switch (question) {
  case ASK_OP: return c_op(writer->exporter, (OpId)answer);
  case ASK_TYPE: return c_type(writer->exporter, (Type)answer);
  case ASK_ATTRIBUTE: return attribute_number(writer->exporter, (Attr)answer);
  default: return c_integer(writer->pool, answer);
  }
}

static bool is_yes_or_no(Question question) {
  return question == ASK_HAS_OPERANDS || question == ASK_HAS_FLAGS || question == ASK_SAME;
}

static const char *spell_question(Writer *writer, const Step *step) {
  Pool *pool = writer->pool;
  const char *n = variable(writer, step->place);
  uint32_t argument = step->argument;
  switch (step->question) {
  case ASK_OP: return format_string(pool, "rw_node_op(s, %s)", n);
  case ASK_INTEGER: return format_string(pool, "rw_node_integer(s, %s)", n);
  case ASK_OPERAND_COUNT: return format_string(pool, "rw_node_operand_count(s, %s)", n);
  case ASK_HAS_OPERANDS:
    return format_string(pool, "rw_node_operand_count(s, %s) >= %u", n, argument);
  case ASK_RESULT_COUNT: return format_string(pool, "rw_node_result_count(s, %s)", n);
  case ASK_ATTRIBUTE:
    return format_string(pool, "rw_node_attribute_number(s, %s, %u)", n, argument);
  case ASK_HAS_FLAGS: return format_string(pool, "rw_node_has_flags(s, %s, %#x)", n, argument);
  case ASK_TYPE: return format_string(pool, "rw_node_type(s, %s, %u)", n, argument);
  case ASK_SAME: return format_string(pool, "%s == %s", n, variable(writer, argument));
  case ASK_NOTHING: break;
  }
  return NULL;
}

static void write_acceptance(Writer *writer, const Step *step) {
  for (uint32_t i = 0; i < step->count; i++) {
    uint32_t rank = writer->automaton->accepted.at[step->first + i];
    line(writer, "rw_accept(s, %u); %s", rank,
         c_rule_comment(writer->exporter, writer->automaton->variants.at[rank].form->rule));
  }
}

static void write_block(Writer *writer, uint32_t first, uint32_t end);

static void write_test(Writer *writer, const Step *step) {
  CaseList cases = step_cases(writer->automaton, step, writer->pool);
  const char *question = spell_question(writer, step);
  const char *guard =
      step->question != ASK_INTEGER
          ? NULL
          : format_string(writer->pool, "!rw_node_is_wide(s, %s)", variable(writer, step->place));
  if (is_yes_or_no(step->question)) {
    line(writer, "if (%s) {", question);
    write_block(writer, cases.at->step, step->next);
  } else if (cases.count == 1) {
    line(writer, "if (%s == %s%s%s) {", question,
         spell_answer(writer, step->question, cases.at->answer), guard ? " && " : "",
         guard ? guard : "");
    write_block(writer, cases.at->step, step->next);
  } else {
    if (guard)
      line(writer, "if (%s) switch (%s) {", guard, question);
    else
      line(writer, "switch (%s) {", question);
    vec_each(at, &cases) {
      line(writer, "case %s: {", spell_answer(writer, step->question, at->answer));
      write_block(writer, at->step, step->next);
      line(writer, "} break;");
    }
  }
  line(writer, "}");
}

static void write_block(Writer *writer, uint32_t first, uint32_t end) {
  uint32_t outer = writer->declared.count;
  writer->depth++;
  for (uint32_t id = first; id != end; id = writer->automaton->steps.at[id].next) {
    const Step *step = &writer->automaton->steps.at[id];
    if (step->question == ASK_NOTHING)
      write_acceptance(writer, step);
    else
      write_test(writer, step);
  }
  writer->depth--;
  while (writer->declared.count > outer) writer->variables[vec_pop(&writer->declared)] = NULL;
}

void write_automaton(Text *out, Exporter *exporter, Stage stage) {
  const Automaton *automaton = &exporter->engine->rules->automata[stage];
  const char *name = stage_name(stage);
  Writer writer = {out, exporter, exporter->pool, automaton};
  writer.variables = NEW_ARRAY(writer.pool, const char *, automaton->places.count);
  writer.variables[0] = "n";
  Text dispatch = {.pool = writer.pool};
  for (uint32_t op = 0; op < automaton->entries.count; op++) {
    const Step *first = &automaton->steps.at[automaton->entries.at[op]];
    if (first == automaton->steps.at) continue;
    const char *constant = c_op(exporter, (OpId)op);
    const char *function = format_string(writer.pool, "%s%s", name, constant + strlen("OP"));
    text_format(&dispatch, "  case %s: %s(s, n); break;\n", constant, function);
    line(&writer, "\nstatic void %s(rw_search *s, uint32_t n) {", function);
    if (first->question == ASK_NOTHING && !first->next) line(&writer, "  (void)n;");
    write_block(&writer, automaton->entries.at[op], 0);
    line(&writer, "}");
  }
  line(&writer, "\nstatic void run_%s(rw_search *s, uint32_t n) {", name);
  line(&writer, "  switch (rw_node_op(s, n)) {\n%s  }\n}", text_string(&dispatch));
}
