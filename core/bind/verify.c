/* Verifier objects, for lua/rewrite/verify. The user value of one is its rules object. */
#include "verify/verify.h"
#include "bind/bind.h"

#define VERIFIER_TYPE "rewrite.verifier"

enum { SELF = 1, SUBJECT, CASE, MODEL, PERSISTS };

typedef struct Request {
  Engine *engine;
  SubjectList *subjects;
  const Subject *subject;
  CaseId id;
  const char *model;
  bool persists;
  Plan plan;
  Finding finding;
} Request;

static Request check_request(lua_State *lua) {
  Request request = {.subjects = luaL_checkudata(lua, SELF, VERIFIER_TYPE)};
  lua_getiuservalue(lua, SELF, 1);
  request.engine = check_rules(lua, -1);
  lua_pop(lua, 1);
  if (lua_isnone(lua, SUBJECT)) return request;
  lua_Integer number = luaL_checkinteger(lua, SUBJECT);
  luaL_argcheck(lua, number >= 1 && number <= request.subjects->count, SUBJECT, "no such subject");
  request.subject = &request.subjects->at[number - 1];
  return request;
}

static void push_witness(lua_State *lua, const Witness *witness) {
  lua_newtable(lua);
  bind_set_string(lua, "what", witness->what);
  bind_set_string(lua, "pattern", witness->pattern);
  bind_set_string(lua, "result", witness->result);
  bind_set_integer(lua, "undef", (lua_Integer)witness->arbitrary);
  bind_set_strings(lua, "memory", witness->memory.at, witness->memory.count);
  bind_set_strings(lua, "expected", witness->expected.at, witness->expected.count);
  bind_set_strings(lua, "actual", witness->actual.at, witness->actual.count);
  bind_set_strings(lua, "arguments", witness->arguments.at, witness->arguments.count);
  lua_newtable(lua);
  for (uint32_t i = 0; i < witness->inputs.count; i++) {
    lua_newtable(lua);
    bind_set_string(lua, "name", witness->inputs.at[i].name);
    bind_set_string(lua, "type", witness->inputs.at[i].type);
    bind_set_string(lua, "value", witness->inputs.at[i].value);
    lua_rawseti(lua, -2, i + 1);
  }
  lua_setfield(lua, -2, "inputs");
}

static void push_finding(lua_State *lua, const Finding *finding) {
  static const char *const statuses[] = {"void", "proved", "open", "refuted"};
  lua_createtable(lua, 0, 16);
  lua_pushlstring(lua, (const char *)&finding->id, sizeof finding->id);
  lua_setfield(lua, -2, "id");
  bind_set_string(lua, "status", statuses[finding->status]);
  bind_set_string(lua, "label", finding->label);
  bind_set_integer(lua, "bits", finding->bits);
  bind_set_integer(lua, "tests", finding->tests);
  bind_set_boolean(lua, "is_key", finding->is_key);
  bind_set_boolean(lua, "is_suspect", finding->is_suspect);
  bind_set_integer(lua, "products", finding->products);
  bind_set_string(lua, "doubt", finding->doubt);
  bind_set_string(lua, "question", finding->question);
  bind_set_string(lua, "exact_question", finding->exact_question);
  bind_set_string(lua, "applies", finding->applies);
  if (finding->status != CASE_REFUTED) return;
  push_witness(lua, &finding->witness);
  lua_setfield(lua, -2, "witness");
}

static void make_plan(void *data, Pool *pool) {
  Request *request = data;
  request->plan = verify_plan(request->engine, request->subject, request->plan.most_cases, pool);
}

static int push_plan(lua_State *lua) {
  const Plan *plan = &((Request *)lua_touserdata(lua, 1))->plan;
  lua_newtable(lua);
  bind_set_string(lua, "gap", plan->gap);
  bind_set_boolean(lua, "is_sampled", plan->is_sampled);
  lua_createtable(lua, (int)plan->cases.count, 0);
  for (uint32_t i = 0; i < plan->cases.count; i++) {
    push_finding(lua, &plan->cases.at[i]);
    lua_rawseti(lua, -2, i + 1);
  }
  lua_setfield(lua, -2, "cases");
  return 1;
}

static int get_plan(lua_State *lua) {
  luaL_checkany(lua, SUBJECT);
  Request request = check_request(lua);
  request.plan.most_cases = (uint32_t)luaL_checkinteger(lua, CASE);
  push_computed(lua, request.engine, make_plan, push_plan, &request);
  return 1;
}

