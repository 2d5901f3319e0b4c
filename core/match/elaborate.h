/* From syntax to terms: names are resolved, fragments expanded and types constrained. */
#ifndef RW_MATCH_ELABORATE_H
#define RW_MATCH_ELABORATE_H

#include "match/choices.h"
#include "match/infer.h"
#include "match/scope.h"

typedef enum Mode {
  MODE_PATTERN,
  MODE_RESULT,
  MODE_MEANING,    /* a result in which a complex operand stands for what it means */
  MODE_EXPRESSION, /* a result whose free variables are arguments */
} Mode;

/* The names of a rule, or of one use of a fragment. */
typedef struct Frame {
  const Scope *scope;
  NameList names;
  Map *by_name; /* an index, if there may be many */
} Frame;

/* A `when` that is compiled once the whole pattern is known. */
typedef struct PendingCondition {
  const Datum *when;
  Frame frame;
  Term *root;
  bool sees_parent;
} PendingCondition;

typedef struct Elaborator {
  Engine *engine;
  Pool *pool, *scratch; /* for what the form keeps; for the rest */
  Mode mode;
  Form *form;
  Inference types;
  Choices choices; /* among alternatives */
  TermList terms;  /* all of the form's, operands first */
  VEC(PendingCondition) pending;
  unsigned depth;
  uint32_t call_results; /* how many a `call` has, at the top of a result */
  bool is_void;          /* the form is dropped: it uses null_frag, or what has no meaning */
} Elaborator;

/* Flags and attributes on their way to the root of a fragment's body. */
typedef struct Extras {
  uint16_t flags;
  const Syntax *word; /* whose children are the attributes */
  Frame *frame;
  const struct Extras *outer;
} Extras;

void elaborator_init(Elaborator *elaborator, Engine *engine, Pool *pool, Pool *scratch);
/* Starts a new form. `rule` is NULL for an input expression. */
void elaborator_start(Elaborator *elaborator, Rule *rule, Mode mode);
/* Completes the form. Returns false if its types conflict. */
bool elaborator_finish(Elaborator *elaborator);
_Noreturn void elaborator_fail_conflict(Elaborator *elaborator);
/* Of the names in a completed form, those that matching binds. */
NameList bound_names(Pool *pool, NameList names);

Term *elaborate(Elaborator *elaborator, const Syntax *syntax, Frame *frame);
/* Elaborates the result or results that a datum gives for `count` values. */
TermList elaborate_results(Elaborator *elaborator, const Datum *results, uint32_t count,
                           Frame *frame);
void elaborate_when(Elaborator *elaborator, const Datum *when, const Frame *frame, Term *root,
                    bool sees_parent);
/* Adds what the definition says of the values that it stands for. */
void constrain_by(Elaborator *elaborator, Term *term, const Definition *definition,
                  const Syntax *where);

Term *term_new(Elaborator *elaborator, TermKind kind, const Syntax *where);
Term *term_node(Elaborator *elaborator, OpId op, TermList operands, const Extras *extras,
                const Syntax *where);
Term *term_result(Elaborator *elaborator, Term *node, int64_t index, const Syntax *where);
/* The constant that code yields. */
Term *term_computed(Elaborator *elaborator, const Code *code, const Syntax *where);

/* Appends the term, or if it is a group its outs. */
void add_operand(Elaborator *elaborator, TermList *operands, Term *term);

Term *frame_find(const Frame *frame, Symbol name);
void frame_add(Elaborator *elaborator, Frame *frame, Symbol name, Term *term);

/* What follows is shared by the files that make up the elaborator. */

Term *elaborate_with(Elaborator *elaborator, const Syntax *syntax, Frame *frame,
                     const Extras *extras);
Term *expand_fragment(Elaborator *elaborator, const Definition *fragment, TermList arguments,
                      const Extras *extras, const Syntax *where);
/* Matches one alternative, and returns the TERM_GROUP of its outs. */
Term *expand_complex(Elaborator *elaborator, const Definition *complex, const Syntax *where);
Term *term_group(Elaborator *elaborator, const Definition *complex, TermList outs,
                 const Syntax *where);
Term *group_meaning(Elaborator *elaborator, const Term *group);
/* Applies the transform, if any, that an immediate or a leaf fragment has. */
Term *apply_attached_transform(Elaborator *elaborator, const Definition *leaf, Term *term,
                               const Syntax *where);
/* Constrains the variable and returns true if the word is a type, a kind or a type function. */
bool elaborate_type(Elaborator *elaborator, const Syntax *word, Frame *frame,
                    TypeVariable variable);
/* Whether the word means something in a pattern without being defined. */
bool is_reserved_word(Elaborator *elaborator, const Syntax *word);
bool is_type_word(Elaborator *elaborator, const Syntax *word);
/* A type as an operand, or with OP_NONE as an attribute. */
Term *term_type(Elaborator *elaborator, OpId op, const Syntax *word, Frame *frame);
Term **elaborate_attributes(Elaborator *elaborator, OpId op, const Extras *extras);
const Code *elaborate_code(Elaborator *elaborator, const Syntax *syntax, const Frame *frame);
_Noreturn void fail_unbound(Elaborator *elaborator, const Syntax *variable, const Frame *frame);

static inline bool is_word(const Engine *engine, const Syntax *syntax, const char *word) {
  const char *text = symbol_text(engine, syntax->text);
  return syntax->kind == SYNTAX_WORD && *text == *word && !strcmp(text, word);
}

#endif
