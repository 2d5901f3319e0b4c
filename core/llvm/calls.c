/* Signatures and calls. */
#include <ctype.h>
#include <stdlib.h>

#include "llvm/translate.h"

static const char *const trait_names[TRAIT_COUNT] = {
    "",         "signext",      "zeroext",       "byval",      "sret",
    "align",    "alignstack",   "returns_twice", "inreg",      "nest",
    "inalloca", "preallocated", "swiftself",     "swiftasync", "swifterror"};

void traits_init(Reader *reader) {
  for (Trait trait = TRAIT_OTHER + 1; trait < TRAIT_COUNT; trait++)
    reader->trait_kinds[trait] =
        LLVMGetEnumAttributeKindForName(trait_names[trait], strlen(trait_names[trait]));
}

Symbol string_attribute(Reader *reader, LLVMValueRef function, const char *name) {
  LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                                             name, (unsigned)strlen(name));
  if (!attribute) return 0;
  unsigned length;
  const char *value = LLVMGetStringAttributeValue(attribute, &length);
  return length ? intern_bytes(reader->engine, value, length) : 0;
}

/* What a signature is read from: a function, a call, or both. The attributes of both count. */
typedef struct Interface {
  LLVMValueRef function, call;
  LLVMTypeRef type;
} Interface;

/* Fills `found`, which has an entry for each trait, from the attributes at `index`. */
static void find_traits(Reader *reader, Interface interface, LLVMAttributeIndex index,
                        LLVMAttributeRef *found) {
  Body *body = &reader->body;
  unsigned declared =
      interface.function ? LLVMGetAttributeCountAtIndex(interface.function, index) : 0;
  unsigned passed = interface.call ? LLVMGetCallSiteAttributeCount(interface.call, index) : 0;
  vec_reserve(reader->body_pool, &body->attributes, declared + passed);
  if (declared) LLVMGetAttributesAtIndex(interface.function, index, body->attributes.at);
  if (passed) LLVMGetCallSiteAttributes(interface.call, index, body->attributes.at + declared);
  body->attributes.count = declared + passed;
  vec_each(attribute, &body->attributes) {
    if (LLVMIsStringAttribute(*attribute)) continue;
    unsigned kind = LLVMGetEnumAttributeKind(*attribute);
    Trait trait = TRAIT_COUNT - 1;
    while (trait && reader->trait_kinds[trait] != kind) trait--;
    if (trait >= TRAIT_INREG) refuse(reader, "the attribute '%s'", trait_names[trait]);
    found[trait] = *attribute;
  }
}

/* Adds a Parameter for each member of one argument or result. */
static void add_parameters(Reader *reader, Interface interface, LLVMAttributeIndex index,
                           LLVMTypeRef type, uint16_t flags) {
  const Shape *shape = shape_of(reader, type);
  if (!shape->members.count) return;
  LLVMAttributeRef traits[TRAIT_COUNT] = {0};
  find_traits(reader, interface, index, traits);
  Parameter parameter = {.flags = flags};
  uint64_t align = 0;
  if (traits[TRAIT_SIGNEXT]) parameter.flags |= PARAM_SEXT;
  if (traits[TRAIT_ZEROEXT]) parameter.flags |= PARAM_ZEXT;
  if (traits[TRAIT_SRET]) parameter.flags |= PARAM_SRET;
  if (traits[TRAIT_BYVAL]) {
    LLVMTypeRef passed = LLVMGetTypeAttributeValue(traits[TRAIT_BYVAL]);
    parameter.flags |= PARAM_BYVAL;
    parameter.size = (uint32_t)LLVMABISizeOfType(reader->layout, passed);
    align = traits[TRAIT_ALIGN] ? LLVMGetEnumAttributeValue(traits[TRAIT_ALIGN])
                                : LLVMABIAlignmentOfType(reader->layout, passed);
  } else if (shape->is_aggregate) {
    parameter.flags |= PARAM_AGGREGATE;
    align = LLVMABIAlignmentOfType(reader->layout, type);
  }
  if (traits[TRAIT_ALIGNSTACK]) align = LLVMGetEnumAttributeValue(traits[TRAIT_ALIGNSTACK]);
  if (align > UINT16_MAX) refuse(reader, "an argument aligned to more than 32 KiB");
  parameter.align = (uint16_t)align;
  vec_each(member, &shape->members) {
    parameter.type = member->type;
    vec_push(reader->body_pool, &reader->body.parameters, parameter);
    parameter.flags |= PARAM_CONTINUES;
  }
}