static void examine(void *data, Pool *pool) {
  Request *request = data;
  request->finding =
      request->model
          ? verify_model(request->engine, request->subject, request->id, request->model, pool)
          : verify_test(request->engine, request->subject, request->id, request->persists, pool);
}

static int push_examined(lua_State *lua) {
  push_finding(lua, &((Request *)lua_touserdata(lua, 1))->finding);
  return 1;
}

static Request check_case(lua_State *lua) {
  size_t length;
  const char *id = luaL_checklstring(lua, CASE, &length);
  Request request = check_request(lua);
  luaL_argcheck(lua, length == sizeof request.id, CASE, "not the id of a case");
  memcpy(&request.id, id, length);
  return request;
}

/* Tests a case at length, or on a model. */
static int test_case(lua_State *lua) {
  Request request = check_case(lua);
  request.model = luaL_optstring(lua, MODEL, NULL);
  request.persists = lua_toboolean(lua, PERSISTS);
  push_computed(lua, request.engine, examine, push_examined, &request);
  return 1;
}

static void write_split(Text *out, void *data) {
  const Request *request = data;
  const char *question = verify_split(request->engine, request->subject, request->id, out->pool);
  text_add(out, question ? question : "");
}

static int split_case(lua_State *lua) {
  Request request = check_case(lua);
  push_text(lua, request.engine, write_split, &request);
  return 1;
}

/* Functions are left out. */
static void push_datum(lua_State *lua, const Datum *datum) {
  luaL_checkstack(lua, 2, NULL);
  switch (datum->kind) {
  case DATUM_BOOLEAN: lua_pushboolean(lua, (int)datum->integer); return;
  case DATUM_INTEGER: lua_pushinteger(lua, datum->integer); return;
  case DATUM_STRING: lua_pushstring(lua, datum->string); return;
  case DATUM_FUNCTION: lua_pushnil(lua); return;
  case DATUM_TABLE: lua_newtable(lua);
  }
  for (uint32_t i = 0; i < datum->item_count; i++) {
    push_datum(lua, &datum->items[i]);
    lua_rawseti(lua, -2, i + 1);
  }
  datum_each_field(field, datum) {
    push_datum(lua, field);
    lua_setfield(lua, -2, field->key);
  }
}

static int get_record(lua_State *lua) {
  luaL_checkany(lua, SUBJECT);
  const Datum *record = check_request(lua).subject->record;
  push_datum(lua, record);
  lua_pushstring(lua, record->file->source.name);
  lua_pushinteger(lua, datum_line(record));
  return 3;
}

static int get_subjects(lua_State *lua) {
  Request request = check_request(lua);
  lua_createtable(lua, (int)request.subjects->count, 0);
  for (uint32_t i = 0; i < request.subjects->count; i++) {
    const Subject *subject = &request.subjects->at[i];
    lua_createtable(lua, 0, 4);
    bind_set_integer(lua, "number", i + 1);
    bind_set_string(lua, "name", subject->name);
    bind_set_string(lua, "kind", subject->kind);
    bind_set_boolean(lua, "is_own", subject->scope == vec_last(&request.engine->rules->scopes));
    lua_rawseti(lua, -2, i + 1);
  }
  lua_pushstring(lua, vec_last(&request.engine->rules->scopes)->table->file->source.name);
  return 2;
}

static bool list_subjects(Engine *engine, SubjectList *subjects) {
  API_BEGIN(engine, false);
  *subjects = verify_subjects(engine, &engine->pool);
  API_END(engine);
  return true;
}

static int new_verifier(lua_State *lua) {
  Engine *engine = check_rules(lua, 1);
  SubjectList *subjects = lua_newuserdatauv(lua, sizeof *subjects, 1);
  if (!list_subjects(engine, subjects)) return bind_raise(lua, engine);
  luaL_setmetatable(lua, VERIFIER_TYPE);
  lua_pushvalue(lua, 1);
  lua_setiuservalue(lua, -2, 1);
  return 1;
}

void bind_open_verifier(lua_State *lua) {
  static const luaL_Reg methods[] = {{"subjects", get_subjects}, {"record", get_record},
                                     {"plan", get_plan},         {"test", test_case},
                                     {"split", split_case},      {0}};
  bind_new_class(lua, VERIFIER_TYPE, (luaL_Reg[]){{0}}, methods);
  lua_pushcfunction(lua, new_verifier);
  lua_setfield(lua, -2, "new_verifier");
}
