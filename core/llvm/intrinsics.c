/* Intrinsics. Each has a reader, which leaves the members of the result on the stack. */
#include "llvm/translate.h"

typedef struct Intrinsic {
  const char *name; /* without "llvm." */
  void (*read)(Reader *reader, LLVMValueRef call, const struct Intrinsic *intrinsic);
  OpId op, variant;
} Intrinsic;

#define INTRINSIC_READER(name)                                                                     \
  static void name(__attribute__((unused)) Reader *reader,                                         \
                   __attribute__((unused)) LLVMValueRef call,                                      \
                   __attribute__((unused)) const Intrinsic *intrinsic)

static bool is_set(LLVMValueRef call, unsigned operand) {
  return !LLVMIsNull(LLVMGetOperand(call, operand));
}

/* A hint. If it has a result, nothing depends on which. */
INTRINSIC_READER(ignored) {
  const Shape *shape = shape_of(reader, LLVMTypeOf(call));
  vec_each(member, &shape->members) push_value(reader, make_constant(reader, member->type, 0));
}

INTRINSIC_READER(identity) {
  push_members(reader, LLVMGetOperand(call, 0));
}

/* The size is unknown: 0 as a least bound, else all ones. */
INTRINSIC_READER(object_size) {
  push_value(reader, make_constant(reader, type_of(reader, call), is_set(call, 1) ? 0 : -1));
}

/* One operator on the leading operands; its variant, if it has one and operand 1 says so. */
INTRINSIC_READER(direct) {
  OpId op = intrinsic->variant && is_set(call, 1) ? intrinsic->variant : intrinsic->op;
  uint32_t count = op_info(reader->engine, op)->operands.count;
  Value operands[3];
  for (uint32_t i = 0; i < count; i++) operands[i] = operand_of(reader, call, i);
  if (op_info(reader->engine, op)->results.count)
    push_value(reader, make_flagged(reader, op, type_of(reader, call), fast_math_flags(call),
                                    operands, count));
  else
    emit(reader, graph_node(reader->body.graph, op, TYPE_CHAIN, 0, operands, count));
}

INTRINSIC_READER(funnel_shift) {
  if (LLVMGetOperand(call, 0) != LLVMGetOperand(call, 1)) {
    direct(reader, call, &(Intrinsic){.op = intrinsic->op});
    return;
  }
  Value value = operand_of(reader, call, 0);
  push_value(reader, make_binary(reader, intrinsic->variant, value, operand_of(reader, call, 2)));
}

INTRINSIC_READER(with_overflow) {
  Value operands[2];
  Type types[2];
  for (unsigned i = 0; i < 2; i++) {
    operands[i] = operand_of(reader, call, i);
    types[i] = shape_of(reader, LLVMTypeOf(call))->members.at[i].type;
  }
  NodeSpec spec = {.op = intrinsic->op,
                   .operands = operands,
                   .operand_count = 2,
                   .types = types,
                   .result_count = 2};
  Value node = graph_make(reader->body.graph, &spec);
  push_value(reader, node);
  push_value(reader, node + 1);
}

/* The flag `contract` lets rules fuse the two again. */
INTRINSIC_READER(multiply_add) {
  Type type = type_of(reader, call);
  uint16_t flags = fast_math_flags(call) | FLAG_CONTRACT;
  Value operands[3];
  for (unsigned i = 0; i < 3; i++) operands[i] = operand_of(reader, call, i);
  operands[1] = make_flagged(reader, OP_FMUL, type, flags, operands, 2);
  push_value(reader, make_flagged(reader, OP_FADD, type, flags, operands + 1, 2));
}

/* The bounds are 0 or powers of two, which floats hold exactly. A NaN gives 0. */
INTRINSIC_READER(saturating_conversion) {
  Graph *graph = reader->body.graph;
  Value real = operand_of(reader, call, 0);
  Type from = value_type(graph, real);
  Type to = type_of(reader, call);
  uint32_t bits = type_bits(reader->engine, type_info(reader->engine, to)->element);
  bool is_signed = intrinsic->op == OP_FP_TO_SINT;
  Value zero = make_constant(reader, to, 0);
  Value ones = make_constant(reader, to, -1);
  Value top_bit = make_binary(reader, OP_SHL, ones, make_constant(reader, to, bits - 1));
  Value half_range = GRAPH_OP(graph, OP_UINT_TO_FP, from, top_bit);
  Value least = is_signed ? top_bit : zero;
  Value low = GRAPH_OP(graph, OP_SINT_TO_FP, from, least);
  Value high = is_signed ? half_range : make_binary(reader, OP_FADD, half_range, half_range);
  Value result = GRAPH_OP(graph, intrinsic->op, to, real);
  result = make_select(reader, make_comparison(reader, CC_OLE, real, low, 0), least, result, 0);
  Value greatest = make_binary(reader, OP_XOR, least, ones);
  result = make_select(reader, make_comparison(reader, CC_OGE, real, high, 0), greatest, result, 0);
  push_value(reader,
             make_select(reader, make_comparison(reader, CC_UO, real, real, 0), zero, result, 0));
}

