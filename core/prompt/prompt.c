/* The module `rewrite.prompt`: line editing and Ctrl-C, for the REPL.
 *
 * It is a shared object of its own, so that nothing else waits for libedit or depends on it. It
 * belongs to the program and not to the library: a process has one terminal and one SIGINT. */
#include <histedit.h>
#include <langinfo.h>
#include <lauxlib.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include "bind/interrupt.h"
#include "rewrite.h"

enum { HISTORY_LINES = 1000, POLL_INTERVAL = 1000 };

static volatile int interrupt;
static bool was_raised;
static lua_State *volatile running; /* the thread of the entry, while one runs */

/* Code that catches the first error has a moment to clean up, and then cannot take another step. */
static void check_interrupt(lua_State *lua, lua_Debug *event) {
  (void)event;
  int interval = interrupt && was_raised ? 1 : POLL_INTERVAL;
  /* Setting a hook takes as long as the stack is deep. */
  if (lua_gethookcount(lua) != interval) lua_sethook(lua, check_interrupt, LUA_MASKCOUNT, interval);
  if (!interrupt) return;
  was_raised = true;
  lua_pushliteral(lua, "interrupted");
  lua_error(lua);
}

/* lua_sethook is the one function of Lua's that a signal handler may call. */
static void note_interrupt(int signal_number) {
  (void)signal_number;
  interrupt = 1;
  if (running) lua_sethook(running, check_interrupt, LUA_MASKCOUNT, 1);
}

/* Takes a message handler and a function. Returns nil if Ctrl-C stopped that, true if it returned,
 * or false and the error. The hook is set beforehand because coroutines inherit it. */
static int call(lua_State *lua) {
  lua_settop(lua, 2);
  interrupt = was_raised = false;
  lua_sethook(lua, check_interrupt, LUA_MASKCOUNT, POLL_INTERVAL);
  running = lua;
  bool has_returned = lua_pcall(lua, 0, 1, 1) == LUA_OK;
  running = NULL;
  lua_sethook(lua, NULL, 0, 0);
  if (!has_returned && interrupt) return 0;
  lua_pushboolean(lua, has_returned);
  lua_insert(lua, -2);
  return 2;
}

typedef struct Editor {
  EditLine *line;
  History *history;
  lua_State *lua; /* while it reads */
} Editor;

#define EDITOR_TYPE "rewrite.editor"

enum { EDITOR = 1, PROMPT, COMPLETER };

static lua_State *reader_of(EditLine *line) {
  Editor *editor = NULL;
  el_get(line, EL_CLIENTDATA, &editor);
  return editor->lua;
}

static const char *get_prompt(EditLine *line) {
  return lua_tostring(reader_of(line), PROMPT);
}

static int call_completer(lua_State *lua) {
  const LineInfo *info = lua_touserdata(lua, 2);
  lua_pop(lua, 1);
  lua_pushlstring(lua, info->buffer, (size_t)(info->cursor - info->buffer));
  lua_call(lua, 1, 2);
  return 2;
}

/* The completer takes the text before the cursor, and returns what to insert and what to list. */
static unsigned char complete(EditLine *line, int key) {
  (void)key;
  lua_State *lua = reader_of(line);
  lua_settop(lua, COMPLETER);
  lua_pushcfunction(lua, call_completer);
  lua_pushvalue(lua, COMPLETER);
  lua_pushlightuserdata(lua, (void *)el_line(line));
  if (lua_pcall(lua, 2, 2, 0) != LUA_OK) return CC_ERROR;
  if (lua_type(lua, -1) != LUA_TSTRING)
    return el_insertstr(line, lua_tostring(lua, -2)) ? CC_ERROR : CC_REFRESH;
  printf("\n%s\n", lua_tostring(lua, -1));
  return CC_REDISPLAY;
}

static unsigned char cancel(EditLine *line, int key) {
  (void)line;
  (void)key;
  interrupt = 1;
  return CC_NEWLINE;
}

/* libedit would show the prompt first, and lose a Ctrl-D that is typed at once. Ctrl-C becomes a
 * key until the line is read, as a signal that came between two reads would wait for the next key.
 */
static void take_terminal(EditLine *line) {
  el_set(line, EL_PREP_TERM, 1);
  struct termios modes;
  if (tcgetattr(STDIN_FILENO, &modes)) return;
  modes.c_cc[VINTR] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSANOW, &modes);
}

