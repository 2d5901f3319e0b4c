-- The grammars of patterns and of conditions.
--
-- They capture three integers for each token: its kind (see core/match/syntax.h), and where its
-- text starts and ends; or else the kind alone, negated. The core builds the trees, which is much
-- faster than making tables here.
local lpeg = require "lpeg"
local P, R, S, V, Cc, Cp = lpeg.P, lpeg.R, lpeg.S, lpeg.V, lpeg.Cc, lpeg.Cp

-- Enough for about 200 levels of nesting, which the core may then recurse over.
lpeg.setmaxstack(1000)

---@param kind string
---@param text any the pattern of the token's text
local function token(kind, text)
  return Cc(kind:byte()) * Cp() * text * Cp()
end

---A token that has no text, and whose place does not matter.
---@param kind string
local function mark(kind)
  return Cc(-kind:byte())
end

---Ends the parse with a message about the next character.
---@param message string
local function fail(message)
  return P(function(_, position)
    error(position .. ":" .. message, 0)
  end)
end

local space = S " \t\r\n" ^ 0
local gap = S " \t\r\n," ^ 0
local digit = R "09"
local letter = R("az", "AZ", "\128\255") + "_"
local letters = (letter + digit) ^ 1
local name = letters * ((P "." + "::") * letters) ^ 0
local word = token("w", letter * (letter + digit) ^ 0 * ((P "." + "::") * letters) ^ 0)

local integer = "0" * S "xX" * (digit + R("af", "AF")) ^ 1 + "0" * S "bB" * S "01" ^ 1 + digit ^ 1
local exponent = S "eE" * S "+-" ^ -1 * digit ^ 1
local float = digit ^ 1 * ("." * -P "." * digit ^ 0 * exponent ^ -1 + exponent)

---@param sign any
local function number(sign)
  return (token(".", sign * float) + token("0", sign * integer))
    * (-letter + fail "this is not a number")
end

---@param kind string
local function quoted(kind)
  local function between(quote)
    local text = token(kind, ("\\" * P(1) + (1 - P(quote))) ^ 0)
    return quote * text * (quote + fail "this string is not closed")
  end
  return between '"' + between "'"
end

---@param kind string the token that opens the brackets
---@param opening string
---@param item any
---@param closing string
local function bracketed(kind, opening, item, closing)
  local close = closing * mark ")" + fail(("expected '%s'"):format(closing))
  return #P(opening) * token(kind, P(true)) * opening * gap * (item * gap) ^ 0 * close
end

local rules = {
  patterns = gap * (V "term" * gap) ^ 0,
  -- The commonest terms come first, and in line, as every step of LPeg's machine shows at start-up.
  term = ("$" * token("$", name) + bracketed("(", "(", #(1 - P ")") * V "term", ")") + V "atom")
    * (#S ":." * V "suffix") ^ 0,
  suffix = ":$" * (token(":", name) + fail "expected a name")
    + ":" * (token("#", digit ^ 1) + fail "expected a $name or the number of a result")
    + "..." * mark "r",
  atom = "$" * (token("$", name) + fail "expected a name")
    + word * bracketed("<", "<", V "attribute", ">") ^ -1
    + number(P "-" ^ -1)
    + "@" * (quoted "@" + token("@", name) + fail "expected a symbol")
    + "{" * space * V "condition" * ("}" + fail "expected an operator or '}'") * mark "{"
    + quoted '"',
  attribute = word * space * "=" * space * (V "value" + fail "expected a value") * mark "="
    + V "value",
  value = bracketed("[", "[", V "value", "]") + V "atom",
}

-- Conditions have Lua's operators and precedence, loosest first. Those that do not yield integers
-- are parsed too, so that the compiler can say what to write in their place.

---@param text string
local function keyword(text)
  return text * -(letter + digit)
end

local levels = {
  keyword "or",
  keyword "and",
  P "<=" + ">=" + "~=" + "==" + "<" * -P "<" + ">" * -P ">",
  P "|" * -P "|",
  "~" * -P "=",
  P "&" * -P "&",
  P "<<" + ">>",
  P "..",
  S "+-",
  P "//" + S "*/%",
}

local function level(index)
  return index > #levels and "unary" or index == 1 and "condition" or "level" .. index
end

for index, operator in ipairs(levels) do
  local operand = V(level(index + 1))
  rules[level(index)] = operand * (token("o", operator) * space * operand * mark "b") ^ 0
end

local arguments = mark "c" * "(" * space
  * (-P ")" * V "condition" * ("," * space * V "condition") ^ 0) ^ -1
  * (")" + fail "expected ',' or ')'") * mark ")"
local foreign = #P "&&" * fail "write 'and' for '&&'"
  + #P "||" * fail "write 'or' for '||'"
  + #P "!=" * fail "write '~=' for '!='"
  + #("=" * -P "=") * fail "write '==' to compare"

rules.unary = token("o", keyword "not" + S "-~#") * space * V "unary" * mark "u"
  + V "indexed" * (token("o", P "^") * space * V "unary" * mark "b") ^ -1
rules.indexed = V "primary" * space
  * ("[" * space * V "condition" * ("]" + fail "expected ']'") * mark "i" * space) ^ 0
  * (#S "&|!=" * foreign) ^ -1
rules.primary = token("w", letter * (letter + digit) ^ 0 * ("." * letters) ^ 0)
    * space * (#P "(" * arguments) ^ -1
  + number(P(true))
  + quoted '"'
  + "(" * space * V "condition" * (")" + fail "expected an operator or ')'")
  + #P "$" * fail "a condition names a binding without its '$'"
  + #P "!" * fail "write 'not' for '!'"
  + fail "expected a value"

-- LPeg compiles a grammar when it is first used, so both start from the one table.
local as_condition = lpeg.Cmt(lpeg.Carg(1), function(_, _, is_condition)
  return is_condition
end)
rules[1] = as_condition * space * V "condition" * (-1 + fail "expected an operator")
  + V "patterns" * (-1 + #P ")" * fail "nothing is open for this to close"
    + fail "expected a pattern")
local grammar = P(rules)

---Returns the tokens, or raises "POSITION:message".
---@param text string
---@param is_condition boolean
---@return integer ...
return function(text, is_condition)
  return lpeg.match(grammar, text, 1, is_condition)
end
