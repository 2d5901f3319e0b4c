/* Constants as the bytes and addresses of initial data. */
#include "llvm/translate.h"

/* LLVM's getters cut wide integers and round floats, so we have it fold casts and shifts. */
void read_constant_words(Reader *reader, LLVMValueRef constant, uint64_t *words) {
  uint32_t bits = type_bits(reader->engine, type_of(reader, constant));
  LLVMTypeRef integer = LLVMIntTypeInContext(reader->context, bits);
  LLVMTypeRef word = LLVMInt64TypeInContext(reader->context);
  constant = LLVMConstBitCast(constant, integer);
  for (; bits > 64; bits -= 64) {
    *words++ = LLVMConstIntGetZExtValue(LLVMConstTrunc(constant, word));
    constant = LLVMBuildLShr(reader->folder, constant, LLVMConstInt(integer, 64, false), "");
  }
  *words = LLVMConstIntGetZExtValue(constant);
}

static uint32_t width_of(Reader *reader, LLVMValueRef value) {
  return type_bits(reader->engine, type_of(reader, value));
}

static Address add_addresses(Reader *reader, LLVMValueRef whole, Address a, Address b) {
  if (a.symbol == b.minus) a.symbol = b.minus = 0;
  if (a.minus == b.symbol) a.minus = b.symbol = 0;
  if ((a.symbol && b.symbol) || (a.minus && b.minus)) refuse_value(reader, "the constant", whole);
  return (Address){a.symbol | b.symbol, a.minus | b.minus, a.addend + b.addend};
}

static Address read_element(Reader *reader, LLVMValueRef gep) {
  Address address = read_address(reader, LLVMGetOperand(gep, 0));
  LLVMTypeRef type = LLVMArrayType2(LLVMGetGEPSourceElementType(gep), 0);
  for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
    Address index = read_address(reader, LLVMGetOperand(gep, (unsigned)i));
    if (index.symbol || index.minus) refuse_value(reader, "the constant", gep);
    address.addend += element_offset(reader, type, index.addend);
    type = element_type(type, index.addend);
  }
  return address;
}

static Address read_address_expression(Reader *reader, LLVMValueRef constant) {
  LLVMOpcode opcode = LLVMGetConstOpcode(constant);
  if (opcode == LLVMGetElementPtr) return read_element(reader, constant);
  LLVMValueRef first = LLVMGetOperand(constant, 0);
  Address a = read_address(reader, first);
  if (opcode == LLVMAdd || opcode == LLVMSub) {
    Address b = read_address(reader, LLVMGetOperand(constant, 1));
    return add_addresses(reader, constant, a,
                         opcode == LLVMAdd ? b : (Address){b.minus, b.symbol, -b.addend});
  }
  if (opcode != LLVMPtrToInt && opcode != LLVMIntToPtr && opcode != LLVMTrunc)
    refuse_value(reader, "the constant", constant);
  uint32_t from = width_of(reader, first);
  if (width_of(reader, constant) <= from) return a;
  if (a.symbol || a.minus) refuse_value(reader, "the widened address", constant);
  return (Address){.addend = zero_extend((int64_t)a.addend, from)};
}

Address read_address(Reader *reader, LLVMValueRef constant) {
  if (LLVMIsNull(constant) || LLVMIsUndef(constant)) return (Address){0};
  if (width_of(reader, constant) > 64) refuse_value(reader, "the constant", constant);
  if (LLVMIsAConstantInt(constant))
    return (Address){.addend = (uint64_t)LLVMConstIntGetSExtValue(constant)};
  if (!LLVMIsAConstantExpr(constant)) return (Address){.symbol = global_of(reader, constant)->name};
  descend(reader);
  Address address = read_address_expression(reader, constant);
  reader->depth--;
  return address;
}

/* Gathers neighbouring bytes into one piece. */
typedef struct DataWriter {
  Reader *reader;
  Global *global;
  Text run;
  uint64_t start; /* of the run */
} DataWriter;

