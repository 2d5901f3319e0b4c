/* Rules as C source, and back. */
#include "export/export.h"

#include "api/api.h"

char *rw_export_c(rw_engine *engine, const char *name, size_t *length) {
  API_BEGIN(engine, NULL);
  Text text = {.pool = pool_scratch(&engine->context)};
  write_c(&text, engine, name);
  char *exported = text_export(engine, &text);
  if (length) *length = text.length;
  API_END(engine);
  return exported;
}

bool rw_load_export(rw_engine *engine, const rw_export *exported) {
  API_BEGIN(engine, false);
  load_export(engine, exported);
  API_END(engine);
  return true;
}
