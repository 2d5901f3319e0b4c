-- Random C with many live values and wild control flow, irreducible loops included.
local VARIABLES, LABELS, FUNCTIONS = 18, 10, 6

local function pick(list) return list[math.random(#list)] end
local function variable() return "v" .. math.random(VARIABLES) end
local function jump() return ("if (fuel-- > 0) goto l%d;"):format(math.random(LABELS)) end

local statements = {
  "V = V + V * N;", "V ^= V >> 3;", "V = V < V ? V : V - N;", "V = mix(V, V, N, V, V, V);",
  "cells[V % 8] = V;", "V += cells[V % 8];", "{ word t = v1; v1 = v2; v2 = v3; v3 = t; }",
  "if (V & N) J", "if (V > V) V += N; else V = V;", "if (V == N) return V;",
  "for (word i = 0, n = V % 5; i != n; i++) V += cells[i] ^ V, cells[i + 1] = V;",
  "for (word i = 0; i < (V & 3); i++) for (word k = i; k < 3; k++) V += mix(V, i, k, 0, 1, V);",
  "switch (V % 6) { case 0: J case 1: V++; break; case 2: J case 3: V = N; break; case 4: J }",
}

local function statement()
  local fill = { V = variable, J = jump, N = function() return pick { 1, 6, 255, 70000 } end }
  return (pick(statements):gsub("%u", function(letter) return fill[letter]() end))
end

---Returns the text of a program that prints a line for each of its functions.
return function(seed)
  math.randomseed(seed)
  local lines = { [[
int printf(const char *, ...);
typedef unsigned long word;
word cells[8];
__attribute__((noinline)) word mix(word a, word b, word c, word d, word e, word f) {
  return cells[a % 8] += b ^ (c + d) ^ (e - f);
}]] }
  local function add(format, ...) lines[#lines + 1] = format:format(...) end
  for number = 1, FUNCTIONS do
    add("__attribute__((noinline)) word f%d(word seed, int fuel) {", number)
    for i = 1, VARIABLES do add("word v%d = seed * %d + cells[%d];", i, 2 * i + 1, i % 8) end
    for label = 1, LABELS do
      add("l%d:", label)
      for _ = 1, math.random(4) do add("%s", statement()) end
    end
    add("%s return 0", jump())
    for i = 1, math.random(VARIABLES) do add("+ v%d * %d", i, i) end
    add("; }")
  end
  add("int main(void) { for (volatile word seed = 1; seed < 5; seed++) {")
  for number = 1, FUNCTIONS do add('printf("%%lx\\n", f%d(seed * 7654321, 25));', number) end
  add("} return 0; }")
  return table.concat(lines, "\n")
end