static void end_run(DataWriter *writer) {
  if (!writer->run.length) return;
  Pool *pool = writer->reader->module->pool;
  DataPiece piece = {.offset = writer->start,
                     .size = writer->run.length,
                     .bytes = pool_copy(pool, writer->run.bytes, writer->run.length)};
  vec_push(pool, &writer->global->pieces, piece);
  writer->run.length = 0;
}

static void write_bytes(DataWriter *writer, uint64_t offset, const void *bytes, size_t size) {
  enum { LONGEST_FILLED_GAP = 32 };
  if (offset - (writer->start + writer->run.length) > LONGEST_FILLED_GAP) end_run(writer);
  if (!writer->run.length) writer->start = offset;
  while (writer->start + writer->run.length < offset) text_add_char(&writer->run, 0);
  text_add_bytes(&writer->run, bytes, size);
}

static void write_words(DataWriter *writer, uint64_t offset, const uint64_t *words, size_t size) {
  for (size_t i = 0; i < size; i++) {
    size_t place = writer->reader->module->big_endian ? size - 1 - i : i;
    uint8_t byte = (uint8_t)(words[place / 8] >> (8 * (place % 8)));
    write_bytes(writer, offset + i, &byte, 1);
  }
}

static void write_number(DataWriter *writer, uint64_t offset, LLVMValueRef constant) {
  uint64_t words[MAX_INT_BITS / 64];
  Type type = type_of(writer->reader, constant);
  read_constant_words(writer->reader, constant, words);
  if (type != TYPE_PPCF128) {
    write_words(writer, offset, words, type_bytes(writer->reader->engine, type));
    return;
  }
  /* A pair of doubles has the greater first in either byte order. */
  write_words(writer, offset, &words[0], 8);
  write_words(writer, offset + 8, &words[1], 8);
}

static void write_address(DataWriter *writer, uint64_t offset, LLVMValueRef constant) {
  Reader *reader = writer->reader;
  Address address = read_address(reader, constant);
  uint32_t bits = width_of(reader, constant);
  if (bits % 8 || (address.minus && !address.symbol))
    refuse_value(reader, "the constant", constant);
  if (!address.symbol) {
    write_words(writer, offset, &address.addend, bits / 8);
    return;
  }
  end_run(writer);
  DataPiece piece = {.offset = offset,
                     .size = bits / 8,
                     .symbol = address.symbol,
                     .minus = address.minus,
                     .addend = sign_extend((int64_t)address.addend, bits)};
  vec_push(reader->module->pool, &writer->global->pieces, piece);
}

static bool has_packed_lanes(const Reader *reader, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) != LLVMVectorTypeKind) return false;
  return LLVMSizeOfTypeInBits(reader->layout, LLVMGetElementType(type)) !=
         8 * element_offset(reader, type, 1);
}

static void write_constant(DataWriter *writer, uint64_t offset, LLVMValueRef constant) {
  Reader *reader = writer->reader;
  if (LLVMIsNull(constant) || LLVMIsUndef(constant)) return;
  LLVMTypeRef type = LLVMTypeOf(constant);
  uint64_t count = element_count(type);
  if (!count) {
    bool is_number = LLVMIsAConstantInt(constant) || LLVMIsAConstantFP(constant);
    (is_number ? write_number : write_address)(writer, offset, constant);
  } else if (LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)) {
    size_t length;
    const char *bytes = LLVMGetAsString(constant, &length);
    write_bytes(writer, offset, bytes, length);
  } else if (LLVMIsAConstantExpr(constant) || has_packed_lanes(reader, type)) {
    refuse_value(reader, "the constant", constant);
  } else {
    descend(reader);
    for (unsigned i = 0; i < count; i++)
      write_constant(writer, offset + element_offset(reader, type, i),
                     LLVMGetAggregateElement(constant, i));
    reader->depth--;
  }
}

void read_initializer(Reader *reader, Global *global, LLVMValueRef constant) {
  DataWriter writer = {.reader = reader, .global = global, .run.pool = reader->pool};
  write_constant(&writer, 0, constant);
  end_run(&writer);
  pool_release(reader->pool, writer.run.bytes, writer.run.capacity);
}
