-- A proof is only as good as the meanings, so each instruction that has one is run under qemu beside
-- the interpreter. A test is a function of one block of memory: its operands, its results, and a
-- window for the instruction's own accesses.
-- Not under sanitizers: it runs thousands of samples.
local core = require "rewrite.core"
local rw = require "rewrite"
local shell = require "tests.support.shell"

local BLOCK, RESULTS, WINDOW, SIZE = 0x20000000, 48, 80, 112
local VARIANTS, SAMPLES = 4, 8

local TARGETS = {
  arm = {
    features = "+hwdiv-arm",
    compiler = { "clang-19", "--target=armv7-linux-gnueabihf", "-fuse-ld=lld", "-static" },
    emulator = "qemu-arm",
    to_flags = "(MSR %s)",
    from_flags = "(and (MRS %s) 0xf0000000)",
    -- The first two need a pair of registers, which only the allocator's own spills give them.
    -- Their result is a float, though it comes in an integer register.
    float_results = { H2F_CALL = "f32", F2H_CALL = "f16", D2H_CALL = "f16" },
    untested = { LDRD = true, STRD = true, TRAP = true },
  },
}

local DRIVER = [[
#include <stdio.h>
#include <sys/mman.h>
extern void (*const tests[])(void *);
int main(void) {
  void *block = mmap((void *)BLOCK, SIZE, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (unsigned short test; fread(&test, 2, 1, stdin) && fread(block, SIZE, 1, stdin);) {
    tests[test](block);
    fwrite(block, SIZE, 1, stdout);
  }
}
]]

local function to_hex(bytes)
  return (("%02x"):rep(#bytes):format(bytes:byte(1, -1)))
end

local function at(offset)
  return ("(add $block %d)"):format(offset)
end

local function operand_text(target, operand, position, variant)
  if operand.values then
    local extreme = ({ math.min, math.max })[variant]
    local value = extreme and extreme(table.unpack(operand.values)) or operand.values[math.random(#operand.values)]
    if operand.type:find("^i") then return tostring(value) end
    local format = operand.type == "f32" and { "<f", "<i4" } or { "<d", "<i8" }
    local number = string.unpack(format[1], string.pack(format[2], value))
    return number - number == 0 and ("%.17e"):format(number) or "1.0"
  end
  local load = ("(%s (load %s))"):format(operand.type == "glue" and "i32" or operand.type, at(8 * position))
  return operand.type == "glue" and target.to_flags:format(load) or load
end

local function expression(target, instruction, variant)
  local operands = {}
  for i, operand in ipairs(instruction.ins) do operands[i] = operand_text(target, operand, i - 1, variant) end
  local steps = { ("(%s %s)%s"):format(instruction.name, table.concat(operands, " "), instruction.outs[1] and ":$r" or "") }
  for i, out in ipairs(instruction.outs) do
    local value = "$r:" .. i - 1
    steps[i + 1] = ("(store %s %s)"):format(out.type == "glue" and target.from_flags:format(value) or value, at(RESULTS + 8 * (i - 1)))
  end
  return ("(seq (load $block) %s)"):format(table.concat(steps, " "))
end

local INTEGERS = { 0, 1, 2, 31, 32, 33, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff }
local FLOATS = { 0.0, 1.0, 0.5, 2.5, 1e-40, 2 ^ 31, 2 ^ 32, 1e30, math.huge, 0 / 0 }

local function random_word(type)
  local sign = math.random(2) * 2 - 3
  if type:find("^f") and math.random(3) > 1 then
    local magnitude = math.random(2) == 1 and FLOATS[math.random(#FLOATS)] or 100 * math.random()
    return string.pack(type == "f32" and "<fxxxx" or "<d", sign * magnitude)
  end
  return string.pack("<i8", type == "i32" and math.random(2) == 1 and sign * INTEGERS[math.random(#INTEGERS)] or math.random(0))
end

local function interpret(graph, block, undef)
  local ok, report = pcall(graph.execute, graph, { BLOCK, memory = { ("0x%x=%s"):format(BLOCK, to_hex(block)) }, undef = undef })
  if not ok then assert.matches("undefined behaviour", report) end
  return ok and report.memory[1]:match("=(.*)") or nil, report
end

-- If the instruction strays from the block, moves each operand in turn to bring it into the window.
local function make_sample(instruction, graph)
  local words = {}
  for i = 1, SIZE // 8 do words[i] = random_word(instruction.ins[i] and instruction.ins[i].type or "i64") end
  local expected, fault = interpret(graph, table.concat(words), 0)
  local stray = not expected and tonumber(fault:match("at (0x%x+)") or "")
  for i = 1, stray and #instruction.ins or 0 do
    local old = words[i]
    words[i] = string.pack("<i8", string.unpack("<i8", old) + BLOCK + WINDOW + 8 - stray)
    expected = interpret(graph, table.concat(words), 0)
    if expected then break end
    words[i] = old
  end
  local block = table.concat(words)
  return expected and not expected:find("?", 1, true) and { block = block, expected, (interpret(graph, block, -1)) }
end

local function is_nan(type, bytes, offset)
  if type == "f16" then
    local bits = string.unpack("<I4", bytes, offset + 1)
    return bits <= 0xffff and bits & 0x7fff > 0x7c00
  end
  local number = type:find("^f") and string.unpack(type == "f32" and "<f" or "<d", bytes, offset + 1)
  return number ~= number
end

-- Bits that the meaning leaves arbitrary may be anything, and a NaN may be any NaN.
local function check_sample(target, sample, actual)
  local expected = sample[1]:gsub("..", function(byte) return string.char(tonumber(byte, 16)) end)
  for offset = 0, SIZE - 1, 8 do
    local out = offset >= RESULTS and sample.instruction.outs[(offset - RESULTS) // 8 + 1]
    local function word(hex) return tonumber(hex:sub(2 * offset + 1, 2 * offset + 16), 16) end
    local wrong = (word(to_hex(actual)) ~ word(sample[1])) & ~(word(sample[1]) ~ word(sample[2]))
    local type = out and (target.float_results[sample.instruction.name] or out.type)
    if wrong ~= 0 and not (type and is_nan(type, expected, offset) and is_nan(type, actual, offset)) then
      return ("%s\n  from %s\n  meant %s\n  did   %s"):format(sample.text, to_hex(sample.block), sample[1], to_hex(actual))
    end
  end
end

-- Those that take a symbol or an edge are left to the tests of whole programs.
local function can_run(target, instruction)
  for _, operand in ipairs(instruction.ins) do
    if operand.kind ~= "register" and not operand.values then return false end
  end
  return instruction.has_meaning and not target.untested[instruction.name]
end

local function make_tests(target, rules, instructions)
  local texts, samples, missed = {}, {}, {}
  for _, instruction in ipairs(instructions) do
    local before = #samples
    for variant = 1, can_run(target, instruction) and VARIANTS or 0 do
      local text = expression(target, instruction, variant)
      local graph, count = rw.parse(text, rules), #samples
      for _ = 1, SAMPLES do
        local sample = make_sample(instruction, graph)
        if sample then
          sample.instruction, sample.text, sample.test = instruction, text, #texts
          table.insert(samples, sample)
        end
      end
      if #samples > count then table.insert(texts, text) end
      if variant == VARIANTS and #samples == before then table.insert(missed, instruction.name) end
    end
  end
  assert.same({}, missed)
  return texts, samples
end

local function assemble(target, rules, texts, path)
  local parts, names = {}, {}
  for i, text in ipairs(texts) do
    names[i] = "test" .. i
    parts[i] = rules:apply(rw.parse(text, rules)):emit("asm"):gsub("%f[%w_.]f%f[^%w_]", names[i]):gsub("%.L", ".L" .. names[i])
  end
  shell.write(path .. ".s", table.concat(parts) .. ".data\n.globl tests\ntests: .dc.a " .. table.concat(names, ", ") .. "\n")
  shell.check { target.compiler[1], target.compiler[2], "-c", path .. ".s", "-o", path .. ".o" }
  return table.concat(parts), shell.read(path .. ".o")
end

-- Aliases of the highest priority that spell each instruction as it spells itself.
local function own_spellings(instructions)
  local aliases = {}
  for _, instruction in ipairs(instructions) do
    local names = {}
    for _, operands in ipairs { instruction.outs, instruction.ins } do
      for _, operand in ipairs(operands) do
        if names[#names] ~= "$" .. operand.name then table.insert(names, "$" .. operand.name) end
      end
    end
    if instruction.has_alias then
      table.insert(aliases, { instruction.asm, ("(%s %s)"):format(instruction.name, table.concat(names, " ")), priority = 1000 })
    end
  end
  return aliases
end

for name, target in pairs(TARGETS) do
  describe("each instruction of " .. name, function()
    local folder, instructions, texts, samples, assembly, object

    setup(function()
      math.randomseed(1)
      local rules = rw.load(name)
      rules:set_features(target.features)
      folder, instructions = shell.tempdir(), core.describe_instructions(rules)
      texts, samples = make_tests(target, rules, instructions)
      assembly, object = assemble(target, rules, texts, folder .. "/tests")
    end)

    it("does what it means", function()
      shell.write(folder .. "/driver.c", ("#define BLOCK %d\n#define SIZE %d\n"):format(BLOCK, SIZE) .. DRIVER)
      local link = { folder .. "/driver.c", folder .. "/tests.o", "-lm", "-o", folder .. "/tests" }
      shell.check(table.move(link, 1, #link, #target.compiler + 1, { table.unpack(target.compiler) }))
      local input = {}
      for i, sample in ipairs(samples) do input[i] = string.pack("<I2", sample.test) .. sample.block end
      local output = shell.run({ target.emulator, folder .. "/tests" }, { stdin = table.concat(input) }).stdout
      assert.equal(#samples * SIZE, #output)
      local faults, is_faulty = {}, {}
      for i, sample in ipairs(samples) do
        local fault = not is_faulty[sample.instruction] and check_sample(target, sample, output:sub((i - 1) * SIZE + 1, i * SIZE))
        if fault then faults[#faults + 1], is_faulty[sample.instruction] = fault, true end
      end
      assert.equal("", table.concat(faults, "\n"))
      assert.is_true(#samples > 4000)
    end)

    it("encodes the same by an alias as by its own text", function()
      local plain = rw.load(name, { aliases = own_spellings(instructions) })
      plain:set_features(target.features)
      local plain_assembly, plain_object = assemble(target, plain, texts, folder .. "/tests")
      assert.is_true(assembly ~= plain_assembly)
      assert.is_true(object == plain_object)
    end)
  end)
end
