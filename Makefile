# make          builds the program, the Lua module, the libraries and, given LLVM, the IR reader
# make demo     installs missing Debian packages, builds, and compiles examples/input.dag
# make test     installs missing Debian packages, and runs the tests, plain and under sanitizers
# make check    runs the tests on the plain build alone; here and above, T=PATH chooses some
# make lint     runs the formatter's check and the linters
# make verify   proves the shipped rules
# make bench    times the engine beside its peers; BENCH='startup --runs 3' chooses parts and options
# make install  installs under PREFIX, staged in DESTDIR; there are also uninstall and dist

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
lua_config = $(shell pkg-config $1 lua5.4 2>/dev/null || true)
LUA_CFLAGS ?= $(call lua_config,--cflags)
LUA_LIBS ?= $(call lua_config,--libs)
LPEG_LIBS ?= -l:liblua5.4-lpeg.so.2
LLVM_CONFIG ?= $(shell command -v llvm-config-19 || command -v llvm-config)
# Each is looked up once.
LUA_CFLAGS := $(LUA_CFLAGS)
LLVM_CONFIG := $(LLVM_CONFIG)

VERSION = $(shell sed -n 's/^.define RW_VERSION "\(.*\)"/\1/p' core/include/rewrite.h)
NEEDS := build
SONAME := librewrite.so.0
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
LLVM_CFLAGS := $(if $(LLVM_CONFIG),-isystem $(shell $(LLVM_CONFIG) --includedir))
SOURCE_FLAGS := -std=c11 -D_GNU_SOURCE -Icore -Icore/include $(LUA_CFLAGS) $(LLVM_CFLAGS) $(WARNINGS)
CODE_FLAGS := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

