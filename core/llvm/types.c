/* LLVM's types as ours: pointers become integers, and aggregates lists of values. */
#include "llvm/translate.h"

static _Noreturn void refuse_type(Reader *reader, LLVMTypeRef type) {
  refuse(reader, "the type '%.200s'", keep_message(reader, LLVMPrintTypeToString(type)));
}

static Type single_type(Reader *reader, LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMHalfTypeKind: return TYPE_F16;
  case LLVMBFloatTypeKind: return TYPE_BF16;
  case LLVMFloatTypeKind: return TYPE_F32;
  case LLVMDoubleTypeKind: return TYPE_F64;
  case LLVMX86_FP80TypeKind: return TYPE_F80;
  case LLVMFP128TypeKind: return TYPE_F128;
  case LLVMPPC_FP128TypeKind: return TYPE_PPCF128;
  case LLVMIntegerTypeKind:
    if (LLVMGetIntTypeWidth(type) > MAX_INT_BITS) break;
    return type_int(reader->engine, LLVMGetIntTypeWidth(type));
  case LLVMPointerTypeKind:
    if (LLVMGetPointerAddressSpace(type)) break;
    return reader->pointer;
  case LLVMVectorTypeKind:
    if (LLVMGetVectorSize(type) > MAX_LANES) break;
    return type_vector(reader->engine, single_type(reader, LLVMGetElementType(type)),
                       LLVMGetVectorSize(type));
  default: break;
  }
  refuse_type(reader, type);
}

uint64_t element_count(LLVMTypeRef type) {
  switch (LLVMGetTypeKind(type)) {
  case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
  case LLVMArrayTypeKind: return LLVMGetArrayLength2(type);
  case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
  default: return 0;
  }
}

LLVMTypeRef element_type(LLVMTypeRef type, uint64_t index) {
  if (LLVMGetTypeKind(type) != LLVMStructTypeKind) return LLVMGetElementType(type);
  return LLVMStructGetTypeAtIndex(type, (unsigned)index);
}

uint64_t element_offset(const Reader *reader, LLVMTypeRef type, uint64_t index) {
  if (LLVMGetTypeKind(type) == LLVMStructTypeKind)
    return LLVMOffsetOfElement(reader->layout, type, (unsigned)index);
  return index * LLVMABISizeOfType(reader->layout, LLVMGetElementType(type));
}

static void add_members(Reader *reader, Shape *shape, LLVMTypeRef type) {
  uint64_t count = element_count(type);
  descend(reader);
  for (uint64_t i = 0; i < count; i++) {
    const Shape *element = shape_of(reader, element_type(type, i));
    if (MAX(count, shape->members.count + element->members.count) > MAX_MEMBERS)
      refuse(reader, "an aggregate value of more than %d members", MAX_MEMBERS);
    uint64_t offset = element_offset(reader, type, i);
    vec_each(member, &element->members)
      vec_push(reader->pool, &shape->members, (Member){member->type, offset + member->offset});
  }
  reader->depth--;
}

const Shape *shape_of(Reader *reader, LLVMTypeRef type) {
  Shape *shape = map_get(&reader->shapes, key_of(type)).pointer;
  if (shape) return shape;
  shape = NEW(reader->pool, Shape);
  LLVMTypeKind kind = LLVMGetTypeKind(type);
  shape->is_aggregate =
      kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind || kind == LLVMVoidTypeKind;
  if (shape->is_aggregate)
    add_members(reader, shape, type);
  else
    vec_push(reader->pool, &shape->members, (Member){single_type(reader, type), 0});
  return map_entry(reader->pool, &reader->shapes, key_of(type))->pointer = shape;
}

Type type_of(Reader *reader, LLVMValueRef value) {
  const Shape *shape = shape_of(reader, LLVMTypeOf(value));
  if (shape->is_aggregate) refuse_value(reader, "the aggregate", value);
  return shape->members.at[0].type;
}

Type type_with_lanes(Reader *reader, Type element, Type like) {
  if (!type_is(reader->engine, like, KINDS_VECTOR)) return element;
  return type_vector(reader->engine, element, type_info(reader->engine, like)->lanes);
}
