"""Runs a command in a pseudo-terminal, and plays the user.

Standard input is a JSON list of [keys to type, regular expression to wait for]. It ends with the
command's status, or fails with all that the terminal showed.
"""
import json
import os
import pty
import re
import select
import signal
import sys
import termios

PATIENCE = 20  # seconds

script = json.load(sys.stdin)
child, terminal = pty.fork()
if not child:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvp(sys.argv[1], sys.argv[1:])
termios.tcsetwinsize(terminal, (24, 200))


def read():
    try:
        return os.read(terminal, 4096) if select.select([terminal], [], [], PATIENCE)[0] else b""
    except OSError:
        return b""


shown, start = b"", 0
for keys, expected in script:
    os.write(terminal, keys.encode())
    while not (found := re.compile(expected.encode(), re.S).search(shown, start)):
        more = read()
        if not more:
            os.kill(child, signal.SIGKILL)
            sys.exit(f"after {keys!r}, no {expected!r} in:\n{shown.decode(errors='replace')}")
        shown += more.replace(b"\r", b"")
    start = found.end()
signal.alarm(PATIENCE)  # a command that does not end fails the test, and is hung up on
while read():
    pass
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
