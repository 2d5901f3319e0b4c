/* Recipes: the instructions by which a target does the back end's own tasks. */
#include "machine/code.h"

enum { MAX_VARIABLES = 3 };

static const struct {
  const char *key, *variables;
} recipe_names[] = {
#define X(id, key, variables) {key, variables},
    RECIPES(X)
#undef X
};

const char *recipe_key(Task task) {
  return recipe_names[task].key;
}

typedef struct Reader {
  Machine *machine;
  const char *variables;
  const Datum *string;
  const char *at;
} Reader;

static _Noreturn void reader_fail(const Reader *reader, const char *message) {
  datum_fail_at(reader->string, (size_t)(reader->at - reader->string->string), "%s", message);
}

/* Reads a word as a datum of its own, for the functions that look names up. */
static Datum read_word(Reader *reader) {
  Engine *engine = reader->machine->engine;
  size_t length = identifier_length(reader->at);
  if (!length) reader_fail(reader, "expected a name");
  Datum word = *reader->string;
  word.integer = intern_bytes(engine, reader->at, length);
  word.string = symbol_text(engine, (Symbol)word.integer);
  reader->at += length;
  return word;
}

static StepOperand read_variable(Reader *reader) {
  const char *name = read_word(reader).string;
  StepOperand operand = {FROM_SCRATCH};
  if (!strcmp(name, "scratch")) return operand;
  if (reader->at[0] == '.' && reader->at[1] >= '1' && reader->at[1] <= '9') {
    operand.part = (uint32_t)(reader->at[1] - '0');
    reader->at += 2;
  }
  operand.kind = FROM_VARIABLE;
  for (const char *at = reader->variables; *at; operand.index++) {
    size_t length = identifier_length(at);
    if (length == strlen(name) && !strncmp(at, name, length)) return operand;
    at += length + (at[length] == ' ');
  }
  datum_fail(reader->string, "there is no '$%s' here; the variables are: %s scratch", name,
             reader->variables);
}

static StepOperand read_operand(Reader *reader) {
  const char *start = reader->at;
  if (*start == '$') {
    reader->at++;
    return read_variable(reader);
  }
  bool is_braced = *start == '{';
  if (!is_braced && *start != '-' && (*start < '0' || *start > '9')) {
    Datum name = read_word(reader);
    return (StepOperand){FROM_REGISTER, read_register(reader->machine, &name)};
  }
  start += is_braced;
  size_t length = strcspn(start, is_braced ? "}" : " ,)");
  if (!start[length]) reader_fail(reader, "this is not closed");
  reader->at = start + length + is_braced;
  return (StepOperand){.kind = FROM_FORMULA,
                       .formula = formula_within(reader->machine->engine, reader->string, start,
                                                 length, reader->variables)};
}

/* Reads "(NAME outs... ins...)". */
static Step read_step(Reader *reader) {
  if (*reader->at != '(') reader_fail(reader, "expected an instruction, as in (NAME $to $from)");
  reader->at++;
  Datum name = read_word(reader);
  const Opcode *opcode = read_opcode(reader->machine, &name);
  if (opcode->first_out)
    reader_fail(reader, "an instruction with scratch registers cannot be used");
  Step step = {opcode, NEW_ARRAY(&reader->machine->engine->pool, StepOperand, opcode->count)};
  uint32_t count = 0;
  while (*(reader->at += strspn(reader->at, " ,")) != ')' && count < opcode->count)
    step.operands[count++] = read_operand(reader);
  if (*reader->at != ')' || count != opcode->count)
    datum_fail(reader->string, "%s takes %u operands here: its outs, then its ins", name.string,
               opcode->count);
  return step;
}

