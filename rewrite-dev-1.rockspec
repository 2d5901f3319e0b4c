-- Builds the Lua module and the shipped rules from this folder: luarocks --lua-version 5.4 make
rockspec_format = "3.0"
package = "rewrite"
version = "dev-1"
source = { url = "file://." }
description = {
  summary = "A Lua-scriptable pattern rewriting engine for compiler DAGs",
  license = "MIT",
}
dependencies = { "lua ~> 5.4", "lpeg", "argparse", "dkjson" }
build = {
  type = "make",
  build_target = "module",
  install_target = "install-rock",
  build_variables = { CFLAGS = "$(CFLAGS)" },
  variables = {
    NEEDS = "compile",
    LUA_CFLAGS = "-I$(LUA_INCDIR)",
    LUADIR = "$(LUADIR)",
    LIBDIR = "$(LIBDIR)",
  },
}
