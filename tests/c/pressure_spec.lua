-- Random functions with tangled control flow and more live values than there are registers, which
-- Csmith's programs rarely have. SEED chooses others.
local shell = require "tests.support.shell"

local FUNCTIONS = 16

local function pick(list)
  return list[math.random(#list)]
end

-- In a template, W is a word, L a long and F a real; N is a small number, K a large
-- one, A an array, C a condition, and B a block.
local STATEMENTS = {
  "W = W + (W ^ K);", "W = W * W - W;", "W ^= W >> N;", "W = W << (W & 31) | N;", "W = K;",
  "W = W;", "W = C ? W : W + N;", "W += C;", "W = (int8_t)W + (uint16_t)W;", "W = W / (W | 1);",
  "W = (int32_t)W % (N + 2);", "W += L >> 32;", "W = words[W & 63];", "words[N] = W;",
  "bytes[W & 63] = W;", "W -= bytes[N];", "W = *next++; next -= next > words + 60 ? 60 : 0;",
  "local[W & 7] = W;", "W += local[N & 7];", "W = word(W, N, W);", "if (C) W = word(W, W, K);",
  "L += L ^ W;", "L = L * W + K;", "L ^= L >> (W & 63);", "L = C ? L : -L;", "L = L - L;",
  "L += (int64_t)(int32_t)W * (int32_t)W;", "L = many(W, L, W, F, L, W, W);",
  "F = F * 0.5 + (uint8_t)W;", "F = (F - F) / 3;", "F = C ? F : N;", "W += (int32_t)F;", "F = F;",
  "F = real(F, F);", "if (C) { W++; words[N] = K; } else W -= W;",
  "for (int i = W & 3; i >= 0; i--) { W += words[i + N]; W ^= W; }",
  "for (int i = 0, n = W & 15; i < n; i++) { A[i + N] += A[3 * i] + i; W += A[n - i]; }",
  "for (uint32_t i = W & 31; i--;) { W = W * 3 + A[i]; if (C) continue; A[2 * i + 1] = W; }",
  "{ int i = W & 7; do A[i] ^= W; while (A[i += 2] & 3 && i < 40); W += i; }",
  "for (uint8_t i = W | 240; i != 4; i++) W += A[i & 63] * i;",
  "for (int y = W & 3; y < 5; y++) for (int x = y; x <= (N & 7); x++) A[8 * y + x] -= A[8 * x + y];",
  "{ int8_t *p = bytes + N; for (int n = W & 15; n-- && *p != (int8_t)W; p++) p[1] += *p; W += p - bytes; }",
  "{ int16_t *p = halves + 63; for (W &= 7; p > halves + N + 4; p -= 3) { W += *p; *--p = W; } }",
  "for (uint32_t i = W, n = W & 7; n; n--, i += K) { W ^= i * 12; if (i > K) break; W += A[n]; }",
}
local CONDITIONS = {
  "W < W", "(int32_t)W < 0", "W & 1 << N", "(W & 3) == 1", "L > L", "(int64_t)L < K", "F < F",
  "!(F >= N)", "(W & 1) && W > W", "W < K || (L & 4)",
}
local EXITS = {
  "", "", "if (C) goto B;", "if (C) goto B;", "if (C) goto B; else goto B;",
  "switch (W & 7) { case 0: goto B; case 1: case 5: goto B; case 2: goto B; case 4: goto B; }",
}

local function random_function(name)
  local counts = { W = math.random(3, 18), L = math.random(4), F = math.random(10) }
  local block_count, block = math.random(2, 24), 0
  local tangle = pick { 0, 0.1, 0.3 }
  local makers = {
    A = function() return pick { "words", "words", "bytes", "halves", "longs" } end,
    N = function() return math.random(0, 30) end,
    K = function() return pick { 1, 255, 4096, 65537, math.random(0, 0xffffffff) } .. "u" end,
  }
  local function fill(template)
    return (template:gsub("%f[%w_]%u%f[^%w_]", function(letter) return makers[letter]() end))
  end
  function makers.C() return "(" .. fill(pick(CONDITIONS)) .. ")" end
  function makers.B()
    if math.random() >= tangle then
      return "b" .. math.random(block + 1, math.min(block + 4, block_count + 1))
    end
    return "again" .. math.random(math.max(block - 5, 1), block)
  end

  local lines, results = { ("APART uint64_t %s(uint32_t seed) {"):format(name) }, {}
  table.insert(lines, "uint32_t fuel = 40, local[8] = {seed}, *next = words; uint64_t total = 0;")
  for _, kind in ipairs { { "W", "uint32_t" }, { "L", "uint64_t" }, { "F", "double" } } do
    local letter, type = table.unpack(kind)
    makers[letter] = function() return letter .. math.random(counts[letter]) end
    for i = 1, counts[letter] do
      local start = letter == "F" and "(int16_t)(seed * %d)" or "seed * %d + words[" .. i .. "]"
      local own_type = letter == "F" and pick { "float", "double" } or type
      table.insert(lines, ("%s %s%d = " .. start .. ";"):format(own_type, letter, i, 7 * i))
      table.insert(results, ("total = digest(total, (int64_t)%s%d);"):format(letter, i))
    end
  end
  while block < block_count do
    block = block + 1
    table.insert(lines, ("if (0) { again%d: if (!--fuel) goto done; } b%d:;"):format(block, block))
    for _ = 1, math.random(0, 6) do
      table.insert(lines, fill(pick(STATEMENTS)))
    end
    table.insert(lines, fill(pick(EXITS)))
  end
  table.insert(lines, ("b%d: done:"):format(block_count + 1))
  return table.concat(lines, "\n") .. table.concat(results, "\n") .. "return total;\n}"
end

local PRELUDE = [[
#include "show.h"
uint32_t words[64];
int8_t bytes[64];
int16_t halves[64];
uint64_t longs[64];
APART uint32_t word(uint32_t a, uint32_t b, uint32_t c) { return a * 3 + (b ^ c); }
APART float real(double a, float b) { return a / 4 - b / 2; }
APART uint64_t many(uint32_t a, uint64_t b, uint32_t c, double d, uint64_t e, uint32_t f, int g) {
  return digest(digest(a + (int)d, b), digest(c, e) + f * 5 + g);
}
]]

describe("code under register pressure", function()
  local seed = tonumber(os.getenv("SEED")) or 1

  for index, options in ipairs { { "-O1", "-fpic" }, { "-O2", "-fno-pic" } } do
    it("computes what llc's does, at " .. options[1], function()
      math.randomseed(seed, index)
      local parts, calls = { PRELUDE }, {}
      for i = 1, FUNCTIONS do
        parts[i + 1] = random_function("f" .. i)
        calls[i] = ("memset(words, 77, sizeof words); EACH(i, samples) SHOW(f%d(samples[i]));"):format(i)
      end
      table.insert(parts, "int main(void) {\n" .. table.concat(calls, "\n") .. "\n}")
      local source = shell.write(shell.tempdir() .. "/pressure.c", table.concat(parts, "\n"))
      shell.check { shell.root .. "/scripts/differential", source,
        "-I" .. shell.root .. "/tests/constructs", table.unpack(options) }
    end)
  end
end)
