/* Stands in for an export, by loading the rule files that RULES lists, a line each. */
#include <rewrite.h>
#include <stdlib.h>
#include <string.h>

bool rw_load_exported(rw_engine *engine) {
  const char *files[16];
  size_t count = 0;
  char *list = getenv("RULES");
  for (char *file; count < 16 && (file = strsep(&list, "\n"));) files[count++] = file;
  return rw_load(engine, files, count);
}
