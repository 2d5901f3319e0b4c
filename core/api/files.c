/* Finding the files that come with the engine, and loading the LLVM reader. */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "api/api.h"
#include "llvm/reader.h"

static const char *own_binary(void) {
  static const char anchor = 0;
  Dl_info info;
  struct link_map *holder = NULL;
  bool is_library = dladdr1(&anchor, &info, (void **)&holder, RTLD_DL_LINKMAP) && *holder->l_name;
  return is_library ? holder->l_name : "/proc/self/exe";
}

/* What is found is run, so in a folder that users share, as /tmp, it must not be another's. */
static bool is_trusted_file(const char *folder, const char *path) {
  struct stat above;
  struct stat file;
  if (stat(folder, &above) || stat(path, &file)) return false;
  return !(above.st_mode & S_ISVTX) || file.st_uid == geteuid();
}

bool find_own_file(const char *start, const char *const *names, char *path) {
  enum { MAX_LEVELS = 5 }; /* from lib/lua/5.4/rewrite up to the prefix */
  char folder[PATH_MAX];
  if (!realpath(start ? start : own_binary(), folder)) return false;
  char *slash;
  for (int level = 0; level < MAX_LEVELS && (slash = strrchr(folder, '/')) > folder; level++) {
    *slash = '\0';
    for (const char *const *name = names; *name; name++)
      if (snprintf(path, PATH_MAX, "%s/%s", folder, *name) < PATH_MAX &&
          is_trusted_file(folder, path))
        return true;
  }
  return false;
}

void read_llvm(Module *module) {
  static const char *const names[] = {LLVM_READER_FILE, "lib/rewrite/" LLVM_READER_FILE, NULL};
  char path[PATH_MAX];
  const char *fault = "this build has no LLVM reader; install llvm-19-dev and build again";
  if (find_own_file(NULL, names, path) || find_own_file(module->engine->loader_path, names, path)) {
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
