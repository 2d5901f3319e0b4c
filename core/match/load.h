/* The parts of the rule loader. */
#ifndef RW_MATCH_LOAD_H
#define RW_MATCH_LOAD_H

#include "match/elaborate.h"

typedef VEC(const Datum *) DatumList;

/* The record that a rule or an instruction is, rather than a list of them. */
static inline bool is_record(const Datum *table) {
  const Datum *first = datum_item(table, 0);
  return datum_field(table, "name") ? datum_field(table, "name")->kind == DATUM_STRING && first
                                    : first && first->kind == DATUM_STRING;
}

/* A `select` rule may stand among the instructions. */
static inline bool is_instruction(const Datum *record) {
  return datum_count(record) < 2;
}

/* Reads operands such as "GPR:$a nibble:$c". Returns whether the last is variadic. */
bool read_operands(Engine *engine, const Scope *scope, SyntaxList list, OperandList *operands);

/* Gives a declared instruction its operands, signature, effects and meaning. */
void compile_instruction(Elaborator *elaborator, const Definition *definition);
/* Adds the forms of the rule that an instruction's `pattern` makes. */
void add_instruction_forms(Elaborator *elaborator, Rule *rule);
void add_alias(Engine *engine, const Scope *scope, const Datum *record);

/* Sets the meaning of an operator from patterns over $1, $2 and so on. */
void compile_op_meaning(Elaborator *elaborator, const Scope *scope, Op *op, const Datum *means);
/* Starts the meaning of `op`: its pattern is the operator on these operands. */
void start_meaning(Elaborator *elaborator, const Scope *scope, const Op *op, const Datum *record);
void match_meaning_root(Elaborator *elaborator, const Op *op, TermList operands, Frame *frame,
                        const Syntax *where);
/* Completes it, and gives the operator the effects that it has. */
void finish_meaning(Elaborator *elaborator, Op *op, TermList results);

Rule *rule_new(Engine *engine, const Scope *scope, Stage stage, Symbol name, const Datum *record);
/* Reads the rule's record, which may be an instruction, and adds its forms. */
void rule_compile(Elaborator *elaborator, Rule *rule);

/* Elaborates a form's results, once its pattern is `elaborator->form->root`. */
typedef TermList (*ResultMaker)(Elaborator *elaborator, Frame *frame, const void *data);
/* Adds a form for each way in which the pattern expands. */
void rule_add_forms(Elaborator *elaborator, Rule *rule, const Syntax *pattern, ResultMaker make,
                    const void *data);
void add_written_rule(Elaborator *elaborator, const Scope *scope, Stage stage, const Datum *record,
                      const char *section, uint32_t position);

/* The effects that a record declares outright. */
unsigned declared_properties(const Datum *record);

#endif
