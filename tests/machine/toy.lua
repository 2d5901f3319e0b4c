-- A small machine that is unlike ARM: 64 bits, big-endian, no flags, and 128-bit values in register pairs. It has few
-- registers, narrow offsets and short branches, so that small programs spill, outgrow their frames and branch too far.
local rw = require "rewrite"
local expand = rw.import("../../rules/generic/expand.lua")

local binary = rw.multiclass {
  params = { "op" },
  { "", asm = "<op> $rd, $a, $b", pattern = "(set X:$rd (<op> X:$a X:$b))" },
  { "I", asm = "<op>i $rd, $a, $c", pattern = "(set X:$rd (<op> X:$a small:$c))" },
}
local shift = rw.multiclass {
  params = { "op" },
  { "", asm = "<op> $rd, $a, $n", pattern = "(set X:$rd (<op> X:$a X:$n))", means = "(<op> $a (and $n 63))" },
}
local load = rw.multiclass {
  params = { "kind" },
  { "", asm = "<kind> $rd, $at", pattern = "(set X:$rd (<kind> address:$at))" },
}
local narrow = rw.multiclass {
  params = { "type" },
  load("LS", "sextload<type>"),
  load("LZ", "zextload<type>"),
  { name = "any", "(i64 (extload<type> $p))", "(zextload<type> $p)" },
  { "ST", asm = "store<type> $v, $at", pattern = "(truncstore<type> X:$v address:$at)" },
}
local branch = rw.multiclass {
  params = { "test", "opposite" },
  { "", asm = "b<test> $a, $b, $to", pattern = "(brcond (i64 (set<test> X:$a X:$b)) bb:$to)", inverse = "<opposite>", reach = 128 },
}
local by_halves = rw.multiclass {
  own_name = "op",
  { "(<op> i128:$a $b)", "(JOIN (<op> (LOW $a) (LOW $b)) (<op> (HIGH $a) (HIGH $b)))" },
}

