# make          builds the program, the Lua module, the libraries and, given LLVM, the IR reader
# make demo     installs missing Debian packages, builds, and compiles examples/input.dag
# make test     installs missing Debian packages, and runs the tests, plain and under sanitizers
# make check    runs the tests on the plain build alone; here and above, T=PATH chooses some
# make lint     runs the formatter's check and the linters
# make bench    times the engine beside its peers; BENCH='startup --runs 3' chooses parts and options

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
LUA_CFLAGS ?= $(shell pkg-config --silence-errors --cflags lua5.4)
LUA_LIBS ?= $(shell pkg-config --silence-errors --libs lua5.4)
LPEG_LIBS ?= -l:liblua5.4-lpeg.so.2
LLVM_CONFIG ?= $(shell command -v llvm-config-19 || command -v llvm-config)
# Each is looked up once.
LUA_CFLAGS := $(LUA_CFLAGS)
LLVM_CONFIG := $(LLVM_CONFIG)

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
BINDING := $(filter-out $(MAIN),$(call objects_of,core/bind/*.c))
CORE := $(filter-out $(MAIN) $(READER) $(BINDING),$(ALL_OBJECTS))
UNIT_TESTS := $(basename $(call objects_of,tests/unit/*.c))

MODULE := $(BUILD)/rewrite-lua/rewrite/core.so
LLVM_PLUGIN := $(if $(LLVM_CONFIG),$(BUILD)/rewrite-llvm.so)
LIBRARIES := $(BUILD)/librewrite.so $(BUILD)/librewrite.a

# Building

LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections -o $@ $^
# Links a shared object in which only the symbols matching $1 are visible.
link_shared = echo '{ global: $1; local: *; };' | $(LINK) -shared -Wl,--version-script=/dev/stdin

.PHONY: all objects clean
all: $(BUILD)/rewrite $(MODULE) $(LIBRARIES) $(LLVM_PLUGIN)
objects: $(filter-out $(if $(LLVM_CONFIG),,$(READER)),$(ALL_OBJECTS))

# Lua is linked in, which starts and runs faster, and exported for the C modules that it loads.
$(BUILD)/rewrite: $(MAIN) $(BINDING) $(CORE)
	$(LINK) -Wl,-E $(LPEG_LIBS) -Wl,-Bstatic $(LUA_LIBS) -Wl,-Bdynamic -lm

# The interpreter that loads the module supplies Lua.
$(MODULE): $(BINDING) $(CORE)
	@mkdir -p $(@D)
	$(call link_shared,luaopen_rewrite_core) -lm

$(BUILD)/$(SONAME): $(BINDING) $(CORE)
	$(call link_shared,rw_*) -Wl,-soname,$(SONAME) $(LPEG_LIBS) $(LUA_LIBS) -lm

$(BUILD)/librewrite.so: $(BUILD)/$(SONAME)
	ln -sf $(SONAME) $@

$(BUILD)/librewrite.a: $(BINDING) $(CORE)
	$(LD) -r -o $(@:.a=.o) $^
	$(OBJCOPY) --wildcard --keep-global-symbol='rw_*' $(@:.a=.o)
	$(AR) rcs $@ $(@:.a=.o)

$(BUILD)/rewrite-llvm.so: $(READER) $(call objects_of,core/base/*.c core/dag/*.c)
	$(call link_shared,rw_llvm_*) $(shell $(LLVM_CONFIG) --link-shared --ldflags --libs) -lm

$(BUILD)/%.o: %.c | $(BUILD)/packages.ok
	@mkdir -p $(@D)
	$(CC) $(SOURCE_FLAGS) $(CODE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/packages.ok:
	@CC='$(CC)' LUA_CFLAGS='$(LUA_CFLAGS)' LPEG_LIBS='$(LPEG_LIBS)' scripts/packages check build
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf $(BUILD)

# Trying and testing. A second make does the building, so that it sees what was just installed.

.PHONY: demo test check testable sanitized bench
demo:
	@scripts/packages install build
	@$(MAKE) $(PARALLEL) $(BUILD)/rewrite
	$(BUILD)/rewrite --rules rules/arm.lua examples/input.dag

test:
	@scripts/packages install build test
	@$(MAKE) $(PARALLEL) testable sanitized
	@scripts/run-tests --build $(BUILD) --sanitized $(BUILD)/sanitized $T

check:
	@$(MAKE) $(PARALLEL) testable
	@scripts/run-tests --build $(BUILD) $T

testable: all $(UNIT_TESTS)

# Shared objects stay loaded, so that the leak report at exit can name their functions.
sanitized:
	@$(MAKE) --no-print-directory testable BUILD=$(BUILD)/sanitized \
	  CFLAGS='-O1 -g $(SANITIZERS)' LDFLAGS=-Wl,-z,nodelete

$(UNIT_TESTS): %: %.o $(BINDING) $(CORE)
	$(LINK) $(LPEG_LIBS) $(LUA_LIBS) -lm -pthread

bench:
	@scripts/packages check build bench
	@$(MAKE) $(PARALLEL) all
	@scripts/bench/run.py --build $(BUILD) $(BENCH)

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
	shellcheck $$(grep -rlE '^#!.*\b(ba)?sh$$' .ci scripts tests)
	pyflakes3 examples scripts tests

.DELETE_ON_ERROR:
-include $(ALL_OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(TIDY_STAMPS:.ok=.d)
