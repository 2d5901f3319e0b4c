/* Printing instructions by their templates and aliases. */
#include "machine/assembly.h"

typedef struct Printer {
  const Writer *w;
  const Code *code;
  uint32_t number; /* of the function */
  const Inst *inst;
} Printer;

static void write_label(const Printer *p, uint32_t block) {
  Text *out = p->w->out;
  text_add(out, p->w->machine->syntax.local_prefix);
  text_add(out, "BB");
  text_add_int(out, p->number);
  text_add_char(out, '_');
  text_add_int(out, block);
}

static void write_float(const Printer *p, Arg arg) {
  union {
    int64_t bits;
    double value;
  } wide = {arg.integer};
  union {
    int32_t bits;
    float value;
  } narrow = {(int32_t)arg.integer};
  if (arg.id == TYPE_F32 || arg.id == TYPE_F64)
    text_format(p->w->out, "%.17e", arg.id == TYPE_F32 ? narrow.value : wide.value);
  else
    text_add_int(p->w->out, arg.integer);
}

static void write_arg(const Printer *p, Arg arg, uint32_t part) {
  const Machine *machine = p->w->machine;
  if (arg.kind == ARG_REGISTER) {
    Reg reg = register_part(machine, (Reg)arg.id, part);
    if (!reg) code_fail(p->code, p->inst->node, "a register here has no part %u", part);
    Symbol spelling = machine_register(machine, reg)->spelling;
    text_add_bytes(p->w->out, symbol_text(machine->engine, spelling),
                   symbol_length(machine->engine, spelling));
  } else if (arg.kind == ARG_SYMBOL) {
    write_address(p->w, arg.id, arg.integer);
  } else if (arg.kind == ARG_BLOCK) {
    write_label(p, arg.id);
  } else if (arg.kind == ARG_FLOAT) {
    write_float(p, arg);
  } else {
    text_add_int(p->w->out, arg.integer);
  }
}

static _Noreturn void fail_to_print(const Printer *p, const char *why) {
  code_fail(p->code, p->inst->node, "cannot print %s: %s",
            symbol_text(p->w->machine->engine, p->inst->opcode->op->name), why);
}

static int64_t evaluate(const Printer *p, const Formula *formula, const Arg *args, uint32_t count) {
  int64_t values[MAX_TEMPLATE_OPERANDS], result;
  for (uint32_t i = 0; i < count; i++)
    values[i] = args + i < p->inst->args + p->inst->count ? args[i].integer : 0;
  if (!formula_evaluate(p->w->machine->engine, formula, values, &result))
    fail_to_print(p, "a formula divides by zero");
  return result;
}

static void write_name(const Printer *p, const Datum *names, int64_t index) {
  if (index < 0 || index >= datum_count(names)) fail_to_print(p, "an operand's value has no name");
  text_add(p->w->out, datum_item(names, (uint32_t)index)->string);
}

static const Form *choose_form(const Printer *p, const Template *text, const Arg *args) {
  const Form *form = text->forms.at;
  while (form->when && !evaluate(p, form->when, args, text->operand_count)) form++;
  return form;
}

static void write_guard(const Printer *p) {
  const Opcode *branch = p->w->machine->guard_branch;
  write_name(p, datum_field(branch->rules[branch->condition].immediate->record, "names"),
             p->inst->guard - 1);
}

/* `repeat` is the operand that a repeated line stands for. */
static void write_line(const Printer *p, const Template *text, const Line *line, const Arg *args,
                       uint32_t repeat) {
  Text *out = p->w->out;
  vec_each(piece, &line->pieces) {
    const Arg *arg = args + piece->operand;
    text_add_bytes(out, piece->text, piece->length);
    switch (piece->hole) {
    case HOLE_NONE: break;
    case HOLE_OPERAND: write_arg(p, *arg, piece->part); break;
    case HOLE_NAME: write_name(p, piece->names, arg->integer); break;
    case HOLE_FORMULA:
      text_add_int(out, evaluate(p, piece->formula, args, text->operand_count));
      break;
    case HOLE_NESTED:
      vec_each(inner, &choose_form(p, piece->nested, arg)->lines)
        write_line(p, piece->nested, inner, arg, 0);
      break;
    case HOLE_LIST:
      for (uint32_t i = MAX(repeat, piece->operand); i < p->inst->count; i++) {
        write_arg(p, args[i], piece->part);
        if (line->repeats_from) break;
        if (i + 1 < p->inst->count) text_add(out, ", ");
      }
      break;
    case HOLE_GUARD:
      if (p->inst->guard) write_guard(p);
      break;
    case HOLE_SETS_FLAGS:
      if (p->inst->sets_flags) text_add(out, p->w->machine->sets_flags_suffix);
    }
  }
}

