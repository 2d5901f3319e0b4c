-- A small instruction set for the tests of selection.
return {
  classes = { R = { types = { "i32" } }, F = { types = { "f32", "f64" } } },
  transforms = { negate = "-v" },
  immediates = { uimm5 = "is_uint(v, 5)", negative5 = { "uimm5(-v)", transform = "negate" }, offset = "is_int(v, 8)" },
  complex = {
    address = {
      outs = "R:$base offset:$offset", means = "(add $base $offset)",
      { "(add $p offset:$c)", { "$p", "$c" } },
      { "$p", { "$p", "0" } },
    },
  },
  instructions = {
    { "LI", pattern = "(set R:$d imm:$c)" },
    { "ADD", pattern = "(set R:$d (add R:$a R:$b))" },
    { "SUB", pattern = "(set R:$d (sub R:$a R:$b))" },
    { "AND", pattern = "(set R:$d (and R:$a R:$b))" },
    { "OR", pattern = "(set R:$d (or R:$a R:$b))" },
    { "SHL", pattern = "(set R:$d (shl R:$a R:$b))" },
    { "ADDI", pattern = "(set R:$d (add R:$a uimm5:$c))" },
    { "SUBI", pattern = "(set R:$d (add R:$a negative5:$c))" },
    { "FADD", pattern = "(set F:$d (fadd F:$a F:$b))" },
    { "LD", pattern = "(set R:$d (load address:$p))" },
    { "ST", pattern = "(store R:$v address:$p)" },
    { "ADDM", pattern = "(set R:$d (add R:$a (load R:$p)))" },
    { "ORM", pattern = "(store (or (load address:$p) R:$v) address:$p)" },
  },
}
