"""The process that holds a desk's network namespace: `unshare --net python namespace.py PORT TMUX_SOCKET`.

Its standard input is a socket to the test. It sends back a listening socket, on which the test serves the
model, and runs the tmux server. When the test hangs up or dies, it ends all that was started inside.
"""

import ctypes
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def reap():
    """So that no orphan that has ended looks alive."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def end_children():
    """As subreaper we inherit each orphan in turn, daemons included."""
    while pids := Path(f"/proc/self/task/{os.getpid()}/children").read_text().split():
        for pid in map(int, pids):
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def main(port, tmux_socket):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        sys.exit("not isolated: the network has more than loopback")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    test = socket.socket(fileno=0)
    with socket.create_server(("127.0.0.1", int(port))) as listener:
        socket.send_fds(test, [b"."], [listener.fileno()])
    try:
        settings = Path.home() / ".tmux.conf"
        subprocess.Popen(["tmux", "-D", "-f", settings, "-S", tmux_socket], stdin=subprocess.DEVNULL)
        while not select.select([test], [], [], 0.1)[0]:
            reap()
    finally:
        end_children()


if __name__ == "__main__":
    main(*sys.argv[1:])