objects_of = $(patsubst %.c,$(BUILD)/%.o,$(sort $(wildcard $1)))
ALL_OBJECTS := $(call objects_of,core/*/*.c)
MAIN := $(BUILD)/core/bind/main.o
READER := $(call objects_of,core/llvm/*.c)
PROMPT := $(call objects_of,core/prompt/*.c)
BINDING := $(filter-out $(MAIN),$(call objects_of,core/bind/*.c))
CORE := $(filter-out $(MAIN) $(READER) $(PROMPT) $(BINDING),$(ALL_OBJECTS))
UNIT_TESTS := $(basename $(call objects_of,tests/unit/*.c))

MODULE := $(BUILD)/rewrite-lua/rewrite/core.so
PROMPT_PLUGIN := $(BUILD)/rewrite-prompt.so
LLVM_PLUGIN := $(if $(LLVM_CONFIG),$(BUILD)/rewrite-llvm.so)
ARCHIVES := $(BUILD)/librewrite.a $(BUILD)/librewrite-core.a
LIBRARIES := $(BUILD)/librewrite.so $(ARCHIVES)

# Building

LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections -o $@ $^
# Links a shared object in which only the symbols matching $1 are visible.
link_shared = echo '{ global: $1; local: *; };' | $(LINK) -shared -Wl,--version-script=/dev/stdin

.PHONY: all objects clean
all: $(BUILD)/rewrite $(MODULE) $(LIBRARIES) $(PROMPT_PLUGIN) $(LLVM_PLUGIN)
objects: $(filter-out $(if $(LLVM_CONFIG),,$(READER)),$(ALL_OBJECTS))

# Lua is linked in, which starts and runs faster, and exported for the C modules that it loads.
$(BUILD)/rewrite: $(MAIN) $(BUILD)/precompiled.o $(BINDING) $(CORE)
	$(LINK) -Wl,-E $(LPEG_LIBS) -Wl,-Bstatic $(LUA_LIBS) -Wl,-Bdynamic -lm

SHIPPED_RULES := $(sort $(wildcard rules/*.lua rules/*/*.lua targets/*/*.lua))
STARTUP_MODULES := argparse rewrite $(addprefix rewrite.,cli cli.common cli.compile cli.parser \
  grammar meanings multiclass standard)

$(BUILD)/precompile: $(BUILD)/scripts/precompile.o
	$(LINK) $(LUA_LIBS)

$(BUILD)/precompiled.o: $(BUILD)/precompile scripts/precompile.lua $(SHIPPED_RULES) \
    $(wildcard lua/rewrite/*.lua lua/rewrite/cli/*.lua)
	$< 'lua/?.lua;lua/?/init.lua' $(STARTUP_MODULES) $(SHIPPED_RULES) >$(@:.o=.c)
	$(CC) $(SOURCE_FLAGS) $(CODE_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $(@:.o=.c) -o $@

# The interpreter that loads the module supplies Lua.
# Its host brings LPeg, so it leaves out the embedded interpreter, which refers to that.
$(MODULE): $(filter-out %/embed.o,$(BINDING)) $(CORE)
	@mkdir -p $(@D)
	$(call link_shared,luaopen_rewrite_core) -lm

$(BUILD)/$(SONAME): $(BINDING) $(CORE)
	$(call link_shared,rw_*) -Wl,-soname,$(SONAME) $(LPEG_LIBS) $(LUA_LIBS) -lm

$(BUILD)/librewrite.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

# The second is for exported rules, and needs no Lua.
$(BUILD)/librewrite.a: $(BINDING)
$(ARCHIVES): $(CORE)
	$(LD) -r -o $(@:.a=.o) $^
	$(OBJCOPY) --wildcard --keep-global-symbol='rw_*' $(@:.a=.o)
	$(AR) rcs $@ $(@:.a=.o)

# Only the REPL loads this, and with it libedit.
$(PROMPT_PLUGIN): $(PROMPT)
	$(call link_shared,luaopen_rewrite_prompt) -ledit

$(BUILD)/rewrite-llvm.so: $(READER) $(call objects_of,core/base/*.c core/dag/*.c)
	$(call link_shared,rw_llvm_*) $(shell $(LLVM_CONFIG) --link-shared --ldflags --libs) -lm

$(BUILD)/%.o: %.c | $(BUILD)/packages.ok
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CODE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/core/picture/html.o: $(wildcard core/picture/*.css core/picture/*.js)

$(BUILD)/packages.ok:
	@CC='$(CC)' LUA_CFLAGS='$(LUA_CFLAGS)' LPEG_LIBS='$(LPEG_LIBS)' scripts/packages check $(NEEDS)
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf $(BUILD)

# Trying and testing. A second make does the building, so that it sees what was just installed.

BUILD_QUIETLY = echo Building... >&2 && $(MAKE) $(PARALLEL) --silent

.PHONY: demo test check testable sanitized bench verify
demo:
	@scripts/packages install build
	+@$(BUILD_QUIETLY) all
	$(BUILD)/rewrite --rules rules/arm.lua examples/input.dag

test:
	@scripts/packages install build test
	+@$(BUILD_QUIETLY) testable sanitized
	@scripts/run-tests --build $(BUILD) --sanitized $(BUILD)/sanitized $T

check:
	+@$(BUILD_QUIETLY) testable
	@scripts/run-tests --build $(BUILD) $T

testable: all $(UNIT_TESTS)

# Shared objects stay loaded, so that the leak report at exit can name their functions.
sanitized:
	@$(MAKE) --no-print-directory testable BUILD=$(BUILD)/sanitized \
	  CFLAGS='-O1 -g $(SANITIZERS)' LDFLAGS=-Wl,-z,nodelete

$(UNIT_TESTS): %: %.o $(BINDING) $(CORE)
	$(LINK) $(LPEG_LIBS) $(LUA_LIBS) -lm -pthread

# See scripts/fuzz.
$(basename $(call objects_of,tests/fuzz/*.c)): %: %.o $(BINDING) $(CORE)
	$(LINK) -fsanitize=fuzzer $(LPEG_LIBS) $(LUA_LIBS) -lm

# Lists the rules that are not proved, and fails if one is refuted.
verify:
	+@$(BUILD_QUIETLY) all
	@scripts/verify-rules $(BUILD)/rewrite

bench:
	@scripts/packages check build bench
	+@$(BUILD_QUIETLY) all
	@scripts/bench/run.py --build $(BUILD) $(BENCH)

# Installing. The products find each other by relative paths, so only rewrite.pc holds PREFIX.

DEST = $(DESTDIR)$(PREFIX)
DIST_FILES := Makefile LICENSE README.md $(wildcard *.rockspec) .ci .clang-format .clang-tidy \
  .gitignore .luacheckrc .luarc.json core docs examples lua rules scripts targets tests
MANUAL := $(DEST)/share/man/man1/rewrite.1
COMPLETION := $(DEST)/share/bash-completion/completions/rewrite
RULE_SETS := $(sort $(wildcard rules/*.lua))
DESCRIPTIONS := $(BUILD)/rewrite.man $(BUILD)/rewrite.bash

# Installs the Lua files in the folders $1 under the folder $2.
install_lua = for file in $$(find $1 -name '*.lua'); do \
  install -Dm644 $$file "$2/$${file\#lua/}" || exit; done

.PHONY: install uninstall module install-rock dist
install: all $(DESCRIPTIONS)
	install -Dm755 $(BUILD)/rewrite -t "$(DEST)/bin"
	install -Dm644 core/include/*.h -t "$(DEST)/include"
	install -Dm644 $(BUILD)/$(SONAME) $(ARCHIVES) -t "$(DEST)/lib"
	ln -sf $(SONAME) "$(DEST)/lib/librewrite.so"
	install -Dm644 $(MODULE) -t "$(DEST)/lib/lua/5.4/rewrite"
	install -Dm644 $(PROMPT_PLUGIN) $(LLVM_PLUGIN) -t "$(DEST)/lib/rewrite"
	$(call install_lua,lua,$(DEST)/share/lua/5.4)
	$(call install_lua,rules targets,$(DEST)/share/rewrite)
	install -Dm644 $(BUILD)/rewrite.man "$(MANUAL)"
	install -Dm644 $(BUILD)/rewrite.bash "$(COMPLETION)"
	{ echo "prefix=$(PREFIX)" | sed 's/ /\\ /g'; \
	  sed 's|@VERSION@|$(VERSION)|; s|@LIBS@|$(LPEG_LIBS) $(LUA_LIBS)|' scripts/rewrite.pc.in; } | \
	  install -Dm644 /dev/stdin "$(DEST)/lib/pkgconfig/rewrite.pc"
	@case "$$(id -u):$(DEST)" in 0:/usr | 0:/usr/local) ldconfig ;; esac

uninstall:
	rm -f "$(DEST)/bin/rewrite" "$(DEST)/lib/pkgconfig/rewrite.pc" \
	  $(foreach name,rewrite.h rewrite_export.h,"$(DEST)/include/$(name)") \
	  $(foreach name,$(SONAME) librewrite.so $(notdir $(ARCHIVES)),"$(DEST)/lib/$(name)") \
	  "$(MANUAL)" "$(COMPLETION)"
	rm -rf $(foreach folder,lib lib/lua/5.4 share share/lua/5.4,"$(DEST)/$(folder)/rewrite")

$(DESCRIPTIONS): scripts/describe-cli.lua $(wildcard lua/rewrite/cli/*.lua) $(RULE_SETS) $(MODULE)
	@scripts/packages check install
	LUA_PATH_5_4='lua/?.lua;lua/?/init.lua;;' LUA_CPATH_5_4='$(BUILD)/rewrite-lua/?.so;;' \
	  lua5.4 $< $(subst .,,$(suffix $@)) $(basename $(notdir $(RULE_SETS))) >$@

# For the rockspec, which gives LUADIR and LIBDIR.
module: $(MODULE) $(LLVM_PLUGIN)
install-rock: module
	install -Dm644 $(MODULE) $(LLVM_PLUGIN) -t "$(LIBDIR)/rewrite"
	$(call install_lua,lua,$(LUADIR))
	$(call install_lua,rules targets,$(LUADIR)/rewrite)

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/rewrite-$(VERSION).tar.gz --transform 's|^|rewrite-$(VERSION)/|S' \
	  --sort=name --owner=0 --group=0 --exclude=__pycache__ $(wildcard $(DIST_FILES))

# Linting

C_FILES := $(shell find core examples scripts tests -name '*.[ch]' -o -name '*.cpp')
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/lint/%.ok,$(filter %.c,$(C_FILES)))
LINTERS := lint-format lint-tidy lint-lua lint-lua-types lint-scripts

.PHONY: lint $(LINTERS)
lint:
	@scripts/packages check build lint
	@$(MAKE) $(PARALLEL) --keep-going --output-sync $(LINTERS)

lint-format:
	@clang-format-19 --dry-run --Werror $(C_FILES)

lint-tidy: $(TIDY_STAMPS)

# These use clang's extensions.
$(BUILD)/lint/tests/constructs/%.ok: override CC = clang-19

$(BUILD)/lint/%.ok: %.c .clang-tidy
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) -Werror -fsyntax-only -MMD -MP -MT $@ -MF $(@:.ok=.d) $<
	@clang-tidy-19 --quiet $< -- $(SOURCE_FLAGS) -fno-caret-diagnostics
	@touch $@

lint-lua:
	luacheck --quiet --no-color .

lint-lua-types:
	lua-language-server --check=. --checklevel=Warning --logpath=$(BUILD)/lint/lua

lint-scripts:
	shellcheck $$(grep -rlE --exclude='*.test' --exclude='*.lua' '^#!.*\b(ba)?sh$$' .ci scripts tests)
	pyflakes3 examples scripts tests

.DELETE_ON_ERROR:
-include $(ALL_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(TIDY_STAMPS:.ok=.d)
