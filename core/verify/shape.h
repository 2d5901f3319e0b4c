/* The cases into which a form is split. A formula has variables for values and constants, but not
 * for types, condition codes or attributes: each of those is a dimension, and a case is one choice
 * in every dimension. */
#ifndef RW_VERIFY_SHAPE_H
#define RW_VERIFY_SHAPE_H

#include "match/rule.h"

typedef enum DimensionKind {
  DIMENSION_TYPE,
  DIMENSION_COND_CODE,
  DIMENSION_ATTRIBUTE, /* an Attr that a term binds */
  DIMENSION_FIELD,     /* an Attr, for a field of a memory operand that the pattern leaves out */
  DIMENSION_CONSTANT,  /* see pinned_constant */
  DIMENSION_COUNT,     /* of the remaining operands */
} DimensionKind;

typedef VEC(int64_t) IntegerList;

typedef struct Dimension {
  DimensionKind kind;
  IntegerList choices;
} Dimension;

/* The dimensions, counted from 1, that say what one term of the pattern is; 0 where none does. */
typedef struct TermShape {
  OpId leaf;        /* what stands for a TERM_ANY or a TERM_REST */
  uint16_t *types;  /* of its results */
  uint16_t own;     /* its named type, code, attribute, constant or count */
  uint16_t *fields; /* of an access, by MemoryField */
} TermShape;

typedef enum ShapeOption {
  SHAPE_RARE_WIDTHS = 1, /* try the widths between the usual ones too */
  SHAPE_PINNED = 2,      /* make no constant a variable */
} ShapeOption;

typedef struct Shape {
  const Form *form;
  TermShape *terms; /* by index */
  VEC(Dimension) dimensions;
  uint32_t type_count;   /* the dimensions of types come first */
  VEC(Type) type_tuples; /* the choices in those that fit the operators, one after another */
  const char *gap;       /* why the cases do not cover the rule, or NULL */
} Shape;

Shape shape_of_form(Engine *engine, const Form *form, unsigned options, Pool *pool);
/* At most UINT32_MAX. */
uint64_t shape_case_count(const Shape *shape);
/* Sets a choice for each dimension. */
void shape_case(const Shape *shape, uint64_t number, int64_t *choices);
/* The value that a choice in a DIMENSION_CONSTANT stands for. */
int64_t pinned_constant(const Engine *engine, Type type, int64_t choice);

/* Private. Fills in the dimensions of types, and their tuples. */
void shape_types(Engine *engine, Shape *shape, bool rare_widths, Pool *pool);

#endif
