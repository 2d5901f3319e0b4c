-- The standard fragments, S1 to S15: what each matches, and what it must not.
local rw = require "rewrite"

local function matches(pattern, input)
  local fired = false
  local rules = rw.load {
    combine = { { pattern, function() end, when = function() fired = true end } },
  }
  rules:apply(rw.parse(input, rules))
  return fired
end

local families = {
  S1 = {
    { "(not $x)", "(xor $a -1)", "(xor $a 1)" },
    { "(ineg $x)", "(sub 0 $a)", "(sub $a 0)" },
    { "(vnot $x)", "(xor v2i32:$a (build_vector -1 -1))", "(xor v2i32:$a (build_vector -1 0))" },
    { "(vnot $x)", "(vnot v4i32:$a)", "(xor $a -1)" },
  },
  S2 = { { "(load $p)", "(ld $p)", "(sextloadi8 $p)" }, { "(unindexedload $p)", "(sextloadi8 $p)", "(pre_load $p 4)" } },
  S3 = { { "(extload $p)", "(extloadi8 $p)", "(zextloadi8 $p)" }, { "(sextload $p)", "(sextloadi16 $p)", "(load $p)" } },
  S4 = {
    { "(sextloadi8 $p)", "(i64 (sextloadi8 $p))", "(sextloadi16 $p)" },
    { "(extloadf32 $p)", "(f64 (extloadf32 $p))", "(i64 (extloadi32 $p))" },
  },
  S5 = {
    { "(zextloadvi8 $p)", "(v4i32 (zextload<mem=v4i8> $p))", "(v4i32 (zextloadvi16 $p))" },
    { "(zextloadvi8 $p)", "(v2i32 (zextloadvi8 $p))", "(zextloadi8 $p)" },
  },
  S6 = { { "(store $v $p)", "(st $v $p)", "(truncstorei8 $v $p)" }, { "(truncstore $v $p)", "(truncstorei8 $v $p)", "(store $v $p)" } },
  S7 = {
    { "(truncstorei8 $v $p)", "(st<mem=i8> $v $p)", "(store i8:$v $p)" },
    { "(truncstorevi16 $v $p)", "(truncstorevi16 v4i32:$v $p)", "(truncstorei16 $v $p)" },
  },
  S8 = {
    { "(pre_store $v $p $o)", "(pre_store $v $p -4)", "(post_store $v $p 4)" },
    { "(istore $v $p $o)", "(post_store $v $p 4)", "(store $v $p)" },
  },
  S9 = { { "(post_truncsti8 $v $p $o)", "(ist<mode=post mem=i8> $v $p 1)", "(post_truncsti16 $v $p 1)" } },
  S10 = {
    { "(nontemporalstore $v $p)", "(st<nontemporal=1> $v $p)", "(store $v $p)" },
    { "(unalignednontemporalstore $v $p)", "(nontemporalstore<align=8> v4i32:$v $p)", "(nontemporalstore v4i32:$v $p)" },
    { "(alignednontemporalstore $v $p)", "(nontemporalstore v4i32:$v $p)", "(nontemporalstore<align=8> v4i32:$v $p)" },
  },
  S11 = { { "(setult $a $b)", "(setcc f32:$a $b SETULT)", "(setlt $a $b)" }, { "(setuo $a $b)", "(setuo f64:$a $b)", "(seto f64:$a $b)" } },
  S12 = { { "(atomic_cmp_swap_8 $p $e $n)", "(atomic_cmp_swap $p i8:$e $n)", "(atomic_cmp_swap_16 $p $e $n)" } },
  S13 = {
    { "(atomic_load_nand_32 $p $v)", "(atomic_load_nand $p $v)", "(atomic_load_and $p $v)" },
    { "(atomic_store_64 $v $p)", "(atomic_store i64:$v $p)", "(atomic_store $v $p)" },
  },
  S14 = { { "(atomic_load_16 $p)", "(i16 (atomic_load $p))", "(i16 (load $p))" } },
  S15 = { { "(cvtsf $v $to $from $r $s)", "(cvtsf f32:$v i32 f32 0 0)", "(cvtuf f32:$v i32 f32 0 0)" } },
}

describe("standard fragments", function()
  for number = 1, 15 do
    it("S" .. number, function()
      for _, case in ipairs(families["S" .. number]) do
        assert.is_true(matches(case[1], case[2]), case[1] .. " on " .. case[2])
        assert.is_false(matches(case[1], case[3]), case[1] .. " on " .. case[3])
      end
    end)
  end

  it("all load as patterns", function()
    local rules = {}
    local function add(name, definition)
      if type(name) == "string" then
        rules[#rules + 1] = { ("(%s %s)"):format(name, definition[1]), function() end }
      else
        for _, record in ipairs(definition) do
          add(record[1], { record[2] })
        end
      end
    end
    for name, definition in pairs(require("rewrite.standard").fragments) do
      add(name, definition)
    end
    assert.is_true(#rules > 150)
    assert.are.equal(#rules, #rw.load { combine = rules })
  end)
end)
