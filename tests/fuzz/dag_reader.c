/* A libFuzzer target; scripts/fuzz runs it. Any text is refused, or else is read, can be written in
 * every form, and prints as a text that prints as itself. */
#include <stdio.h>
#include <stdlib.h>

#include "text/text.h"

typedef struct Run {
  Engine *engine;
  const uint8_t *data;
  size_t size;
  bool was_read;
} Run;

static Module *read_text(Engine *engine, const void *data, size_t size) {
  Module *module = module_new(engine);
  char *bytes = memcpy(pool_alloc(module->pool, size + 1), data, size);
  module->source = (Source){"input", bytes, size};
  read_dag(module);
  return module;
}

static void read_and_print(void *argument) {
  Run *run = argument;
  Module *module = read_text(run->engine, run->data, run->size);
  run->was_read = true;
  Text first = {.pool = module->pool};
  Text second = first;
  Text others = first;
  write_expression(&others, module);
  write_json(&others, module);
  write_dot(&others, module);
  write_dag(&first, module);
  write_dag(&second, read_text(run->engine, first.bytes, first.length));
  if (strcmp(text_string(&first), text_string(&second)) != 0)
    fail(&run->engine->context, "printed\n%s\nand then\n%s", first.bytes, second.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Run run = {engine_new(NULL, NULL), data, size};
  if (!protect(&run.engine->context, read_and_print, &run) && run.was_read) {
    fprintf(stderr, "%s\n", context_message(&run.engine->context));
    abort();
  }
  engine_release(run.engine);
  return 0;
}