/* Takes the prompt and the completer. Returns a line, false after Ctrl-C, or nil at the end. */
static int read_line(lua_State *lua) {
  Editor *editor = luaL_checkudata(lua, EDITOR, EDITOR_TYPE);
  luaL_checkstring(lua, PROMPT);
  editor->lua = lua;
  interrupt = false;
  int length;
  take_terminal(editor->line);
  const char *text = el_gets(editor->line, &length);
  if (interrupt)
    lua_pushboolean(lua, false);
  else if (text && length)
    lua_pushlstring(lua, text, strcspn(text, "\n"));
  else
    lua_pushnil(lua);
  return 1;
}

/* Takes an entry, and the file to keep the history in, if any. */
static int remember(lua_State *lua) {
  const Editor *editor = luaL_checkudata(lua, EDITOR, EDITOR_TYPE);
  HistEvent event;
  history(editor->history, &event, H_ENTER, luaL_checkstring(lua, 2));
  if (lua_isstring(lua, 3)) history(editor->history, &event, H_SAVE, lua_tostring(lua, 3));
  return 0;
}

static int close_editor(lua_State *lua) {
  Editor *editor = luaL_checkudata(lua, EDITOR, EDITOR_TYPE);
  if (editor->line) el_end(editor->line);
  if (editor->history) history_end(editor->history);
  *editor = (Editor){0};
  return 0;
}

static void bind_key(EditLine *line, const char *key, const char *name,
                     unsigned char (*action)(EditLine *, int)) {
#ifdef __SANITIZE_ADDRESS__
  __lsan_disable(); /* libedit never frees its copies of the name */
#endif
  el_set(line, EL_ADDFN, name, name, action);
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable();
#endif
  el_set(line, EL_BIND, key, name, NULL);
}

/* In the C locale libedit would drop every character beyond ASCII. */
static void choose_encoding(void) {
  setlocale(LC_CTYPE, "");
  if (!strcmp(nl_langinfo(CODESET), "ANSI_X3.4-1968")) setlocale(LC_CTYPE, "C.UTF-8");
}

/* Takes the history's file, if any. Returns nil unless input and output are a terminal. */
static int open_editor(lua_State *lua) {
  const char *history_file = luaL_optstring(lua, 1, NULL);
  if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) return 0;
  choose_encoding();
  Editor *editor = lua_newuserdatauv(lua, sizeof *editor, 0);
  *editor = (Editor){el_init("rewrite", stdin, stdout, stderr), history_init()};
  luaL_setmetatable(lua, EDITOR_TYPE);
  if (!editor->line || !editor->history) return luaL_error(lua, "error: out of memory");
  HistEvent event;
  history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
  history(editor->history, &event, H_SETUNIQUE, 1);
  if (history_file) history(editor->history, &event, H_LOAD, history_file);
  EditLine *line = editor->line;
  el_set(line, EL_CLIENTDATA, editor);
  el_set(line, EL_PROMPT, get_prompt);
  el_set(line, EL_EDITOR, "emacs");
  el_set(line, EL_SIGNAL, 1);
  el_set(line, EL_HIST, history, editor->history);
  bind_key(line, "^I", "complete", complete);
  bind_key(line, "^C", "cancel", cancel);
  el_set(line, EL_BIND, "^R", "em-inc-search-prev", NULL);
  el_set(line, EL_BIND, "^W", "ed-delete-prev-word", NULL);
  el_set(line, EL_BIND, "\033[3~", "ed-delete-next-char", NULL);
  el_source(line, NULL);
  return 1;
}

RW_API int luaopen_rewrite_prompt(lua_State *lua) {
  static const luaL_Reg methods[] = {
      {"read", read_line}, {"remember", remember}, {"__close", close_editor}, {0}};
  static const luaL_Reg functions[] = {{"editor", open_editor}, {"call", call}, {0}};
  luaL_newmetatable(lua, EDITOR_TYPE);
  luaL_setfuncs(lua, methods, 0);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, -2, "__index");
  lua_pushlightuserdata(lua, (void *)&interrupt);
  lua_setfield(lua, LUA_REGISTRYINDEX, INTERRUPT_KEY);
  sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
  luaL_newlib(lua, functions);
  return 1;
}