/* Frames have no records to walk, so all that this can tell is how deep the stack is. */
INTRINSIC_READER(frame_address) {
  if (is_set(call, 0)) refuse(reader, "the address of a caller's frame");
  uint32_t word = type_bytes(reader->engine, reader->pointer);
  push_value(reader, add_stack_slot(reader, word, word));
}

/* Lane by lane, in order, after the starting value if there is one. */
INTRINSIC_READER(reduction) {
  unsigned last = LLVMGetNumArgOperands(call) - 1;
  Value total = last ? operand_of(reader, call, 0) : 0;
  Value vector = operand_of(reader, call, last);
  for (uint32_t i = 0; i < element_count(LLVMTypeOf(LLVMGetOperand(call, last))); i++) {
    Value lane = extract_lane(reader, vector, i);
    total = total ? make_binary(reader, intrinsic->op, total, lane) : lane;
  }
  push_value(reader, total);
}

static int64_t operand_alignment(const Reader *reader, LLVMValueRef call, unsigned operand) {
  LLVMAttributeRef align =
      LLVMGetCallSiteEnumAttribute(call, operand + 1, reader->trait_kinds[TRAIT_ALIGN]);
  return align ? (int64_t)LLVMGetEnumAttributeValue(align) : 1;
}

INTRINSIC_READER(bulk_memory) {
  Engine *engine = reader->engine;
  int64_t align = operand_alignment(reader, call, 0);
  if (intrinsic->op != OP_MEMSET) align = MIN(align, operand_alignment(reader, call, 1));
  Attr attrs[2] = {attr_make(engine, ATTR_INT, align)};
  attrs[1] = attr_make(engine, ATTR_INT, is_set(call, 3));
  Value operands[3];
  for (unsigned i = 0; i < 3; i++) operands[i] = operand_of(reader, call, i);
  EMIT(reader, intrinsic->op, TYPE_CHAIN, attr_list(engine, attrs, 2), operands[0], operands[1],
       resize(reader, operands[2], reader->pointer, OP_ZEXT));
}

/* An entry of a table that holds 32-bit distances from its own start. */
INTRINSIC_READER(relative_load) {
  Value table = operand_of(reader, call, 0);
  Value offset = resize(reader, operand_of(reader, call, 1), reader->pointer, OP_SEXT);
  Value distance = emit_load(reader, make_binary(reader, OP_ADD, table, offset),
                             (MemoryAccess){.type = TYPE_I32, .align = 4});
  push_value(reader, make_binary(reader, OP_ADD, table,
                                 resize(reader, distance, reader->pointer, OP_SEXT)));
}

INTRINSIC_READER(clear_cache) {
  uint32_t base = reader->body.stack.count;
  for (unsigned i = 0; i < 2; i++) push_value(reader, operand_of(reader, call, i));
  emit_library_call(reader, "__clear_cache", TYPE_CHAIN, base);
}

/* The C library's name for the intrinsic at the type of its first operand. */
static const char *math_name(Reader *reader, LLVMValueRef call, const char *name) {
  Type type = type_info(reader->engine, type_of(reader, LLVMGetOperand(call, 0)))->element;
  bool is_power = !strcmp(name, "powi");
  if (type_bits(reader->engine, type) < 32 || (is_power && type == TYPE_F80))
    refuse(reader, "'%s' of %s", name, type_name(reader->engine, type));
  if (is_power)
    return type == TYPE_F32 ? "__powisf2" : type == TYPE_F64 ? "__powidf2" : "__powitf2";
  return format_string(reader->body_pool, "%s%s", name,
                       type == TYPE_F32   ? "f"
                       : type == TYPE_F64 ? ""
                                          : "l");
}

