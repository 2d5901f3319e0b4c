#include "verify/smt.h"

#include "run/primitive.h"

typedef struct Writer {
  Text *out;
  const Graph *graph;
  Value node;
  Primitive primitive;
} Writer;

static void add_constant(Text *out, const Graph *graph, Value constant) {
  Cell cells[MAX_CELLS];
  wide_set_constant(cells, graph, constant);
  uint32_t bits = value_bits(graph, constant);
  text_add(out, "#b");
  while (bits--) text_add_char(out, wide_bit(cells, bits) ? '1' : '0');
}

static void add_format(Text *out, Type type) {
  FloatFormat format = float_format(type);
  text_format(out, "%d %d", format.exponent_bits, format.fraction_bits + 1);
}

/* Adds a template, in which `a`, `b` and `c` after a `$` are the operands, and `A`, `B` and `C` the
 * same as floats; `w` is the result's width, `h` one less, `e` how much wider it is than the first
 * operand, and `F` its float format. */
static void add(const Writer *writer, const char *template) {
  Text *out = writer->out;
  const Primitive *primitive = &writer->primitive;
  for (const char *at = template; *at; at++) {
    if (*at != '$') {
      text_add_char(out, *at);
    } else if (*++at >= 'a' && *at <= 'c') {
      text_format(out, "v%u", node_operand(writer->graph, writer->node, (uint32_t)(*at - 'a')));
    } else if (*at >= 'A' && *at <= 'C') {
      text_add(out, "((_ to_fp ");
      add_format(out, primitive->from);
      text_format(out, ") v%u)", node_operand(writer->graph, writer->node, (uint32_t)(*at - 'A')));
    } else if (*at == 'F') {
      add_format(out, primitive->type);
    } else {
      text_add_int(out, primitive->bits - (*at == 'h' ? 1 : *at == 'e' ? primitive->from_bits : 0));
    }
  }
}

static const char *const templates[GENERIC_OP_COUNT] = {
    [OP_ADD] = "(bvadd $a $b)",
    [OP_SUB] = "(bvsub $a $b)",
    [OP_MUL] = "(bvmul $a $b)",
    [OP_SDIV] = "(bvsdiv $a $b)",
    [OP_UDIV] = "(bvudiv $a $b)",
    [OP_SREM] = "(bvsrem $a $b)",
    [OP_UREM] = "(bvurem $a $b)",
    [OP_AND] = "(bvand $a $b)",
    [OP_OR] = "(bvor $a $b)",
    [OP_XOR] = "(bvxor $a $b)",
    [OP_SHL] = "(bvshl $a $b)",
    [OP_SRL] = "(bvlshr $a $b)",
    [OP_SRA] = "(bvashr $a $b)",
    [OP_TRUNC] = "((_ extract $h 0) $a)",
    [OP_ZEXT] = "((_ zero_extend $e) $a)",
    [OP_SEXT] = "((_ sign_extend $e) $a)",
    [OP_BITCAST] = "$a",
    [OP_SELECT] = "(ite (= $a #b1) $b $c)",
    [OP_FADD] = "(fp.add RNE $A $B)",
    [OP_FSUB] = "(fp.sub RNE $A $B)",
    [OP_FMUL] = "(fp.mul RNE $A $B)",
    [OP_FDIV] = "(fp.div RNE $A $B)",
    [OP_FMA] = "(fp.fma RNE $A $B $C)",
    [OP_FSQRT] = "(fp.sqrt RNE $A)",
    [OP_FFLOOR] = "(fp.roundToIntegral RTN $A)",
    [OP_FCEIL] = "(fp.roundToIntegral RTP $A)",
    [OP_FTRUNC] = "(fp.roundToIntegral RTZ $A)",
    [OP_FROUND] = "(fp.roundToIntegral RNA $A)",
    [OP_FROUNDEVEN] = "(fp.roundToIntegral RNE $A)",
    [OP_FPEXTEND] = "((_ to_fp $F) RNE $A)",
    [OP_FPROUND] = "((_ to_fp $F) RNE $A)",
    [OP_FP_TO_SINT] = "((_ fp.to_sbv $w) RTZ $A)",
    [OP_FP_TO_UINT] = "((_ fp.to_ubv $w) RTZ $A)",
    [OP_SINT_TO_FP] = "((_ to_fp $F) RNE $a)",
    [OP_UINT_TO_FP] = "((_ to_fp_unsigned $F) RNE $a)",
};

static void add_comparison(const Writer *writer) {
  static const char *const outcomes[][4] = {
      {" (= $a $b)", " (bvugt $a $b)", " (bvult $a $b)", ""},
      {" (= $a $b)", " (bvsgt $a $b)", " (bvslt $a $b)", ""},
      {" (fp.eq $A $B)", " (fp.gt $A $B)", " (fp.lt $A $B)", " (fp.isNaN $A) (fp.isNaN $B)"}};
  unsigned code = writer->primitive.code;
  unsigned kind = writer->primitive.is_float ? 2 : (code & CODE_IS_SIGNED) != 0;
  unsigned all = kind == 2 ? 15 : 7;
  /* Of a test and its negation, the one with fewer outcomes. */
  bool is_negated = __builtin_popcount(code & all) > __builtin_popcount(~code & all);
  add(writer, "(ite (or false");
  for (unsigned i = 0; i < 4; i++)
    if ((is_negated ? ~code : code) >> i & 1) add(writer, outcomes[kind][i]);
  add(writer, is_negated ? ") #b0 #b1)" : ") #b1 #b0)");
}

