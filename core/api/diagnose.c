/* Asking about rules: why one did not fire, and what is wrong with them. */
#include "api/api.h"
#include "lint/lint.h"

const rw_explanation *rw_graph_explanation(const rw_graph *graph) {
  return graph->explanation.root ? &graph->explanation : NULL;
}

static rw_finding describe(const Linter *linter, const Finding *finding) {
  Engine *engine = linter->engine;
  Text text = {.pool = linter->pool};
  const char *end_of_line = finding->message + strcspn(finding->message, "\n");
  datum_add_diagnostic(
      &text, finding->where, 0, finding->is_error ? "error" : "warning",
      format_string(linter->pool, "%.*s", (int)(end_of_line - finding->message), finding->message));
  text_add(&text, end_of_line);
  if (finding->input) text_format(&text, "\n  for example: %s", finding->input);
  return (rw_finding){finding->kind,
                      finding->is_error,
                      finding->rule ? symbol_text(engine, finding->rule->name) : NULL,
                      finding->where->file->source.name,
                      datum_line(finding->where),
                      finding->message,
                      finding->input,
                      text_string(&text)};
}

bool rw_lint(rw_engine *engine, bool (*visit)(void *data, const rw_finding *finding), void *data) {
  API_BEGIN(engine, false);
  require_sound_engine(engine);
  Linter linter = lint_rules(engine, pool_scratch(&engine->context));
  vec_each(finding, &linter.findings) {
    rw_finding described = describe(&linter, finding);
    if (!visit(data, &described)) fail(&engine->context, "stopped by the visitor");
  }
  API_END(engine);
  return true;
}
