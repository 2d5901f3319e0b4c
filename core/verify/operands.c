/* The operands that an instruction can be given. */
#include "verify/claim.h"

enum { SMALL_RANGE = 4100, EDGE_TRIES = 4000 };

Type operand_type(const Engine *engine, Slot slot, const Operand *operand) {
  if (slot.type) return slot.type;
  const Definition *definition = operand->definition;
  return definition && definition->types.count ? definition->types.at[0] : engine->pointer_type;
}

IntegerList operand_examples(Engine *engine, const Operand *operand, Type type, Pool *pool) {
  IntegerList examples = {0};
  uint64_t state = 0;
  bool is_integer = type_is(engine, type, KIND_INT);
  for (int64_t i = is_integer ? -SMALL_RANGE : SMALL_RANGE; i < SMALL_RANGE + EDGE_TRIES; i++) {
    int64_t value = i < SMALL_RANGE ? i : (int64_t)edge_value(&state, engine, type);
    value = sign_extend(value, type_bits(engine, type));
    if (!operand->definition || immediate_accepts(engine, operand->definition, value))
      vec_push(pool, &examples, value);
  }
  return examples;
}