static void add_field(const Writer *writer, uint32_t low, uint32_t bits) {
  text_format(writer->out, " ((_ extract %u %u) v%u)", low + bits - 1, low,
              node_operand(writer->graph, writer->node, 0));
}

static void add_reversal(const Writer *writer, uint32_t unit) {
  uint32_t bits = writer->primitive.bits;
  add(writer, bits == unit ? "$a" : "(concat");
  if (bits == unit) return;
  for (uint32_t low = 0; low < bits; low += unit) add_field(writer, low, unit);
  add(writer, ")");
}

static uint32_t width_of_count(uint32_t bits) {
  return 32 - (uint32_t)__builtin_clz(bits);
}

/* The number of ones in a field, in just enough bits. */
static void add_population(const Writer *writer, uint32_t low, uint32_t bits) {
  if (bits == 1) {
    add_field(writer, low, 1);
    return;
  }
  uint32_t halves[] = {bits / 2, bits - bits / 2};
  add(writer, " (bvadd");
  for (uint32_t i = 0; i < 2; i++) {
    text_format(writer->out, " ((_ zero_extend %u)",
                width_of_count(bits) - width_of_count(halves[i]));
    add_population(writer, low + i * halves[0], halves[i]);
    add(writer, ")");
  }
  add(writer, ")");
}

static void add_leading_zeros(const Writer *writer) {
  uint32_t bits = writer->primitive.bits;
  for (uint32_t zeros = 0; zeros < bits; zeros++) {
    add(writer, " (ite (= #b1");
    add_field(writer, bits - 1 - zeros, 1);
    text_format(writer->out, ") (_ bv%u %u)", zeros, width_of_count(bits));
  }
  text_format(writer->out, " (_ bv%u %u)", bits, width_of_count(bits));
  while (bits--) add(writer, ")");
}

static void add_count(const Writer *writer) {
  uint32_t bits = writer->primitive.bits;
  text_format(writer->out, "((_ zero_extend %u)", bits - width_of_count(bits));
  if (writer->primitive.op == OP_CTPOP) add_population(writer, 0, bits);
  if (writer->primitive.op == OP_CTLZ) add_leading_zeros(writer);
  add(writer, ")");
}

static void add_float(const Writer *writer) {
  const Primitive *primitive = &writer->primitive;
  add(writer, "(let ((r ");
  add(writer, templates[primitive->op]);
  text_format(writer->out, ")) (ite (fp.isNaN r) (_ bv%llu %u) (fp.to_ieee_bv r)))",
              (unsigned long long)float_bits(primitive->type, __builtin_nan("")), primitive->bits);
}

static bool add_definition(Text *out, const Graph *graph, Value node) {
  Writer writer = {out, graph, node};
  OpId op = value_op(graph, node);
  if (!primitive_of(graph, node, &writer.primitive))
    add_constant(out, graph, node);
  else if (op == OP_SETCC)
    add_comparison(&writer);
  else if (op == OP_BSWAP || op == OP_BITREVERSE)
    add_reversal(&writer, op == OP_BSWAP ? 8 : 1);
  else if (op == OP_CTPOP || op == OP_CTLZ)
    add_count(&writer);
  else if (!templates[op])
    return false;
  else if (writer.primitive.is_float && type_is(graph->engine, writer.primitive.type, KIND_FLOAT))
    add_float(&writer);
  else
    add(&writer, templates[op]);
  return true;
}

static bool is_among(ValueList list, Value value) {
  vec_each(item, &list)
    if (*item == value) return true;
  return false;
}

bool smt_write(Text *out, const Graph *graph, Value formula, ValueList bound) {
  ValueList cone = logic_cone(graph, &formula, 1, out->pool);
  vec_each(node, &cone)
    if (value_op(graph, *node) == OP_PARAM && !is_among(bound, *node))
      text_format(out, "(declare-const v%u (_ BitVec %u))\n", *node, value_bits(graph, *node));
  text_add(out, bound.count ? "(assert (forall (" : "(assert");
  vec_each(variable, &bound)
    text_format(out, "(v%u (_ BitVec %u))", *variable, value_bits(graph, *variable));
  uint32_t open = bound.count ? 2 : 1;
  if (bound.count) text_add(out, ")");
  vec_each(node, &cone) {
    if (value_op(graph, *node) == OP_PARAM) continue;
    text_format(out, "\n(let ((v%u ", *node);
    if (!add_definition(out, graph, *node)) return false;
    text_add(out, "))");
    open++;
  }
  text_format(out, "\n(= v%u #b1)", formula);
  while (open--) text_add_char(out, ')');
  text_add_char(out, '\n');
  return true;
}