return {
  include = { "simplify", "../../rules/generic/legalize.lua" },
  features = { big_endian = true },

  classes = {
    X = {
      types = { "i64" }, registers = { "X0", "X1", "X2", "X3", "X4", "X5", "X6", "X7", "RA", "SP", "ZERO" },
      copy = "(ADDI $to $from 0)", load = "(LOAD $to $base $offset)", store = "(STORE $from $base $offset)",
    },
    PAIR = {
      types = { "i128" }, registers = { "P0", "P1", "P2", "P3" },
      copy = { { "(ADDI $to.1 $from.1 0)", "(ADDI $to.2 $from.2 0)" } },
      load = "(LOADP $to $base $offset)", store = "(STOREP $from $base $offset)",
    },
  },

  immediates = { small = { "is_int(v, 8)", type = "i64" } },
  complex = {
    address = {
      outs = "X:$base small:$offset", asm = "$offset($base)", means = "(add $base $offset)",
      { "(add frameindex:$f small:$c)", { "tframeindex:$f", "$c" } },
      { "(add $p small:$c)", { "$p", "$c" } },
      { "frameindex:$f", { "tframeindex:$f", "0" } },
      { "$p", { "$p", "0" } },
    },
  },

  instructions = {
    binary("ADD", "add"), binary("SUB", "sub"), binary("MUL", "mul"), binary("AND", "and"), binary("OR", "or"), binary("XOR", "xor"),
    binary("SDIV", "sdiv"), binary("UDIV", "udiv"),
    shift("SHL", "shl"), shift("SRL", "srl"), shift("SRA", "sra"),
    { "LI", asm = "li $rd, $c", pattern = "(set X:$rd imm:$c)" },
    { "LA", asm = "la $rd, $g", pattern = "(set X:$rd globaladdr:$g)" },
    { "SET", asm = "set.$cc $rd, $a, $b", pattern = "(set X:$rd (setcc X:$a X:$b cond:$cc))" },
    { "MOVNZ", asm = "movnz $rd, $c, $a", pattern = "(set X:$rd (select X:$c X:$a X:$old))", tied = { rd = "old" } },
    { "FREEZE", pattern = "(set X:$rd (freeze X:$a))", copies = "all" },

    load("LOAD", "load"),
    { "STORE", asm = "store $v, $at", pattern = "(store X:$v address:$at)" },
    narrow("B", "i8"), narrow("H", "i16"), narrow("W", "i32"),

    { "LIP", asm = "lip $pd, $c", pattern = "(set PAIR:$pd imm:$c)" },
    { "LOADP", asm = "loadp $pd, $at", pattern = "(set PAIR:$pd (load address:$at))" },
    { "STOREP", asm = "storep $v, $at", pattern = "(store PAIR:$v address:$at)" },
    { "ADDP", asm = "addp $pd, $a, $b", pattern = "(set PAIR:$pd (add PAIR:$a PAIR:$b))", tied = { pd = "a" } },
    { "SHLP", asm = "shlp $pd, $a, $n", pattern = "(set PAIR:$pd (shl PAIR:$a PAIR:$n))", means = "(shl $a (and $n 127))" },
    { "MULP", asm = "mulp ${pd.2}:${pd.1}, $a, $b", pattern = "(set PAIR:$pd (mul (zext X:$a) (zext X:$b)))", early = { "pd" } },
    { "JOIN", pattern = "(set PAIR:$pd (build_pair X:$low X:$high))", copies = "all" },
    { "LOW", pattern = "(set X:$rd (trunc PAIR:$p))", copies = 1 },
    { "HIGH", outs = "X:$rd", ins = "PAIR:$p", means = "(extract_element $p 1)", copies = 2 },

    branch("BEQ", "eq", "BNE"), branch("BNE", "ne", "BEQ"), branch("BLT", "lt", "BGE"), branch("BGE", "ge", "BLT"),
    { "J", ins = "bb:$to", asm = "j $to", means = "(br $to)" },
    { "JR", asm = "jr $a", pattern = "(brind X:$a bb:$targets...)" },
    { "JTABLE", asm = "jtable $index \n .8byte $targets", pattern = "(br_table X:$index bb:$targets...)" },
    rw.let({ writes = true }, {
      { "CALL", ins = "globaladdr:$callee", asm = "call $callee" },
      { "CALLR", ins = "X:$callee", asm = "callr $callee" },
      { "RET", asm = "ret" },
    }),
  },
  aliases = {
    { "mv $rd, $a", "(ADDI $rd $a 0)" },
    { "bnez $a, $to", "(BNE $a ZERO $to)" },
  },

  lower = {
    expand { "rotl", "rotr", "fshl", "fshr", "smin", "smax", "umin", "umax", "abs", "sext_inreg", "srem", "urem", "memory_calls" },
  },
  select = {
    { "frameindex:$f", "(ADDI tframeindex:$f 0)" },
    { "(brcond i64:$x bb:$to)", "(BNE $x ZERO $to)" },
    { "(i128 (zext i64:$x))", "(JOIN $x 0)" },
    { "(srl i128:$p 64)", "(JOIN (HIGH $p) 0)" },
    { "(mul i128:$a $b)", "(ADDP (MULP (LOW $a) (LOW $b)) (JOIN 0 (add (mul (LOW $a) (HIGH $b)) (mul (HIGH $a) (LOW $b)))))" },
    by_halves("and"), by_halves("or"), by_halves("xor"),
    { "(i64 (trunc (srl i128:$p 64)))", "(HIGH $p)" },
  },

  target = {
    name = "toy",
    pointer = "i64",
    endian = "big",
    registers = {
      ZERO = { zero = true },
      P0 = { parts = { "X1", "X0" } }, P1 = { parts = { "X3", "X2" } }, P2 = { parts = { "X5", "X4" } }, P3 = { parts = { "X7", "X6" } },
    },
    reserved = { "ZERO" },
    preserved = { "X5", "X6", "X7" },
    conventions = {
      {
        arguments = { { registers = { "X0", "X1", "X2" }, aligns = true } },
        results = { { registers = { "X0", "X1" } } },
        byval_by_reference = true,
      },
    },
    frame = { stack_pointer = "SP", frame_pointer = "X7", link = "RA", scratch = "X4", align = 16 },
    recipes = {
      constant = "(LI $to $value)",
      add = { "(ADDI $to $base $offset)", { "(LI $scratch $offset)", "(ADD $to $base $scratch)" } },
      subtract = "(SUB $to $from $amount)",
      align = { "(ANDI $to $from {-alignment})", { "(LI $scratch {-alignment})", "(AND $to $from $scratch)" } },
      jump = "(J $to)",
      call = { "(CALL $callee)", "(CALLR $callee)" },
      ret = "(RET)",
    },
  },
}
