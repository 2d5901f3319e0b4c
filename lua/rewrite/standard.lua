-- The standard fragments, which every rule file sees.
local multiclass = require("rewrite.multiclass").define

local fragments = {
  ["not"] = { "$x", "(xor $x -1)" },
  vnot = { "$x", "(xor $x immAllOnesV)" },
  ineg = { "$x", "(sub 0 $x)" },
  immAllOnesV = {
    "", "(splat_vector -1)", "(build_vector $lanes...)", "(vector (bitcast $x))",
    when = "is_all_ones(root)",
  },
  immAllZerosV = {
    "", "(splat_vector 0)", "(build_vector $lanes...)", "(vector (bitcast $x))",
    when = "is_all_zeros(root)",
  },

  -- TableGen's other names for generic operators.
  bitconvert = { "$x", "(bitcast $x)" },
  smullohi = { "$a $b", "(smul_lohi $a $b)" },
  umullohi = { "$a $b", "(umul_lohi $a $b)" },
  vector_extract = { "$v $i", "(extractelt $v $i)" },
  vector_insert = { "$v $x $i", "(insertelt $v $x $i)" },

  unindexedload = { "$p", "(ld $p)" },
  load = { "$p", "(ld<ext=none> $p)" },
  unindexedstore = { "$v $p", "(st $v $p)" },
  store = { "$v $p", "(st<ext=none> $v $p)" },
  istore = { "$v $p $o", "(ist<ext=none> $v $p $o)" },
  itruncstore = { "$v $p $o", "(ist<ext=trunc> $v $p $o)" },
  nontemporalstore = { "$v $p", "(store<nontemporal=1> $v $p)" },
  alignednontemporalstore = {
    "$v $p", "(nontemporalstore $v $p)", when = "align(root) >= size(root)",
  },
  unalignednontemporalstore = {
    "$v $p", "(nontemporalstore $v $p)", when = "align(root) < size(root)",
  },
}

---@param records table[]
local function add(records)
  fragments[#fragments + 1] = records
end

-- An access that changes the size, and its forms for each type in memory. A vector form gives the
-- element alone.
local resizing = multiclass {
  params = { "operands", "op", "attrs" },
  { "", "<operands>", "(<op><<attrs>> <operands>)" },
}
local by_type = multiclass {
  params = { "operands", "base", "type" },
  { "<type>", "<operands>", "(<base><mem=<type>> <operands>)" },
}
local by_element = multiclass {
  params = { "operands", "base", "type" },
  { "v<type>", "<operands>", "(<base><mem=vector<<type>>> <operands>)" },
}

---@param name string
---@param operands string
---@param op string
---@param attrs string
---@param types string[]
---@param elements string[]?
local function add_resizing(name, operands, op, attrs, types, elements)
  add(resizing(name, operands, op, attrs))
  for _, type in ipairs(types) do
    add(by_type(name, operands, name, type))
  end
  for _, type in ipairs(elements or {}) do
    add(by_element(name, operands, name, type))
  end
end

local integers = { "i1", "i8", "i16", "i32" }
local scalars = { "i1", "i8", "i16", "i32", "f16", "f32", "f64" }

for _, ext in ipairs { "anyext", "sext", "zext" } do
  local name = ext:gsub("^any", "") .. "load"
  local types = ext == "anyext" and scalars or integers
  add_resizing(name, "$p", "ld", "ext=" .. ext, types, types)
  for _, mode in ipairs { "pre", "post" } do
    add_resizing(mode .. "_" .. name, "$p $o", "ild", ("mode=%s ext=%s"):format(mode, ext), types)
  end
end
add_resizing("truncstore", "$v $p", "st", "ext=trunc", scalars, scalars)
for _, mode in ipairs { "pre", "post" } do
  add_resizing(mode .. "_load", "$p $o", "ild", "ext=none mode=" .. mode, {})
  add_resizing(mode .. "_store", "$v $p $o", "istore", "mode=" .. mode, {})
  add_resizing(mode .. "_truncst", "$v $p $o", "itruncstore", "mode=" .. mode, scalars)
end

local comparison = multiclass {
  params = { "code" },
  { "", "$a $b", "(setcc $a $b <code>)" },
}
local codes = "oeq ogt oge olt ole one o uo ueq ugt uge ult ule une eq gt ge lt le ne"
for code in codes:gmatch "%a+" do
  add(comparison("set" .. code, "SET" .. code:upper()))
end

local atomic = multiclass {
  own_name = "op",
  params = { "operands" },
  { "_8", "<operands>", "(<op><mem=i8> <operands>)" },
  { "_16", "<operands>", "(<op><mem=i16> <operands>)" },
  { "_32", "<operands>", "(<op><mem=i32> <operands>)" },
  { "_64", "<operands>", "(<op><mem=i64> <operands>)" },
}
add(atomic("atomic_load", "$p"))
add(atomic("atomic_store", "$v $p"))
add(atomic("atomic_swap", "$p $v"))
add(atomic("atomic_cmp_swap", "$p $expected $new"))
for op in ("add sub and or xor nand min max umin umax"):gmatch "%a+" do
  add(atomic("atomic_load_" .. op, "$p $v"))
end

local conversion = multiclass {
  params = { "code" },
  { "<code>", "$v $to $from $round $saturate", "(cvt<code=<code>> $v $to $from $round $saturate)" },
}
for code in ("ff ss su us uu sf uf fs fu"):gmatch "%a+" do
  add(conversion("cvt", code))
end

return { fragments = fragments }
