-- The main job on real code: stb_image's decoders go from IR through a .dag file to ARM, and decode
-- to the pixels that a native build does.
local shell = require "tests.support.shell"

local DECODERS = [[
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_LINEAR
#define STBI_NO_HDR
#define STBI_NO_THREAD_LOCALS
#include <stb/stb_image.h>
]]
local ARM = "--target=arm-linux-gnueabihf"
local IMAGES = { "rough.jpg", "fine.jpg", "0.png", "1.png", "2.png", "3.png", "4.png", "cut.png" }

it("decodes PNG and JPEG under qemu-arm as natively", function()
  local folder, here = shell.tempdir(), shell.root .. "/tests/arm/"
  local function run(argv) return shell.check(argv, { cwd = folder }) end
  shell.write(folder .. "/stb.c", DECODERS)
  run { "clang-19", here .. "paint.c", "-o", "paint" }
  run { "./paint" }
  shell.write(folder .. "/cut.png", shell.read(folder .. "/4.png"):sub(1, 300))
  run { "clang-19", "stb.c", here .. "decode.c", "-o", "native" }
  local expected = run { "./native", table.unpack(IMAGES) }
  assert.equal(7 * 5, select(2, expected:gsub("83x59", "")))

  run { "clang-19", ARM, "-O2", "-S", "-emit-llvm", "stb.c" }
  run { "rewrite", "--stop-after", "read", "stb.ll", "-o", "stb.dag" }
  run { "rewrite", "--rules", shell.root .. "/rules/arm.lua", "stb.dag", "-o", "stb.s" }
  assert.equal(shell.read(folder .. "/stb.s"), run { "rewrite", "--rules", "arm", "stb.ll" })
  run { "clang-19", ARM, "-static", "-fuse-ld=lld", "stb.s", here .. "decode.c", "-o", "arm" }
  assert.equal(expected, run { "qemu-arm", "./arm", table.unpack(IMAGES) })
end)
