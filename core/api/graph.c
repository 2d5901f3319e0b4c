/* Reading, rewriting and writing whole graphs. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/api.h"
#include "base/clock.h"
#include "machine/machine.h"
#include "pass/pass.h"
#include "picture/history.h"
#include "text/text.h"

/* Hands a module over from the guard to its user. */
static rw_graph *publish(Module *module) {
  Engine *engine = module->engine;
  pool_adopt(&engine->pool, module->pool);
  engine->references++;
  API_END(engine);
  return module;
}

void rw_graph_free(rw_graph *graph) {
  if (!graph) return;
  Engine *engine = graph->engine;
  pool_free(graph->pool);
  engine_release(engine);
}

static Module *new_module(Engine *engine, const char *name) {
  require_sound_engine(engine);
  Module *module = module_new(engine);
  module->source.name = pool_copy(module->pool, name, strlen(name) + 1);
  module->stats.stage_ms[STAGE_READ] = -clock_ms();
  return module;
}

static rw_graph *read_module(Module *module, Text *text) {
  const char *extension = strrchr(module->source.name, '.');
  module->source.bytes = text_string(text);
  module->source.length = text->length;
  if (extension && (!strcmp(extension, ".ll") || !strcmp(extension, ".bc")))
    read_llvm(module);
  else
    read_dag(module);
  module->stats.stage_ms[STAGE_READ] += clock_ms();
  return publish(module);
}

rw_graph *rw_graph_parse(rw_engine *engine, const char *name, const char *bytes, size_t length) {
  API_BEGIN(engine, NULL);
  Module *module = new_module(engine, name);
  Text text = {.pool = module->pool};
  text_add_bytes(&text, bytes, length);
  return read_module(module, &text);
}

typedef struct Reading {
  int file, error;
  Text text;
} Reading;

static void read_all(void *argument) {
  Reading *reading = argument;
  Text *text = &reading->text;
  struct stat status;
  if (!fstat(reading->file, &status)) text_grow(text, (size_t)status.st_size);
  for (ssize_t count = 1; count && !reading->error;) {
    if (text->capacity - text->length < 2) text_grow(text, 1);
    count = read(reading->file, text->bytes + text->length, text->capacity - text->length - 1);
    if (count >= 0)
      text->length += (size_t)count;
    else
      reading->error = errno;
  }
}

rw_graph *rw_graph_read(rw_engine *engine, const char *path) {
  API_BEGIN(engine, NULL);
  bool is_standard_input = !strcmp(path, "-");
  Module *module = new_module(engine, is_standard_input ? "<stdin>" : path);
  Reading reading = {is_standard_input ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
                     .text.pool = module->pool};
  if (reading.file < 0) reading.error = errno;
  bool had_memory = reading.error || protect(&engine->context, read_all, &reading);
  if (!is_standard_input && reading.file >= 0) close(reading.file);
  if (!had_memory) fail_again(&engine->context);
  if (reading.error)
    fail_verbatim(&engine->context, format_string(module->pool, "%s: error: cannot read it: %s",
                                                  path, strerror(reading.error)));
  return read_module(module, &reading.text);
}

rw_graph *rw_graph_new(rw_engine *engine) {
  API_BEGIN(engine, NULL);
  require_sound_engine(engine);
  return publish(module_new(engine));
}

void require_unbroken_graph(const Module *module) {
  Engine *engine = module->engine;
  require_sound_engine(engine);
  if (module->is_broken) fail(&engine->context, "the graph was left half rewritten by an error");
}

void require_sound_graph(const Module *module) {
  Engine *engine = module->engine;
  require_unbroken_graph(module);
  if (module->is_busy) fail(&engine->context, "the graph is being rewritten");
  vec_each(function, &module->functions)
    if ((*function)->is_open)
      fail(&engine->context, "function '%s' has no return yet", rw_function_name(*function));
}

rw_graph *rw_graph_copy(const rw_graph *graph) {
  if (!graph) return NULL;
  API_BEGIN(graph->engine, NULL);
  require_sound_graph(graph);
  return publish(module_copy(graph));
}

rw_stage rw_graph_stage(const rw_graph *graph) {
  return (rw_stage)graph->stage;
}

rw_stats rw_graph_stats(const rw_graph *graph) {
  return graph->stats;
}

typedef struct Job {
  Module *module;
  const rw_options *options;
} Job;

static void run_job(void *argument) {
  const Job *job = argument;
  run_pipeline(job->module, job->options ? job->options : &(rw_options){0});
}

bool rw_graph_apply(rw_graph *graph, const rw_options *options) {
  if (!graph) return false;
  API_BEGIN(graph->engine, false);
  require_sound_graph(graph);
  API_END(graph->engine);
  graph->is_busy = true;
  graph->is_broken = !protect(&graph->engine->context, run_job, &(Job){graph, options});
  graph->is_busy = false;
  return !graph->is_broken;
}

static void write_assembly(Text *out, Module *module) {
  Context *context = &module->engine->context;
  if (!module->engine->machine) fail(context, "assembly needs rules that have a target");
  if (module->stage != STAGE_SELECT)
    fail(context, "assembly needs a selected graph, and this one has only been through '%s'",
         stage_name(module->stage));
  MachineTimes times = {0};
  machine_write_assembly(module, out, &times);
  module->stats.schedule_ms += times.schedule;
  module->stats.allocate_ms += times.allocate;
  module->stats.emit_ms -= times.schedule + times.allocate;
}

typedef struct Listing {
  Module *module;
  Text text;
} Listing;

static void write_listing(void *argument) {
  Listing *listing = argument;
  write_assembly(&listing->text, listing->module);
}

/* If the back end refuses the graph, a picture helps to see why, so the page shows the refusal. */
static void write_page(Text *out, Module *module) {
  Context *context = &module->engine->context;
  Listing listing = {module, {pool_scratch(context)}};
  if (module->engine->machine && module->stage == STAGE_SELECT &&
      !protect(context, write_listing, &listing)) {
    if (!context->message) fail_again(context);
    listing.text.length = 0;
    text_add(&listing.text, context->message);
  }
  write_html(out, module, text_string(&listing.text));
  pool_free(listing.text.pool);
}

void graph_write(Module *module, const char *form, Text *out) {
  require_sound_graph(module);
  double start = clock_ms();
  if (!strcmp(form, "asm"))
    write_assembly(out, module);
  else if (!strcmp(form, "dag"))
    write_dag(out, module);
  else if (!strcmp(form, "expr"))
    write_expression(out, module);
  else if (!strcmp(form, "json"))
    write_json(out, module);
  else if (!strcmp(form, "dot"))
    write_dot(out, module);
  else if (!strcmp(form, "html"))
    write_page(out, module);
  else
    fail(&module->engine->context,
         "unknown form '%s'; there are asm, dag, expr, json, dot and html", form);
  module->stats.emit_ms += clock_ms() - start;
}

char *rw_graph_emit(rw_graph *graph, const char *form, size_t *length) {
  if (!graph) return NULL;
  Engine *engine = graph->engine;
  API_BEGIN(engine, NULL);
  Text text = {.pool = pool_scratch(&engine->context)};
  graph_write(graph, form, &text);
  char *exported = text_export(engine, &text);
  if (length) *length = text.length;
  API_END(engine);
  return exported;
}