INTRINSIC_READER(math_call) {
  const char *name = math_name(reader, call, intrinsic->name);
  Type type = type_of(reader, call);
  TypeInfo info = *type_info(reader->engine, type);
  uint32_t first_lane = reader->body.stack.count;
  for (uint32_t lane = 0; lane < info.lanes; lane++) {
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
      push_value(reader, extract_lane(reader, operand_of(reader, call, i), lane));
    push_value(reader, emit_library_call(reader, name, info.element, first_lane + lane));
  }
  if (info.kind & KINDS_VECTOR)
    push_value(reader, pop_node(reader, OP_BUILD_VECTOR, type, 0, first_lane));
}

/* A function such as frexp, which stores its second result through a pointer. */
INTRINSIC_READER(math_call_with_output) {
  const Member *results = shape_of(reader, LLVMTypeOf(call))->members.at;
  if (type_is(reader->engine, results[0].type, KINDS_VECTOR))
    refuse(reader, "'%s' of a vector", intrinsic->name);
  LLVMTypeRef output = element_type(LLVMTypeOf(call), 1);
  MemoryAccess access = {.type = results[1].type,
                         .align = LLVMABIAlignmentOfType(reader->layout, output)};
  Value slot = add_stack_slot(reader, LLVMABISizeOfType(reader->layout, output), access.align);
  uint32_t base = reader->body.stack.count;
  push_value(reader, operand_of(reader, call, 0));
  push_value(reader, slot);
  const char *name = math_name(reader, call, intrinsic->name);
  push_value(reader, emit_library_call(reader, name, results[0].type, base));
  push_value(reader, emit_load(reader, slot, access));
}

INTRINSIC_READER(sine_and_cosine) {
  const char *const names[] = {"sin", "cos"};
  Type type = type_of(reader, LLVMGetOperand(call, 0));
  if (type_is(reader->engine, type, KINDS_VECTOR)) refuse(reader, "'sincos' of a vector");
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    uint32_t base = reader->body.stack.count;
    push_value(reader, operand_of(reader, call, 0));
    push_value(reader, emit_library_call(reader, math_name(reader, call, names[i]), type, base));
  }
}

INTRINSIC_READER(float_class) {
  unsigned classes = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(call, 1));
  push_value(reader, test_float_class(reader, operand_of(reader, call, 0), classes));
}

