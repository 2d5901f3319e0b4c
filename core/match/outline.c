#include "match/outline.h"

#include "text/text.h"

typedef struct Outline {
  Text *out;
  Engine *engine;
  const Automaton *automaton;
  OpId *ops; /* by place: the operator that the tests above have found there */
} Outline;

static const char *attribute_name(const Outline *outline, uint32_t place, uint32_t index) {
  const Op *op = op_info(outline->engine, outline->ops[place]);
  return symbol_text(outline->engine, op->attr_names.at[index]);
}

/* As in root.2.1, the first operand of the second. */
static void add_place(const Outline *outline, uint32_t place) {
  if (!place) {
    text_add(outline->out, "root");
    return;
  }
  Position position = outline->automaton->places.at[place];
  add_place(outline, position.parent);
  if (position.is_attribute)
    text_format(outline->out, "<%s>", attribute_name(outline, position.parent, position.operand));
  else
    text_format(outline->out, ".%d", position.operand + 1);
}

static void add_integer(const Outline *outline, OpId op, int64_t integer) {
  if (op == OP_COND_CODE)
    text_add(outline->out, cond_code_name((CondCode)integer));
  else if (op == OP_VALUE_TYPE)
    text_add(outline->out, type_name(outline->engine, (Type)integer));
  else
    text_add_int(outline->out, integer);
}

static void add_test(const Outline *outline, const Step *step, int64_t answer) {
  Text *out = outline->out;
  add_place(outline, step->place);
  switch (step->question) {
  case ASK_OP:
    outline->ops[step->place] = (OpId)answer;
    text_format(out, " is %s", op_name(outline->engine, (OpId)answer));
    break;
  case ASK_INTEGER:
    text_add(out, " = ");
    add_integer(outline, outline->ops[step->place], answer);
    break;
  case ASK_OPERAND_COUNT: text_format(out, " has %d operands", (int)answer); break;
  case ASK_HAS_OPERANDS: text_format(out, " has %u or more operands", step->argument); break;
  case ASK_RESULT_COUNT: text_format(out, " has %d results", (int)answer); break;
  case ASK_ATTRIBUTE:
    text_format(out, "<%s> = ", attribute_name(outline, step->place, step->argument));
    write_attr(out, outline->engine, (Attr)answer);
    break;
  case ASK_HAS_FLAGS:
    text_add(out, " has");
    for (unsigned i = 0; i < NAMED_FLAG_COUNT; i++)
      if (step->argument >> i & 1) text_format(out, " %s", flag_name(i));
    break;
  case ASK_TYPE:
    if (step->argument) text_format(out, ":%u", step->argument);
    text_format(out, " has type %s", type_name(outline->engine, (Type)answer));
    break;
  case ASK_SAME:
    text_add(out, " = ");
    add_place(outline, step->argument);
    break;
  case ASK_NOTHING: break;
  }
  text_add_char(out, '\n');
}

static void add_rules(const Outline *outline, const Step *step, int indent) {
  const Automaton *automaton = outline->automaton;
  const Rule *previous = NULL;
  for (uint32_t i = 0; i < step->count; i++) {
    const Rule *rule = automaton->variants.at[automaton->accepted.at[step->first + i]].form->rule;
    if (rule == previous) continue;
    text_format(outline->out, "%*stry ", indent, "");
    rule_describe(outline->out, outline->engine, previous = rule);
    text_add_char(outline->out, '\n');
  }
}

/* Adds the steps from `id` up to `end`. */
static void add_steps(const Outline *outline, uint32_t id, uint32_t end, int indent) {
  const Automaton *automaton = outline->automaton;
  for (; id != end; id = automaton->steps.at[id].next) {
    const Step *step = &automaton->steps.at[id];
    if (step->question == ASK_NOTHING) {
      add_rules(outline, step, indent);
      continue;
    }
    CaseList cases = step_cases(automaton, step, outline->out->pool);
    vec_each(branch, &cases) {
      text_format(outline->out, "%*s", indent, "");
      add_test(outline, step, branch->answer);
      add_steps(outline, branch->step, step->next, indent + 2);
    }
  }
}

void automaton_outline(Text *out, Engine *engine, Stage stage, const char *root) {
  const Automaton *automaton = &engine->rules->automata[stage];
  Outline outline = {out, engine, automaton, NEW_ARRAY(out->pool, OpId, automaton->places.count)};
  if (automaton->run) fail(&engine->context, "an exported automaton is its C source");
  if (root && !op_find(engine, intern(engine, root)))
    fail(&engine->context, "unknown operator '%s'", root);
  for (uint32_t op = 0; op < automaton->entries.count; op++) {
    const char *name = op_name(engine, (OpId)op);
    if (!automaton->entries.at[op] || (root && strcmp(root, name) != 0)) continue;
    outline.ops[0] = (OpId)op;
    text_format(out, "root is %s\n", name);
    add_steps(&outline, automaton->entries.at[op], 0, 2);
  }
}
