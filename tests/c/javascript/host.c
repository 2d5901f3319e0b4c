/* Runs the JavaScript files that it is given on Duktape, with a function `print`. */
#include <duktape.h>
#include <stdio.h>

static duk_ret_t print(duk_context *context) {
  duk_push_string(context, " ");
  duk_insert(context, 0);
  duk_join(context, duk_get_top(context) - 1);
  puts(duk_to_string(context, -1));
  return 0;
}

int main(int argc, char **argv) {
  static char text[1 << 16];
  duk_context *context = duk_create_heap_default();
  duk_push_c_function(context, print, DUK_VARARGS);
  duk_put_global_string(context, "print");
  int status = 0;
  for (int i = 1; i < argc && !status; i++) {
    FILE *file = fopen(argv[i], "rb");
    if (!file) return 1;
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    status = duk_peval_lstring(context, text, length);
    if (status) printf("%s: %s\n", argv[i], duk_safe_to_stacktrace(context, -1));
    duk_pop(context);
  }
  duk_destroy_heap(context);
  return status;
}
