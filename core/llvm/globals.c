/* Global values: their names, linkage and definitions. All are declared before any is defined. */
#include <llvm-c/Comdat.h>

#include "llvm/translate.h"

typedef struct GlobalPair {
  LLVMValueRef source;
  Global *global;
} GlobalPair;

typedef VEC(GlobalPair) GlobalPairs;

static bool is_definition(LLVMValueRef source) {
  return !LLVMIsDeclaration(source) && LLVMGetLinkage(source) != LLVMAvailableExternallyLinkage;
}

static Linkage linkage_of(LLVMValueRef source) {
  switch (LLVMGetLinkage(source)) {
  case LLVMExternalLinkage:
    return !LLVMIsAGlobalAlias(source) && LLVMGetComdat(source) ? LINKAGE_WEAK : LINKAGE_EXTERNAL;
  case LLVMAvailableExternallyLinkage: return LINKAGE_EXTERNAL;
  case LLVMInternalLinkage: return LINKAGE_INTERNAL;
  case LLVMPrivateLinkage: return LINKAGE_PRIVATE;
  case LLVMCommonLinkage: return LINKAGE_COMMON;
  default: return LINKAGE_WEAK;
  }
}

/* LLVM-C cannot read `dso_local`, so this works out where it is certain. */
static bool is_local(const Reader *reader, LLVMValueRef source, const Global *global) {
  if (global->linkage == LINKAGE_INTERNAL || global->linkage == LINKAGE_PRIVATE) return true;
  if (LLVMGetLinkage(source) == LLVMExternalWeakLinkage) return false;
  if (global->visibility != VISIBILITY_DEFAULT) return true;
  if (is_definition(source)) return !reader->is_shared_library;
  return !reader->module->position_independent && !global->thread_model;
}

/* The model that was asked for, or a faster one that is sure to work. */
static ThreadModel best_thread_model(const Reader *reader, const Global *global) {
  ThreadModel model = global->is_local ? THREAD_LOCAL_EXEC : THREAD_INITIAL_EXEC;
  if (reader->is_shared_library)
    model = global->is_local ? THREAD_LOCAL_DYNAMIC : THREAD_GENERAL_DYNAMIC;
  return MAX(model, global->thread_model);
}

static Global *declare_unique(Reader *reader, const char *stem) {
  for (;;) {
    const char *name = format_string(reader->pool, "%s.%u", stem, reader->made_names++);
    Symbol symbol = intern(reader->engine, name);
    if (!module_find(reader->module, symbol) && !LLVMGetNamedGlobal(reader->source, name) &&
        !LLVMGetNamedFunction(reader->source, name) &&
        !LLVMGetNamedGlobalAlias(reader->source, name, strlen(name)))
      return module_declare(reader->module, symbol);
  }
}

static void describe(Reader *reader, LLVMValueRef source, Global *global) {
  static const ThreadModel thread_models[] = {
      [LLVMGeneralDynamicTLSModel] = THREAD_GENERAL_DYNAMIC,
      [LLVMLocalDynamicTLSModel] = THREAD_LOCAL_DYNAMIC,
      [LLVMInitialExecTLSModel] = THREAD_INITIAL_EXEC,
      [LLVMLocalExecTLSModel] = THREAD_LOCAL_EXEC,
  };
  static const Visibility visibilities[] = {
      [LLVMHiddenVisibility] = VISIBILITY_HIDDEN, [LLVMProtectedVisibility] = VISIBILITY_PROTECTED};
  global->linkage = linkage_of(source);
  global->visibility = visibilities[LLVMGetVisibility(source)];
  LLVMValueRef object = source;
  while (LLVMIsAGlobalAlias(object)) object = LLVMAliasGetAliasee(object);
  if (LLVMIsAGlobalVariable(object))
    global->thread_model = thread_models[LLVMGetThreadLocalMode(object)];
  global->is_local = is_local(reader, source, global);
  if (global->thread_model) global->thread_model = best_thread_model(reader, global);
  if (!is_definition(source) || LLVMIsAGlobalAlias(source)) return;
  const char *section = LLVMGetSection(source);
  global->section = section ? intern(reader->engine, section) : 0;
  global->align = LLVMGetAlignment(source);
}