/* LLVM tells the name only by printing a function that has the convention. */
static Symbol convention_name(Reader *reader, unsigned number) {
  LLVMModuleRef sample = LLVMModuleCreateWithNameInContext("", reader->context);
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(reader->context), NULL, 0, false);
  LLVMValueRef function = LLVMAddFunction(sample, "f", type);
  LLVMSetFunctionCallConv(function, number);
  const char *name = strchr(keep_message(reader, LLVMPrintValueToString(function)), ' ') + 1;
  LLVMDisposeModule(sample);
  return intern_bytes(reader->engine, name, strcspn(name, " "));
}

/* The optimiser gives `fastcc` to functions that nothing outside can call, which leaves the choice
 * to us. Any other convention is for the target to know or refuse. */
static Symbol convention_of(Reader *reader, Interface interface) {
  unsigned number = interface.call ? LLVMGetInstructionCallConv(interface.call)
                                   : LLVMGetFunctionCallConv(interface.function);
  if (number == LLVMCCallConv) return 0;
  if (interface.function && (number == LLVMFastCallConv || number == LLVMColdCallConv)) {
    Linkage linkage = global_of(reader, interface.function)->linkage;
    if (linkage == LINKAGE_INTERNAL || linkage == LINKAGE_PRIVATE) return 0;
  }
  if (!map_get(&reader->conventions, number).value) {
    Symbol name = convention_name(reader, number);
    map_entry(reader->pool, &reader->conventions, number)->value = name;
  }
  return (Symbol)map_get(&reader->conventions, number).value;
}

/* The result's arrays are valid until the next one is gathered. */
static Signature gather_signature(Reader *reader, Interface interface) {
  ParameterList *parameters = &reader->body.parameters;
  parameters->count = 0;
  vec_reserve(reader->body_pool, parameters, 1);
  unsigned fixed = LLVMCountParamTypes(interface.type);
  unsigned count = interface.call ? LLVMGetNumArgOperands(interface.call) : fixed;
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef argument =
        interface.call ? LLVMGetOperand(interface.call, i) : LLVMGetParam(interface.function, i);
    add_parameters(reader, interface, i + 1, LLVMTypeOf(argument), i < fixed ? 0 : PARAM_VARIADIC);
  }
  uint32_t argument_count = parameters->count;
  add_parameters(reader, interface, LLVMAttributeReturnIndex, LLVMGetReturnType(interface.type), 0);
  if (parameters->count - argument_count > MAX_RESULTS)
    refuse(reader, "returning more than %d values", MAX_RESULTS);
  return (Signature){.arguments = parameters->at,
                     .results = parameters->at + argument_count,
                     .argument_count = argument_count,
                     .result_count = parameters->count - argument_count,
                     .flags = LLVMIsFunctionVarArg(interface.type) ? SIGNATURE_VARIADIC : 0,
                     .convention = convention_of(reader, interface)};
}

Attr read_signature(Reader *reader, LLVMValueRef function) {
  Interface interface = {.function = function, .type = LLVMGlobalGetValueType(function)};
  return signature_intern(reader->engine, gather_signature(reader, interface));
}

static uint32_t call_flags(Reader *reader, Interface interface) {
  unsigned twice = reader->trait_kinds[TRAIT_RETURNS_TWICE];
  if (LLVMGetCallSiteEnumAttribute(interface.call, LLVMAttributeFunctionIndex, twice) ||
      (interface.function &&
       LLVMGetEnumAttributeAtIndex(interface.function, LLVMAttributeFunctionIndex, twice)))
    return SIGNATURE_RETURNS_TWICE;
  switch (LLVMGetTailCallKind(interface.call)) {
  case LLVMTailCallKindMustTail:
    if (LLVMIsFunctionVarArg(interface.type)) refuse(reader, "passing on '...' by 'musttail'");
    return SIGNATURE_TAIL | SIGNATURE_MUST_TAIL;
  case LLVMTailCallKindTail: return reader->body.allows_tail_calls ? SIGNATURE_TAIL : 0;
  default: return 0;
  }
}

