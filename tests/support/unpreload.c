/* Preloaded beside a sanitizer, keeps it out of the compilers and emulators that a test starts. */
#include <stdlib.h>

__attribute__((constructor)) static void forget_preloads(void) {
  unsetenv("LD_PRELOAD");
}
