-- Branches, calls, and the addresses of symbols. Reading pc gives the address of the instruction plus 8.
local rw = require "rewrite"

-- Loads into $rd a word that only the linker knows, from just behind a jump over it.
---@param word string
local function literal(word)
  return ("ldr $rd, 1f \n b 2f \n 1: .long %s \n 2:"):format(word)
end

local PC_RELATIVE = "movw $rd, :lower16:(%s-(1f+8)) \n movt $rd, :upper16:(%s-(1f+8)) \n 1: "

return {
  include = { "./operands.lua" },
  features = { pic = false },

  ops = {
    -- As LLVM's dumps have them.
    ["ARMISD::Wrapper"] = { "P:ptr -> P", means = "$1" },
    ["ARMISD::CMOV"] = { "T, T, i32, i32, glue -> T", means = "(select (holds $3 $5) $2 $1)" },
  },

  instructions = {
    { "B", ins = "bb:$to", asm = "b $to", means = "(br $to)" },
    { "Bcc", asm = "b$c $to", pattern = "(brcond condition:$c bb:$to)" },
    { "BX", asm = "bx $rm", pattern = "(brind GPR:$rm bb:$targets...)" },
    { "BR_JTm", pattern = "(br_table GPR:$index bb:$targets...)", requires = "!pic",
      asm = "ldr pc, [pc, $index, lsl #2] \n nop \n .long $targets" },
    { "BR_JTadd", pattern = "(br_table GPR:$index bb:$targets...)", requires = "pic",
      asm = "add pc, pc, $index, lsl #2 \n nop \n b $targets" },
    { "TRAP", asm = "udf #65006", pattern = "(trap)" },

    -- Calls and returns are made by the recipes, so the back end knows what these do.
    rw.let({ writes = true }, {
      { "BL", ins = "globaladdr:$callee", asm = "bl $callee" },
      { "BLX", ins = "GPR:$callee", asm = "blx $callee" },
      { "TAILJMPd", ins = "globaladdr:$callee", asm = "b${cond} $callee" },
      { "TAILJMPr", ins = "tcGPR:$callee", asm = "bx${cond} $callee" },
      { "BX_RET", asm = "bx${cond} lr" },
    }),

    rw.let({ pattern = "(set GPR:$rd globaladdr:$g)" }, {
      { "MOV_ga_abs", asm = "movw $rd, :lower16:($g) \n movt $rd, :upper16:($g)", cost = 2, requires = "!pic" },
      { "MOV_ga_pcrel", asm = PC_RELATIVE:format("$g", "$g") .. "add $rd, pc, $rd", cost = 3, requires = "pic", when = "is_local(g)" },
      -- Another module may define the symbol, so the dynamic linker fills in a word that holds its address.
      { "MOV_ga_pcrel_ldr", cost = 3, requires = "pic",
        asm = '.pushsection .data.rel.ro, "aw" \n .p2align 2 \n 2: .long $g \n .popsection \n'
          .. PC_RELATIVE:format("2b", "2b") .. "ldr $rd, [pc, $rd]" },
    }),

    -- Thread-local variables: at a known offset from the thread pointer, at one that is loaded, or wherever the library says.
    rw.let({ pattern = "(set GPR:$rd globaltlsaddr:$g)", scratch = "GPR:$thread" }, {
      { "TLS_LOCAL_EXEC", when = "offset(g) == 0 and thread_model(g) == 4", cost = 4,
        asm = literal("$g(TPOFF)") .. "\n mrc p15, 0, $thread, c13, c0, 3 \n add $rd, $thread, $rd" },
      { "TLS_INITIAL_EXEC", when = "offset(g) == 0 and thread_model(g) == 3", cost = 5,
        asm = literal("$g(GOTTPOFF)-(2f+8-1b)") .. "\n ldr $rd, [pc, $rd] \n mrc p15, 0, $thread, c13, c0, 3 \n add $rd, $thread, $rd" },
    }),
    { "TLS_DYNAMIC", pattern = "(set R0:$rd globaltlsaddr:$g)", when = "offset(g) == 0", cost = 20, calls = true,
      asm = literal("$g(TLSGD)-(2f+8-1b)") .. "\n add $rd, pc, $rd \n bl __tls_get_addr" },
  },
}
