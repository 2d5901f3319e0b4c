/* What the Lua code needs of the system, and Lua's own library lacks. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "bind/bind.h"

static int get_clock(lua_State *lua) {
  lua_pushnumber(lua, clock_ms());
  return 1;
}

static int get_real_path(lua_State *lua) {
  char path[PATH_MAX];
  lua_pushstring(lua, realpath(luaL_checkstring(lua, 1), path));
  return 1;
}

static int is_folder(lua_State *lua) {
  struct stat status;
  lua_pushboolean(lua, !stat(luaL_checkstring(lua, 1), &status) && S_ISDIR(status.st_mode));
  return 1;
}

static int make_folder(lua_State *lua) {
  return luaL_fileresult(lua, !mkdir(luaL_checkstring(lua, 1), 0777), NULL);
}

static bool write_and_close(int file, const char *bytes, size_t length) {
  ssize_t count = 0;
  for (; length && (count = write(file, bytes, length)) > 0; length -= (size_t)count)
    bytes += count;
  int error = errno;
  bool is_closed = !close(file);
  if (length) errno = error;
  return is_closed && !length;
}

/* Writes beside the file and then renames, so that the file is whole whatever happens. Signals
 * wait meanwhile, so that none leaves the temporary file behind. */
static bool replace_file(const char *path, const struct stat *old, const char *bytes,
                         size_t length) {
  char temporary[PATH_MAX + 32];
  snprintf(temporary, sizeof temporary, "%s.%d.tmp", path, (int)gettid());
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file >= 0 && old) fchmod(file, old->st_mode & 07777);
  bool is_done = file >= 0 && write_and_close(file, bytes, length) && !rename(temporary, path);
  int error = errno;
  if (!is_done && file >= 0) unlink(temporary);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  errno = error;
  return is_done;
}

static int write_file(lua_State *lua) {
  const char *path = luaL_checkstring(lua, 1);
  size_t length;
  const char *bytes = luaL_checklstring(lua, 2, &length);
  char target[PATH_MAX];
  struct stat status;
  bool exists = !stat(path, &status);
  if (exists && !S_ISREG(status.st_mode)) {
    int device = open(path, O_WRONLY | O_CLOEXEC);
    return luaL_fileresult(lua, device >= 0 && write_and_close(device, bytes, length), NULL);
  }
  if (exists && access(path, W_OK)) return luaL_fileresult(lua, false, NULL);
  if (realpath(path, target)) path = target;
  return luaL_fileresult(lua, replace_file(path, exists ? &status : NULL, bytes, length), NULL);
}

/* Takes the names that the file has in a build and when installed. */
static int get_own_file(lua_State *lua) {
  const char *const names[] = {luaL_checkstring(lua, 1), luaL_checkstring(lua, 2), NULL};
  char path[PATH_MAX];
  lua_pushstring(lua, find_own_file(NULL, names, path) ? path : NULL);
  return 1;
}

void bind_open_system(lua_State *lua) {
  static const luaL_Reg functions[] = {{"clock_ms", get_clock},
                                       {"real_path", get_real_path},
                                       {"is_folder", is_folder},
                                       {"make_folder", make_folder},
                                       {"write_file", write_file},
                                       {"own_file", get_own_file},
                                       {0}};
  luaL_setfuncs(lua, functions, 0);
}
