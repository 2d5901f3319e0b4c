-- Every operator of LLVM's IR, compiled for ARM by us and by llc, gives the same bits under qemu.
local shell = require "tests.support.shell"

local TRIPLE = "armv7-unknown-linux-gnueabihf"

-- A case is a name and lines of IR, which read %a, %b and %c of the type T and store through %out.
local Cases = {}
Cases.__index = Cases

local function new_cases()
  return setmetatable({ declarations = {} }, Cases)
end

-- Sets T for the cases that follow.
function Cases:over(type, bits, is_float)
  self.type, self.bits, self.is_float = type, bits, is_float
end

function Cases:add(name, ...)
  local body = table.concat({ ... }, "\n  "):gsub("%f[%w]T%f[%W]", self.type)
  self[#self + 1] = { name = self.type .. " " .. name, body = body, type = self.type, bits = self.bits, is_float = self.is_float }
end

-- A case whose last line computes its result. Any NaN is as good as another.
function Cases:yields(type, ...)
  local lines = { ... }
  local name = lines[#lines]
  lines[#lines] = "%r = " .. name
  type = type == "T" and self.type or type
  if type == "half" or type == "float" or type == "double" then
    lines[#lines + 1] = ("%%nan = fcmp uno %s %%r, 0.0\n  %%s = select i1 %%nan, %s 42.0, %s %%r"):format(type, type, type)
  else
    lines[#lines + 1] = ("%%s = bitcast %s %%r to %s"):format(type, type)
  end
  lines[#lines + 1] = ("store %s %%s, ptr %%out"):format(type)
  self:add(name, table.unpack(lines))
end

function Cases:intrinsic(name, result, operands)
  local suffix = ({ float = "f32", double = "f64" })[self.type] or self.type:gsub("<(%d+) x (%w+)>", "v%1%2")
  local callee = ("%s @llvm.%s.%s"):format(result, name, suffix):gsub("%f[%w]T%f[%W]", self.type)
  self.declarations[callee] = ("declare %s(%s)"):format(callee, (operands:gsub("(%w) [%w%%]+", "%1"):gsub("T", self.type)))
  return ("call %s(%s)"):format(callee, operands)
end

local function load(case, name, index)
  local address = ("%%p%s = getelementptr i8, ptr %%in, i32 %d\n  "):format(name, 32 * index)
  if case.type:find("^i") and case.bits % 8 ~= 0 then
    return address .. ("%%w%s = load i256, ptr %%p%s\n  %%%s = trunc i256 %%w%s to %s"):format(name, name, name, name, case.type)
  end
  return address .. ("%%%s = load %s, ptr %%p%s, align 8"):format(name, case.type, name)
end

function Cases:module(prefix)
  local lines = { ('target triple = "%s"'):format(TRIPLE) }
  for _, declaration in pairs(self.declarations) do lines[#lines + 1] = declaration end
  table.sort(lines, function(a, b) return a > b end)
  for i, case in ipairs(self) do
    lines[#lines + 1] = ("define void @%s%d(ptr %%out, ptr %%in) {\n  %s\n  %s\n  %s\n  %s\n  ret void\n}")
      :format(prefix, i, load(case, "a", 0), load(case, "b", 1), load(case, "c", 2), case.body)
  end
  return table.concat(lines, "\n") .. "\n"
end

function Cases:table()
  local lines, rows = {}, {}
  for i, case in ipairs(self) do
    lines[i] = ('declare void @ours%d()\n@name%d = constant [%d x i8] c"%s\\00"'):format(i, i, #case.name + 1, case.name)
    rows[i] = ("%%case { ptr @name%d, ptr @ours%d, ptr @theirs%d, i32 %d, i32 %d }"):format(i, i, i, case.bits, case.is_float and 1 or 0)
  end
  return ("%%case = type { ptr, ptr, ptr, i32, i32 }\n%s\n@cases = constant [%d x %%case] [%s]\n@case_count = constant i32 %d\n")
    :format(table.concat(lines, "\n"), #self, table.concat(rows, ",\n"), #self)
end

function Cases:check()
  local options = { cwd = shell.tempdir() }
  shell.write(options.cwd .. "/ours.ll", self:module("ours"))
  shell.write(options.cwd .. "/theirs.ll", self:module("theirs") .. self:table())
  shell.check({ shell.build .. "/rewrite", "--rules", "arm", "ours.ll", "-o", "ours.s" }, options)
  shell.check({ "llc-19", "-O1", "-filetype=obj", "-relocation-model=pic", "theirs.ll" }, options)
  shell.check({ "clang-19", "--target=arm-linux-gnueabihf", "-O1", "-static", "-fuse-ld=lld",
    "-Wl,--defsym=__aeabi_d2h=__gnu_d2h_ieee", -- llc calls it, but libgcc has it by the other name
    shell.root .. "/tests/lower/compare.c", "ours.s", "theirs.o", "-lm", "-o", "compare" }, options)
  assert.equal(#self .. " compared\n", shell.check({ "qemu-arm", "./compare" }, options))
end

local function each(words)
  return words:gmatch("%S+")
end

local ORDERS = "eq ne ult ule ugt uge slt sle sgt sge"

local function add_arithmetic(cases, bits)
  for op in each "add sub mul and or xor" do cases:yields("T", op .. " T %a, %b") end
  local amount = ("%%in_range = icmp ult T %%b, %d\n  %%low = and T %%b, %d\n  %%n = select i1 %%in_range, T %%b, T %%low")
    :format(bits, (1 << math.floor(math.log(bits, 2))) - 1)
  for op in each "shl lshr ashr" do
    cases:yields("T", amount, op .. " T %a, %n")
    for _, n in ipairs { bits // 3, bits // 2, bits - 1 } do cases:yields("T", ("%s T %%a, %d"):format(op, n)) end
  end
  for order in each(ORDERS) do
    cases:yields("i8", ("%%t = icmp %s T %%a, %%b"):format(order), "zext i1 %t to i8 ; " .. order)
    cases:yields("T", ("%%t = icmp %s T %%a, %d"):format(order, bits > 8 and 100 or 0), "select i1 %t, T %b, T %c ; " .. order)
  end
  for conversion in each "zext sext" do cases:yields("i256", conversion .. " T %a to i256") end
end

local function add_division(cases)
  local divisor = "%next = add T %b, 1\n  %unsafe = icmp ule T %next, 1\n  %d = select i1 %unsafe, T 5, T %b"
  for op in each "udiv urem sdiv srem" do cases:yields("T", divisor, op .. " T %a, %d") end
end

local function add_intrinsics(cases, bits)
  for name in each "smin smax umin umax sadd.sat ssub.sat uadd.sat usub.sat" do
    cases:yields("T", cases:intrinsic(name, "T", "T %a, T %b"))
  end
  for name in each "abs ctlz cttz" do cases:yields("T", cases:intrinsic(name, "T", "T %a, i1 false")) end
  for name in each("ctpop bitreverse" .. (bits % 16 == 0 and " bswap" or "")) do cases:yields("T", cases:intrinsic(name, "T", "T %a")) end
  for name in each "fshl fshr" do
    for _, operands in ipairs { "T %a, T %b, T %c", "T %a, T %a, T %c", "T %a, T %b, T " .. bits // 3 } do
      cases:yields("T", cases:intrinsic(name, "T", operands))
    end
  end
  for name in each "sadd ssub smul uadd usub umul" do
    local call = "%pair = " .. cases:intrinsic(name .. ".with.overflow", "{T, i1}", "T %a, T %b")
    cases:yields("T", call, "%v = extractvalue {T, i1} %pair, 0", "%o = extractvalue {T, i1} %pair, 1",
      "select i1 %o, T %c, T %v ; " .. name)
  end
end

describe("on ARM, as llc does", function()
  it("integers of every width", function()
    local cases = new_cases()
    for _, bits in ipairs { 1, 7, 8, 16, 24, 32, 33, 48, 64, 112, 128, 136 } do
      cases:over("i" .. bits, bits)
      add_arithmetic(cases, bits)
      if bits ~= 112 and bits ~= 136 then add_intrinsics(cases, bits) end
      if bits > 1 and bits <= 128 then add_division(cases) end
    end
    cases:check()
  end)

  it("division by constants", function()
    local cases = new_cases()
    for _, bits in ipairs { 8, 16, 32, 64 } do
      cases:over("i" .. bits, bits)
      for op in each "udiv urem sdiv srem" do
        for _, divisor in ipairs { 3, 7, 10, 14, 16, 127, -5, -8, -1 << bits - 1, (1 << bits - 1) - 1 } do
          cases:yields("T", ("%s T %%a, %d"):format(op, divisor))
        end
      end
    end
    cases:check()
  end)

  it("long products (A25, A29 to A31)", function()
    local cases = new_cases()
    cases:over("i64", 64)
    local function narrowed(extension, ...)
      local lines = {}
      for i, bits in ipairs { ... } do
        local name = ("abc"):sub(i, i)
        lines[i] = ("%%t%s = trunc T %%%s to i%d\n  %%x%s = %s i%d %%t%s to T"):format(name, name, bits, name, extension, bits, name)
      end
      return table.concat(lines, "\n  ") .. "\n  %p = mul T %xa, %xb"
    end
    for extension in each "zext sext" do
      cases:yields("T", narrowed(extension, 32, 32), "add T %p, %c ; " .. extension)
      cases:yields("T", narrowed(extension, 32, 32, 32), "add T %p, %xc ; " .. extension)
      cases:yields("T", narrowed(extension, 32, 32, 32), "%h = lshr T %c, 32", "%q = add T %p, %xc", "add T %q, %h ; " .. extension)
      cases:yields("i32", narrowed(extension, 32, 32), "%h = lshr T %p, 32", "trunc T %h to i32 ; high " .. extension)
      for _, bits in ipairs { 8, 16, 17 } do
        cases:yields("i32", narrowed(extension, 32, bits), "%h = lshr T %p, 16", ("trunc T %%h to i32 ; %s %d"):format(extension, bits))
      end
    end
    cases:check()
  end)

  it("floats, with NaNs and signed zeros (A10, A32)", function()
    local cases = new_cases()
    for bits, type in pairs { [32] = "float", [64] = "double" } do
      cases:over(type, bits, true)
      for op in each "fadd fsub fmul fdiv frem" do cases:yields("T", op .. " T %a, %b") end
      for constant in each "0.0 -0.0 1.0 -2.5 31.0 0.125 100.0" do cases:yields("T", "fmul T %a, " .. constant) end
      for sum in each "%p,%c %c,%p" do
        for op in each "fadd fsub" do
          cases:yields("T", "%p = fmul T %a, %b", ("%s T %s"):format(op, sum))
          cases:yields("T", "%q = fmul T %a, %b", "%p = fneg T %q", ("%s T %s ; negated"):format(op, sum))
        end
      end
      for order in each "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true false" do
        cases:yields("i8", ("%%t = fcmp %s T %%a, %%b"):format(order), "zext i1 %t to i8 ; " .. order)
        cases:yields("T", ("%%t = fcmp %s T %%a, 0.0"):format(order), "select i1 %t, T %b, T %c ; " .. order)
        cases:add("branch on " .. order, ("%%t = fcmp %s T 1.0, %%b"):format(order), "br i1 %t, label %yes, label %no",
          "yes:", "store volatile i8 1, ptr %out", "br label %no", "no:")
      end
      for name in each "fabs sqrt floor ceil trunc rint nearbyint round roundeven" do
        cases:yields("T", cases:intrinsic(name, "T", "T %a"))
      end
      cases:yields("T", cases:intrinsic("fma", "T", "T %a, T %b, T %c"))
      cases:yields("T", cases:intrinsic("copysign", "T", "T %a, T %b"))
      for name in each "minnum maxnum" do -- either zero will do
        cases:yields("T", "%m = " .. cases:intrinsic(name, "T", "T %a, T %b"), "fadd T %m, 0.0 ; " .. name)
      end
      for name in each(bits == 32 and "minimum maximum" or "") do -- llc 19 crashes on those of doubles
        cases:yields("T", cases:intrinsic(name, "T", "T %a, T %b"))
      end
      cases:yields("i" .. bits, "%n = fneg T %a", "bitcast T %n to i" .. bits)
      cases:yields(bits == 32 and "double" or "float", bits == 32 and "fpext T %a to double" or "fptrunc T %a to float")
      cases:add("misaligned", "%from = getelementptr i8, ptr %in, i32 1", "%to = getelementptr i8, ptr %out, i32 3",
        "%v = load T, ptr %from, align 1", "%n = fneg T %v", "store T %n, ptr %to, align 1")
      cases:add("misaligned and volatile", "%from = getelementptr i8, ptr %in, i32 1", "%to = getelementptr i8, ptr %out, i32 3",
        "%v = load volatile T, ptr %from, align 1", "store volatile T %v, ptr %to, align 1")
      for _, width in ipairs { 8, 16, 32, 48, 64 } do
        for op, limit in pairs { fptosi = { -2.0 ^ (width - 1), 2.0 ^ (width - 1) }, fptoui = { 0, 2.0 ^ width } } do
          cases:yields("i" .. width, ("%%above = fcmp oge T %%a, %.1f\n  %%below = fcmp olt T %%a, %.1f"):format(limit[1], limit[2]),
            "%fits = and i1 %above, %below", "%v = select i1 %fits, T %a, T 1.0", ("%s T %%v to i%d"):format(op, width))
        end
      end
    end
    for _, bits in ipairs { 1, 8, 16, 32, 48, 64 } do
      cases:over("i" .. bits, bits)
      for op in each "sitofp uitofp" do
        for type in each "float double" do cases:yields(type, ("%s T %%a to %s"):format(op, type)) end
      end
    end
    cases:check()
  end)

  it("half floats", function()
    local cases = new_cases()
    cases:over("half", 16)
    for op in each "fadd fsub fmul fdiv" do cases:yields("half", op .. " T %a, %b") end
    cases:yields("half", "%n = fneg T %a", "%t = fcmp olt T %n, %b", "select i1 %t, T %n, T 1.5")
    cases:yields("double", "fpext T %a to double")
    cases:yields("half", "%n = load i32, ptr %pa", "sitofp i32 %n to T")
    cases:yields("half", "%d = load double, ptr %pa", "fptrunc double %d to T")
    -- fabsf keeps the low bits of s0, so this shows that halves come and go there.
    cases.declarations.fabsf = "declare half @fabsf(half)"
    cases:yields("half", "call T @fabsf(T %b) nobuiltin")
    cases:check()
  end)

  it("atomics (A40) and volatile accesses", function()
    local cases = new_cases()
    for _, bits in ipairs { 8, 16, 32, 64 } do
      cases:over("i" .. bits, bits)
      for op in each "xchg add sub and or xor nand min max umin umax" do
        cases:yields("T", ("atomicrmw %s ptr %%pa, T %%b %s"):format(op, #op == 3 and "seq_cst" or "monotonic"))
      end
      cases:yields("T", "%pair = cmpxchg ptr %pa, T %b, T %c acq_rel acquire", "%v = extractvalue {T, i1} %pair, 0",
        "%same = extractvalue {T, i1} %pair, 1", "select i1 %same, T 7, T %v ; cmpxchg")
      for ordering in each "monotonic seq_cst" do
        cases:yields("T", ("store atomic T %%b, ptr %%pa %s, align 8"):format(ordering), "fence seq_cst",
          ("load atomic T, ptr %%pc %s, align 8"):format(ordering))
      end
    end
    for _, bits in ipairs { 8, 24, 48, 64, 136 } do
      cases:over("i" .. bits, bits)
      cases:yields("T", "store volatile T %b, ptr %pa", "load volatile T, ptr %pc")
    end
    cases:check()
  end)

  it("vectors, lane by lane", function()
    local cases = new_cases()
    for _, shape in ipairs { { 4, 32 }, { 8, 8 }, { 2, 64 }, { 3, 16 } } do
      local lanes, bits = table.unpack(shape)
      local element, tests = "i" .. bits, ("<%d x i1>"):format(lanes)
      cases:over(("<%d x %s>"):format(lanes, element), lanes * bits)
      for op in each "add mul xor" do cases:yields("T", op .. " T %a, %b") end
      cases:yields("T", cases:intrinsic("umin", "T", "T %a, T %b"))
      cases:yields("T", "%t = icmp slt T %a, %b", "select " .. tests .. " %t, T %b, T %c")
      cases:yields("T", "%t = icmp ugt T %a, %b", "sext " .. tests .. " %t to T")
      cases:yields("i32", "%t = icmp ult T %a, %b", ("%%m = bitcast %s %%t to i%d"):format(tests, lanes),
        ("zext i%d %%m to i32"):format(lanes))
      cases:yields(("<2 x %s>"):format(element), ("shufflevector T %%a, T %%b, <2 x i32> <i32 %d, i32 1>"):format(lanes + 1))
      local index = "%byte = load i8, ptr %pc\n  %i = urem i8 %byte, " .. lanes
      cases:yields(element, index, "extractelement T %a, i8 %i")
      cases:yields("T", index, "%e = extractelement T %b, i32 1", ("insertelement T %%a, %s %%e, i8 %%i"):format(element))
      local others = ("<%d x i%d>"):format(lanes == 3 and 2 or lanes * bits // 16, lanes == 3 and 24 or 16)
      cases:yields("T", "%x = bitcast T %a to " .. others, ("%%y = add %s %%x, %%x"):format(others), ("bitcast %s %%y to T"):format(others))
    end
    cases:over("<4 x i32>", 128)
    cases:yields("<4 x float>", "%x = sitofp T %a to <4 x float>", "fmul <4 x float> %x, %x")
    cases:check()
  end)
end)