/* Pops the callee and the arguments, which start at `base`. */
static Value pop_call(Reader *reader, Signature signature, uint32_t base) {
  ValueList *stack = &reader->body.stack;
  Type types[MAX_RESULTS];
  for (uint32_t i = 0; i < signature.result_count; i++) types[i] = signature.results[i].type;
  Attr attr = signature_intern(reader->engine, signature);
  NodeSpec spec = {.op = OP_CALL,
                   .attrs = attr_list(reader->engine, &attr, 1),
                   .operands = stack->at + base,
                   .operand_count = stack->count - base,
                   .types = types,
                   .result_count = signature.result_count};
  stack->count = base;
  return emit(reader, graph_make(reader->body.graph, &spec));
}

/* Assembly without text only hides things from an optimiser. Each result is the operand that is
 * tied to it, and a clobber of memory keeps accesses apart, as a fence does. */
static void read_inline_assembly(Reader *reader, LLVMValueRef call, LLVMValueRef assembly) {
  size_t length;
  LLVMGetInlineAsmAsmString(assembly, &length);
  if (length) refuse(reader, "inline assembly");
  const char *constraints = LLVMGetInlineAsmConstraintString(assembly, &length);
  const Shape *shape = shape_of(reader, LLVMTypeOf(call));
  Value *tied = NEW_ARRAY(reader->body_pool, Value, length);
  IdList outputs = {0}; /* the positions of the constraints that stand for results */
  unsigned operand = 0;
  for (const char *next = constraints; *next && *next != '~'; next += *next == ',') {
    unsigned position = operand + outputs.count;
    if (next[0] == '=' && next[1] != '*') {
      vec_push(reader->body_pool, &outputs, position);
    } else {
      unsigned long output = isdigit((unsigned char)*next) ? strtoul(next, NULL, 10) : position;
      if (output < position) tied[output] = operand_of(reader, call, operand);
      operand++;
    }
    next += strcspn(next, ",");
  }
  uint32_t base = reader->body.stack.count;
  for (uint32_t i = 0; i < shape->members.count; i++) {
    Value value = i < outputs.count ? tied[outputs.at[i]] : 0;
    if (value_type(reader->body.graph, value) != shape->members.at[i].type)
      refuse(reader, "inline assembly");
    push_value(reader, value);
  }
  define_members(reader, call, base);
  if (strstr(constraints, "~{memory}")) emit_fence(reader, ORDER_SEQ_CST);
}

static bool is_intrinsic(LLVMValueRef function) {
  size_t length;
  return !strncmp(LLVMGetValueName2(function, &length), "llvm.", strlen("llvm."));
}

void read_call(Reader *reader, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  Interface interface = {LLVMIsAFunction(callee), call, LLVMGetCalledFunctionType(call)};
  if (interface.function && is_intrinsic(callee)) {
    read_intrinsic(reader, call, callee);
    return;
  }
  if (LLVMIsAInlineAsm(callee)) {
    read_inline_assembly(reader, call, callee);
    return;
  }
  if (LLVMGetNumOperandBundles(call)) refuse(reader, "a call with an operand bundle");
  uint32_t base = reader->body.stack.count;
  push_value(reader, value_of(reader, callee));
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
    push_members(reader, LLVMGetOperand(call, i));
  Signature signature = gather_signature(reader, interface);
  signature.flags |= call_flags(reader, interface);
  Value node = pop_call(reader, signature, base);
  for (uint32_t i = 0; i < signature.result_count; i++) push_value(reader, node + i);
  define_members(reader, call, base);
}

/* Every integer that these functions take is signed. */
Value emit_library_call(Reader *reader, const char *name, Type result, uint32_t base) {
  Body *body = &reader->body;
  uint32_t count = body->stack.count - base;
  body->parameters.count = 0;
  for (uint32_t i = base; i < base + count; i++) {
    Type type = value_type(body->graph, body->stack.at[i]);
    bool is_narrow = type != reader->pointer && type_is(reader->engine, type, KIND_INT);
    vec_push(reader->body_pool, &body->parameters,
             (Parameter){.type = type, .flags = is_narrow ? PARAM_SEXT : 0});
  }
  push_value(reader, 0);
  memmove(body->stack.at + base + 1, body->stack.at + base, count * sizeof(Value));
  body->stack.at[base] =
      graph_global(body->graph, reader->pointer, intern(reader->engine, name), 0);
  Signature signature = {.arguments = body->parameters.at,
                         .argument_count = count,
                         .results = &(Parameter){.type = result},
                         .result_count = result != TYPE_CHAIN};
  return pop_call(reader, signature, base);
}