static bool alias_operand_fits(const Printer *p, const AliasOperand *operand, Arg arg) {
  const Machine *machine = p->w->machine;
  const Definition *definition = operand->definition;
  if (operand->kind == ALIAS_INTEGER)
    return arg.kind == ARG_INTEGER && arg.integer == operand->integer;
  if (!definition) return true;
  if (definition->kind == DEFINES_IMMEDIATE)
    return arg.kind == ARG_INTEGER && immediate_accepts(machine->engine, definition, arg.integer);
  if (definition->kind == DEFINES_COMPLEX) return true;
  if (arg.kind != ARG_REGISTER) return false;
  return definition->kind == DEFINES_CLASS
             ? machine->classes.at[definition->index].has[arg.id]
             : machine_register(machine, (Reg)arg.id)->name == definition->name;
}

static bool alias_fits(const Printer *p, const Spelled *spelled) {
  const Inst *inst = p->inst;
  const Arg *args = inst->args + inst->opcode->first_out;
  const AliasOperand *operands = spelled->alias->operands.at;
  if ((inst->opcode->op->variadic && inst->count != inst->opcode->count) ||
      (inst->guard && !spelled->text.has_guard) ||
      (inst->sets_flags && !spelled->text.has_sets_flags))
    return false;
  for (uint32_t i = 0; i < spelled->alias->operands.count; i++) {
    if (!alias_operand_fits(p, &operands[i], args[i])) return false;
    for (uint32_t k = 0; k < i && operands[i].kind == ALIAS_NAME; k++)
      if (operands[k].kind == ALIAS_NAME && operands[k].name == operands[i].name &&
          operands[k].integer == operands[i].integer && !args_equal(args[k], args[i]))
        return false;
  }
  return features_allow(p->code->features, &spelled->alias->needs);
}

static const Template *spelling_of(const Printer *p) {
  vec_each(spelled, &p->inst->opcode->aliases)
    if (alias_fits(p, spelled)) return &spelled->text;
  if (!p->inst->opcode->text.forms.count) fail_to_print(p, "it has no 'asm'");
  return &p->inst->opcode->text;
}

static void announce_guard(const Printer *p) {
  text_format(p->w->out, "\t%s", p->w->machine->syntax.guard_prefix);
  write_guard(p);
  text_add_char(p->w->out, '\n');
}

static void write_inst(const Printer *p) {
  const Template *text = spelling_of(p);
  vec_each(line, &choose_form(p, text, p->inst->args)->lines) {
    uint32_t repeat = line->repeats_from ? line->repeats_from - 1 : 0;
    do {
      if (p->inst->guard && p->w->machine->syntax.guard_prefix) announce_guard(p);
      if (!line->is_label) text_add_char(p->w->out, '\t');
      write_line(p, text, line, p->inst->args, repeat);
      write_lineage(p->w->out, p->code->function, p->inst->node, "\t/* ", " */");
      text_add_char(p->w->out, '\n');
    } while (line->repeats_from && ++repeat < p->inst->count);
  }
}

void write_code(const Writer *w, const Code *code, uint32_t number) {
  Printer printer = {w, code, number};
  bool *is_target = NEW_ARRAY(code->pool, bool, code->blocks.count);
  vec_each(inst, &code->insts)
    for (uint32_t i = 0; inst_has(inst, OP_BRANCHES | OP_ENDS_BLOCK) && i < inst->count; i++)
      if (inst->args[i].kind == ARG_BLOCK) is_target[inst->args[i].id] = true;
  vec_each(id, &code->layout) {
    const CodeBlock *block = &code->blocks.at[*id];
    if (block->label) {
      write_symbol(w, block->label);
      text_add(w->out, ":\n");
    }
    if (is_target[*id]) {
      write_label(&printer, *id);
      text_add(w->out, ":\n");
    }
    for (uint32_t i = block->first; i < block->end; i++) {
      printer.inst = &code->insts.at[i];
      write_inst(&printer);
    }
  }
}