/* clang-format off */
static const Intrinsic intrinsics[] = {
  {"lifetime.start", ignored}, {"lifetime.end", ignored}, {"invariant.start", ignored},
  {"invariant.end", ignored}, {"assume", ignored}, {"donothing", ignored}, {"sideeffect", ignored},
  {"dbg.declare", ignored}, {"dbg.value", ignored}, {"dbg.label", ignored}, {"dbg.assign", ignored},
  {"experimental.noalias.scope.decl", ignored}, {"prefetch", ignored}, {"var.annotation", ignored},
  {"pseudoprobe", ignored}, {"fake.use", ignored}, {"is.constant", ignored}, {"va_end", ignored},
  {"objectsize", object_size},

  {"expect", identity}, {"expect.with.probability", identity}, {"threadlocal.address", identity},
  {"annotation", identity}, {"ptr.annotation", identity}, {"ssa.copy", identity},
  {"launder.invariant.group", identity}, {"strip.invariant.group", identity},

  {"abs", direct, OP_ABS}, {"scmp", direct, OP_SCMP}, {"ucmp", direct, OP_UCMP},
  {"smin", direct, OP_SMIN}, {"smax", direct, OP_SMAX},
  {"umin", direct, OP_UMIN}, {"umax", direct, OP_UMAX},
  {"sadd.sat", direct, OP_SADDSAT}, {"uadd.sat", direct, OP_UADDSAT},
  {"ssub.sat", direct, OP_SSUBSAT}, {"usub.sat", direct, OP_USUBSAT},
  {"ctlz", direct, OP_CTLZ, OP_CTLZ_ZERO_UNDEF}, {"cttz", direct, OP_CTTZ, OP_CTTZ_ZERO_UNDEF},
  {"ctpop", direct, OP_CTPOP}, {"bswap", direct, OP_BSWAP}, {"bitreverse", direct, OP_BITREVERSE},
  {"fshl", funnel_shift, OP_FSHL, OP_ROTL}, {"fshr", funnel_shift, OP_FSHR, OP_ROTR},
  {"ptrmask", direct, OP_AND},
  {"sadd.with.overflow", with_overflow, OP_SADDO}, {"uadd.with.overflow", with_overflow, OP_UADDO},
  {"ssub.with.overflow", with_overflow, OP_SSUBO}, {"usub.with.overflow", with_overflow, OP_USUBO},
  {"smul.with.overflow", with_overflow, OP_SMULO}, {"umul.with.overflow", with_overflow, OP_UMULO},

  {"fabs", direct, OP_FABS}, {"sqrt", direct, OP_FSQRT}, {"copysign", direct, OP_FCOPYSIGN},
  {"minnum", direct, OP_FMINNUM}, {"maxnum", direct, OP_FMAXNUM},
  {"minimum", direct, OP_FMINIMUM}, {"maximum", direct, OP_FMAXIMUM},
  {"floor", direct, OP_FFLOOR}, {"ceil", direct, OP_FCEIL}, {"trunc", direct, OP_FTRUNC},
  {"rint", direct, OP_FRINT}, {"nearbyint", direct, OP_FNEARBYINT},
  {"round", direct, OP_FROUND}, {"roundeven", direct, OP_FROUNDEVEN},
  {"fma", direct, OP_FMA}, {"fmuladd", multiply_add}, {"is.fpclass", float_class},
  {"fptosi.sat", saturating_conversion, OP_FP_TO_SINT},
  {"fptoui.sat", saturating_conversion, OP_FP_TO_UINT},

  {"sin", math_call}, {"cos", math_call}, {"tan", math_call}, {"sincos", sine_and_cosine},
  {"asin", math_call}, {"acos", math_call}, {"atan", math_call}, {"atan2", math_call},
  {"sinh", math_call}, {"cosh", math_call}, {"tanh", math_call},
  {"exp", math_call}, {"exp2", math_call}, {"exp10", math_call},
  {"log", math_call}, {"log2", math_call}, {"log10", math_call},
  {"pow", math_call}, {"powi", math_call}, {"ldexp", math_call},
  {"lround", math_call}, {"llround", math_call}, {"lrint", math_call}, {"llrint", math_call},
  {"frexp", math_call_with_output}, {"modf", math_call_with_output},

  {"vector.reduce.add", reduction, OP_ADD}, {"vector.reduce.mul", reduction, OP_MUL},
  {"vector.reduce.and", reduction, OP_AND}, {"vector.reduce.or", reduction, OP_OR},
  {"vector.reduce.xor", reduction, OP_XOR},
  {"vector.reduce.smin", reduction, OP_SMIN}, {"vector.reduce.smax", reduction, OP_SMAX},
  {"vector.reduce.umin", reduction, OP_UMIN}, {"vector.reduce.umax", reduction, OP_UMAX},
  {"vector.reduce.fadd", reduction, OP_FADD}, {"vector.reduce.fmul", reduction, OP_FMUL},
  {"vector.reduce.fmin", reduction, OP_FMINNUM}, {"vector.reduce.fmax", reduction, OP_FMAXNUM},
  {"vector.reduce.fminimum", reduction, OP_FMINIMUM},
  {"vector.reduce.fmaximum", reduction, OP_FMAXIMUM},

  {"memcpy", bulk_memory, OP_MEMCPY}, {"memcpy.inline", bulk_memory, OP_MEMCPY},
  {"memset", bulk_memory, OP_MEMSET}, {"memset.inline", bulk_memory, OP_MEMSET},
  {"memmove", bulk_memory, OP_MEMMOVE},
  {"load.relative", relative_load}, {"clear_cache", clear_cache},

  {"stacksave", direct, OP_STACK_SAVE}, {"stackrestore", direct, OP_STACK_RESTORE},
  {"va_start", direct, OP_VA_START}, {"va_copy", direct, OP_VA_COPY},
  {"frameaddress", frame_address},
  {"trap", direct, OP_TRAP}, {"debugtrap", direct, OP_TRAP}, {"ubsantrap", direct, OP_TRAP},
};
/* clang-format on */

void intrinsics_init(Reader *reader) {
  for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
    const char *name = format_string(reader->pool, "llvm.%s", intrinsics[i].name);
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (id) map_entry(reader->pool, &reader->intrinsics, id)->pointer = (void *)&intrinsics[i];
  }
}

void read_intrinsic(Reader *reader, LLVMValueRef call, LLVMValueRef callee) {
  const Intrinsic *intrinsic = map_get(&reader->intrinsics, LLVMGetIntrinsicID(callee)).pointer;
  size_t length;
  if (!intrinsic) refuse(reader, "the intrinsic '%s'", LLVMGetValueName2(callee, &length));
  uint32_t base = reader->body.stack.count;
  intrinsic->read(reader, call, intrinsic);
  define_members(reader, call, base);
}