/* Intrinsics, and lists such as llvm.used, are not symbols. */
static void declare(Reader *reader, LLVMValueRef source, GlobalPairs *definitions) {
  size_t length;
  const char *name = LLVMGetValueName2(source, &length);
  const char *section = LLVMIsAGlobalVariable(source) ? LLVMGetSection(source) : NULL;
  if (!strncmp(name, "llvm.", strlen("llvm.")) || (section && !strcmp(section, "llvm.metadata")))
    return;
  reader->subject = source;
  name += *name == '\1'; /* this asks for the name to be used as it is */
  Symbol symbol = intern(reader->engine, name);
  bool is_known = module_find(reader->module, symbol);
  Global *global =
      symbol ? module_declare(reader->module, symbol) : declare_unique(reader, "unnamed");
  map_entry(reader->pool, &reader->globals, key_of(source))->pointer = global;
  if (!is_known || is_definition(source)) describe(reader, source, global);
  if (is_definition(source)) vec_push(reader->pool, definitions, (GlobalPair){source, global});
}

Global *block_label(Reader *reader, LLVMBasicBlockRef block) {
  Global *label = map_get(&reader->globals, key_of(block)).pointer;
  if (label) return label;
  label = declare_unique(reader, "label");
  label->linkage = LINKAGE_PRIVATE;
  label->is_local = true;
  return map_entry(reader->pool, &reader->globals, key_of(block))->pointer = label;
}

const Global *global_of(Reader *reader, LLVMValueRef value) {
  const Global *global = map_get(&reader->globals, key_of(value)).pointer;
  if (global) return global;
  if (!LLVMIsABlockAddress(value)) refuse_value(reader, "the constant", value);
  return block_label(reader, LLVMGetBlockAddressBasicBlock(value));
}

static void read_variable(Reader *reader, LLVMValueRef source, Global *global) {
  global->kind = GLOBAL_DATA;
  global->is_constant = LLVMIsGlobalConstant(source);
  global->size = LLVMABISizeOfType(reader->layout, LLVMGlobalGetValueType(source));
  if (!global->align) global->align = LLVMPreferredAlignmentOfGlobal(reader->layout, source);
  read_initializer(reader, global, LLVMGetInitializer(source));
}

static void read_alias(Reader *reader, LLVMValueRef source, Global *global) {
  Address address = read_address(reader, LLVMAliasGetAliasee(source));
  if (!address.symbol || address.minus) refuse(reader, "an alias of anything but an address");
  global->kind = GLOBAL_ALIAS;
  global->aliasee = address.symbol;
  global->alias_offset = (int64_t)address.addend;
}

static void read_initializers(Reader *reader, const char *list_name, bool at_exit) {
  LLVMValueRef list = reader->subject = LLVMGetNamedGlobal(reader->source, list_name);
  if (!list || LLVMIsDeclaration(list)) return;
  for (unsigned i = 0; i < element_count(LLVMGlobalGetValueType(list)); i++) {
    LLVMValueRef entry = LLVMGetAggregateElement(LLVMGetInitializer(list), i);
    Initializer initializer = {
        .priority = (uint32_t)read_address(reader, LLVMGetAggregateElement(entry, 0)).addend,
        .function = read_address(reader, LLVMGetAggregateElement(entry, 1)).symbol,
        .at_exit = at_exit};
    if (initializer.function)
      vec_push(reader->module->pool, &reader->module->initializers, initializer);
  }
}

void read_globals(Reader *reader) {
  LLVMModuleRef module = reader->source;
  reader->subject = LLVMGetFirstGlobalIFunc(module);
  if (reader->subject) refuse(reader, "an ifunc");
  GlobalPairs definitions = {0};
  for (LLVMValueRef each = LLVMGetFirstGlobal(module); each; each = LLVMGetNextGlobal(each))
    declare(reader, each, &definitions);
  for (LLVMValueRef each = LLVMGetFirstGlobalAlias(module); each;
       each = LLVMGetNextGlobalAlias(each))
    declare(reader, each, &definitions);
  for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each))
    declare(reader, each, &definitions);
  read_initializers(reader, "llvm.global_ctors", false);
  read_initializers(reader, "llvm.global_dtors", true);

  vec_each(pair, &definitions) {
    reader->subject = pair->source;
    if (pair->global->kind != GLOBAL_DECLARATION) refuse(reader, "defining a symbol twice");
    if (LLVMIsAFunction(pair->source))
      read_function(reader, pair->source, pair->global);
    else if (LLVMIsAGlobalAlias(pair->source))
      read_alias(reader, pair->source, pair->global);
    else
      read_variable(reader, pair->source, pair->global);
  }
}
