/* Parsing and verifying, which LLVM does for us, and saying what is wrong. */
#include "llvm/reader.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Support.h>
#include <stdlib.h>

#include "llvm/translate.h"

__attribute__((visibility("default"))) LlvmReader rw_llvm_read;

/* To upgrade debug information LLVM verifies the module, and aborts if it is broken. We drop that
 * information anyway. */
__attribute__((constructor)) static void keep_llvm_from_aborting(void) {
  const char *const arguments[] = {"rewrite", "-disable-auto-upgrade-debug-info"};
  LLVMParseCommandLineOptions(COUNT_OF(arguments), arguments, NULL);
}

const char *keep_message(Reader *reader, char *message) {
  LLVMDisposeMessage(reader->message);
  return reader->message = message;
}

static size_t text_start(const Source *source, uint32_t line) {
  size_t start = source_line_start(source, line);
  return start + strspn(source->bytes + start, " \t");
}

static _Noreturn void fail_in_file(Reader *reader, const char *message) {
  fail_verbatim(&reader->engine->context,
                format_string(reader->pool, "%s: error: %s", reader->module->source.name, message));
}

static _Noreturn void fail_in_subject(Reader *reader, const char *message) {
  if (!reader->subject) fail_in_file(reader, message);
  size_t length;
  message = format_string(reader->pool, "in %s '%s': %s",
                          LLVMIsAFunction(reader->subject) ? "function" : "global",
                          LLVMGetValueName2(reader->subject, &length), message);
  uint32_t line = reader->line ? reader->line : global_line(reader, reader->subject);
  if (!line) fail_in_file(reader, message);
  const Source *source = &reader->module->source;
  fail_at(&reader->engine->context, source, text_start(source, line), "%s", message);
}

void refuse(Reader *reader, const char *format, ...) {
  Text message = {.pool = reader->pool};
  va_list arguments;
  va_start(arguments, format);
  text_vformat(&message, format, arguments);
  va_end(arguments);
  text_add(&message, " is not supported");
  fail_in_subject(reader, text_string(&message));
}

void refuse_value(Reader *reader, const char *what, LLVMValueRef value) {
  enum { LONGEST_QUOTE = 200 };
  const char *text = keep_message(reader, LLVMPrintValueToString(value));
  text += strspn(text, " ");
  refuse(reader, "%s '%.*s'", what, (int)MIN(strcspn(text, "\n"), LONGEST_QUOTE), text);
}

void descend(Reader *reader) {
  if (++reader->depth > MAX_NESTING)
    refuse(reader, "a type or constant nested more than %d deep", MAX_NESTING);
}

static bool is_bitcode(const Source *source) {
  return source->length >= 4 &&
         (!memcmp(source->bytes, "BC\xc0\xde", 4) || !memcmp(source->bytes, "\xde\xc0\x17\x0b", 4));
}

static const char *version_hint(Reader *reader) {
  static const char producer[] = "clang version ";
  const char *found = strstr(reader->module->source.bytes, producer);
  long version = found ? strtol(found + strlen(producer), NULL, 10) : 0;
  if (version <= LLVM_VERSION_MAJOR) return "";
  return format_string(reader->pool, " (this IR is from clang %ld, but was read with LLVM %d)",
                       version, LLVM_VERSION_MAJOR);
}

/* LLVM's report is "ir:LINE:COLUMN: error: MESSAGE" and a quote; or for bitcode has no place. */
static _Noreturn void fail_to_parse(Reader *reader, const char *report) {
  static const char mark[] = "error: ";
  const char *message = strstr(report, mark) ? strstr(report, mark) + strlen(mark) : report;
  message = format_string(reader->pool, "%.*s", (int)strcspn(message, "\n"), message);
  char *rest;
  unsigned long line = strtoul(report + strcspn(report, "0123456789 "), &rest, 10);
  const Source *source = &reader->module->source;
  if (!line || *rest != ':' || !source->bytes) fail_in_file(reader, message);
  size_t offset = source_line_start(source, (uint32_t)line) + strtoul(rest + 1, NULL, 10) - 1;
  fail_at(&reader->engine->context, source, offset, "%s%s", message, version_hint(reader));
}