static void read_ways(Machine *machine, Task task, const Datum *ways) {
  Engine *engine = machine->engine;
  const char *variables = recipe_names[task].variables;
  datum_each_item(item, ways) {
    datum_check_keys(item, "when requires");
    Way way = {.requirements = rules_requirements(engine, datum_field(item, "requires"))};
    if (datum_field(item, "when"))
      way.when = formula_compile(engine, datum_field(item, "when"), variables, true);
    datum_each_item(text, item) {
      Step step = read_step(&(Reader){machine, variables, text, datum_string(text, "")});
      vec_push(&engine->pool, &way.steps, step);
      for (uint32_t i = 0; i < step.opcode->count; i++)
        way.uses_scratch |= step.operands[i].kind == FROM_SCRATCH;
      vec_each(feature, &step.opcode->op->instruction->needs)
        vec_push(&engine->pool, &way.requirements, *feature);
    }
    vec_push(&engine->pool, &machine->recipes[task], way);
  }
}

void load_recipes(Machine *machine) {
  const Datum *recipes = datum_required(machine->record, "recipes");
  datum_check_keys(recipes, "constant add subtract align jump call tail_call ret");
  for (Task task = 0; task < RECIPE_COUNT; task++) {
    read_ways(machine, task, datum_field(recipes, recipe_names[task].key));
    vec_each(class, &machine->classes)
      read_ways(machine, task, datum_field(class->definition->record, recipe_names[task].key));
  }
}

const RegisterClass *recipe_class(const Recipe *recipe, uint32_t variable) {
  vec_each(way, recipe)
    vec_each(step, &way->steps)
      for (uint32_t i = 0; i < step->opcode->count; i++)
        if (step->operands[i].kind == FROM_VARIABLE && step->operands[i].index == variable &&
            step->opcode->rules[i].class)
          return step->opcode->rules[i].class;
  return NULL;
}

typedef struct Expansion {
  Code *code;
  const Inst *task;
  Reg scratch;
  int64_t integers[MAX_VARIABLES];
} Expansion;

static bool make_operand(const Expansion *e, StepOperand operand, const OperandRule *rule,
                         Arg *arg) {
  const Machine *machine = e->code->machine;
  switch (operand.kind) {
  case FROM_VARIABLE: *arg = e->task->args[operand.index]; break;
  case FROM_SCRATCH: *arg = arg_register(e->scratch); break;
  case FROM_REGISTER: *arg = arg_register((Reg)operand.index); break;
  case FROM_FORMULA:
    *arg = arg_integer(0);
    if (!formula_evaluate(machine->engine, operand.formula, e->integers, &arg->integer))
      return false;
  }
  if (arg->kind == ARG_INTEGER) return rule_accepts_integer(machine, rule, arg->integer);
  if (arg->kind != ARG_REGISTER) return !rule->class;
  arg->id = register_part(machine, (Reg)arg->id, operand.part);
  return rule_accepts_register(rule, (Reg)arg->id);
}

static bool add_step(const Expansion *e, const Step *step) {
  const Opcode *opcode = step->opcode;
  Arg args[MAX_TEMPLATE_OPERANDS];
  if (opcode->count > COUNT_OF(args)) return false;
  for (uint32_t i = 0; i < opcode->count; i++) {
    const OperandRule *rule = &opcode->rules[i];
    if (!make_operand(e, step->operands[i], rule, &args[i])) return false;
    if (rule->tied && args[rule->tied - 1].id != args[i].id) return false;
    args[i].role = i < opcode->first_in ? WRITTEN : READ;
  }
  code_add(e->code, opcode, args, opcode->count)->node = e->task->node;
  return true;
}

static bool add_way(const Expansion *e, const Way *way) {
  int64_t holds = 1;
  if (way->uses_scratch && !e->scratch) return false;
  if (!features_allow(e->code->features, &way->requirements)) return false;
  if (way->when && !formula_evaluate(e->code->machine->engine, way->when, e->integers, &holds))
    return false;
  if (!holds) return false;
  vec_each(step, &way->steps)
    if (!add_step(e, step)) return false;
  return true;
}

bool expand_task(Code *code, const Inst *task, Reg scratch) {
  Expansion expansion = {code, task, scratch};
  for (uint32_t i = 0; i < task->count && i < MAX_VARIABLES; i++)
    expansion.integers[i] = task->args[i].integer;
  uint32_t start = code->insts.count;
  vec_each(way, &code->machine->recipes[task->opcode->task]) {
    if (add_way(&expansion, way)) return true;
    code->insts.count = start;
  }
  return false;
}
