/* Finding the files that come with the engine, and loading the LLVM reader. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "api/api.h"
#include "llvm/reader.h"

bool find_own_file(const char *relative_path, char *path, size_t size) {
  enum { MAX_LEVELS = 5 }; /* from lib/lua/5.4/rewrite up to the prefix */
  static const char anchor = 0;
  Dl_info info;
  struct link_map *holder = NULL;
  char folder[PATH_MAX];
  if (!dladdr1(&anchor, &info, (void **)&holder, RTLD_DL_LINKMAP)) return false;
  if (!realpath(*holder->l_name ? holder->l_name : "/proc/self/exe", folder)) return false;
  char *slash;
  for (int level = 0; level < MAX_LEVELS && (slash = strrchr(folder, '/')) > folder; level++) {
    *slash = '\0';
    if ((size_t)snprintf(path, size, "%s/%s", folder, relative_path) < size && !access(path, R_OK))
      return true;
  }
  return false;
}

void read_llvm(Module *module) {
  char path[PATH_MAX];
  const char *fault = "this build has no LLVM reader; install llvm-19-dev and build again";
  if (find_own_file(LLVM_READER_FILE, path, sizeof path) ||
      find_own_file("lib/rewrite/" LLVM_READER_FILE, path, sizeof path)) {
    /* It is never closed: LLVM does not survive being unloaded. */
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    LlvmReader *reader = library ? (LlvmReader *)dlsym(library, LLVM_READER_ENTRY) : NULL;
    if (reader) {
      reader(module);
      return;
    }
    fault = dlerror();
  }
  fail_verbatim(&module->engine->context,
                format_string(module->pool, "%s: error: cannot read LLVM IR: %s",
                              module->source.name, fault));
}