/* Without a handler, LLVM prints its diagnostics and may exit. Errors also come back as results. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *data) {
  (void)diagnostic, (void)data;
}

static void parse(Reader *reader) {
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  Source *source = &reader->module->source;
  if (!strncmp(source->bytes, byte_order_mark, strlen(byte_order_mark))) {
    source->bytes += strlen(byte_order_mark);
    source->length -= strlen(byte_order_mark);
  }
  LLVMMemoryBufferRef buffer =
      LLVMCreateMemoryBufferWithMemoryRange(source->bytes, source->length, "ir", false);
  if (is_bitcode(source)) *source = (Source){.name = source->name};
  LLVMContextSetDiagnosticHandler(reader->context, ignore_diagnostic, NULL);
#if LLVM_VERSION_MAJOR >= 22
  bool failed = LLVMParseIRInContext2(reader->context, buffer, &reader->source, &reader->message);
  LLVMDisposeMemoryBuffer(buffer);
#else
  bool failed = LLVMParseIRInContext(reader->context, buffer, &reader->source, &reader->message);
#endif
  if (failed) fail_to_parse(reader, reader->message);
}

/* The line of the first instruction that the verifier's report quotes, else the function's. */
static uint32_t quoted_line(Reader *reader, const uint32_t *lines, const char *report) {
  const Source *source = &reader->module->source;
  const char *quote = strstr(report, "\n  ");
  if (!quote) return *lines;
  quote += strspn(quote, "\n ");
  const char *body = source->bytes + source_line_start(source, *lines);
  const char *found =
      strstr(body, format_string(reader->pool, "%.*s", (int)strcspn(quote, ",\n"), quote));
  uint32_t line = found ? source_line_of(source, (size_t)(found - source->bytes)) : 0;
  for (const uint32_t *own = lines; *own; own++)
    if (*own == line) return line;
  return *lines;
}

static void verify(Reader *reader) {
  if (LLVMGetModuleDebugMetadataVersion(reader->source)) LLVMStripModuleDebugInfo(reader->source);
  if (!LLVMVerifyModule(reader->source, LLVMReturnStatusAction, &reader->message)) return;
  const char *report = reader->message;
  LLVMValueRef function = LLVMGetFirstFunction(reader->source);
  while (function &&
         (LLVMIsDeclaration(function) || !LLVMVerifyFunction(function, LLVMReturnStatusAction)))
    function = LLVMGetNextFunction(function);
  const uint32_t *lines = function ? function_lines(reader, function) : NULL;
  reader->subject = function;
  reader->line = lines ? quoted_line(reader, lines, report) : 0;
  size_t length = strcspn(report, "\n");
  if (!lines && report[length]) length += 1 + strcspn(report + length + 1, "\n");
  fail_in_subject(reader, format_string(reader->pool, "invalid IR: %.*s", (int)length, report));
}

static bool has_flag(const Reader *reader, const char *name) {
  LLVMMetadataRef flag = LLVMGetModuleFlag(reader->source, name, strlen(name));
  if (!flag) return false;
  LLVMValueRef wrapper = LLVMMetadataAsValue(reader->context, flag);
  return LLVMIsAValueAsMetadata(wrapper) && !LLVMIsNull(LLVMGetOperand(wrapper, 0));
}

/* IR that gives no layout gets the rules' pointers and byte order, and natural alignments. */
static void read_target(Reader *reader) {
  Module *module = reader->module;
  Engine *engine = reader->engine;
  uint32_t bits = type_bits(engine, module->pointer_type);
  if (!*LLVMGetDataLayoutStr(reader->source))
    LLVMSetDataLayout(reader->source, format_string(reader->pool, "%c-p:%u:%u-i64:64",
                                                    module->big_endian ? 'E' : 'e', bits, bits));
  reader->layout = LLVMGetModuleDataLayout(reader->source);
  reader->pointer = module->pointer_type = type_int(engine, 8 * LLVMPointerSize(reader->layout));
  module->big_endian = LLVMByteOrder(reader->layout) == LLVMBigEndian;
  module->triple = intern(engine, LLVMGetTarget(reader->source));
  module->position_independent = has_flag(reader, "PIC Level");
  reader->is_shared_library = module->position_independent && !has_flag(reader, "PIE Level");
  size_t length;
  const char *assembly = LLVMGetModuleInlineAsm(reader->source, &length);
  module->assembly = intern_bytes(engine, assembly, length);
}

static void read_module(void *argument) {
  Reader *reader = argument;
  reader->pool = pool_scratch(&reader->engine->context);
  reader->body_pool = pool_new(reader->pool);
  parse(reader);
  scan_lines(reader);
  verify(reader);
  read_target(reader);
  reader->nontemporal_kind =
      LLVMGetMDKindIDInContext(reader->context, "nontemporal", strlen("nontemporal"));
  traits_init(reader);
  intrinsics_init(reader);
  read_globals(reader);
}

void rw_llvm_read(Module *module) {
  Reader reader = {.engine = module->engine, .module = module, .context = LLVMContextCreate()};
  reader.folder = LLVMCreateBuilderInContext(reader.context);
  bool succeeded = protect(&module->engine->context, read_module, &reader);
  LLVMDisposeMessage(reader.message);
  LLVMDisposeBuilder(reader.folder);
  LLVMContextDispose(reader.context); /* and with it the module */
  if (!succeeded) fail_again(&module->engine->context);
}
