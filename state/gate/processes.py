"""The process behind an agent run: which it is, where its terminal is, and whether it still runs."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from ctx_tui.state.repo.locate import is_running

if TYPE_CHECKING:
    from psutil import Process

    from ctx_tui.state.hosts.host import Host

_SHELLS = ("sh", "dash", "bash", "zsh")
_CLOCK_SLACK = 1
"""A process's start is counted from a boot time in whole seconds."""
_EDITORS = ("vi", "vim", "nvim", "nano", "pico", "emacs", "hx", "micro", "less")


@dataclass(frozen=True)
class Seat:
    """Where a host runs. All is empty if we could not tell."""

    pid: int = 0
    program: str = ""
    """The process's name, as its id may be used again."""
    machine: str = ""
    tty: str = ""
    tmux: str = ""
    """The socket of the server that has its pane."""
    pane: str = ""
    daemon: int = 0
    """The host's daemon, if that runs the session, and the process is only its terminal."""

    @property
    def is_visible(self) -> bool:
        """From a container or another machine, its process id means nothing."""
        return bool(self.pid) and self.machine == this_machine()


@cache
def this_machine() -> str:
    """A Mac's host name changes with its network, and it has no containers that share its processes."""
    try:
        return f"{os.uname().nodename} {os.readlink('/proc/self/ns/pid')}"
    except OSError:
        return f"{os.uname().sysname} {os.path.expanduser('~')}"


def is_alive(pid: int, program: str = "") -> bool:
    """Slower than `is_running`, and not misled by a zombie or by an id that was used again."""
    if not is_running(pid):
        return False
    import psutil

    try:
        process = psutil.Process(pid)
        return process.status() != psutil.STATUS_ZOMBIE and program in ("", process.name())
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)


def has_the_terminal(seat: Seat) -> bool:
    """False once it is suspended, or an editor or another program that it opened takes the keys."""
    import psutil

    with suppress(psutil.Error, OSError):
        process = psutil.Process(seat.pid)
        readers = (child for child in process.children(recursive=True) if child.terminal() == seat.tty)
        is_editing = any(child.name() in _EDITORS for child in readers)
        return process.name() == seat.program and process.status() != psutil.STATUS_STOPPED and not is_editing
    return False


def runs_under(seats: Collection[Seat]) -> bool:
    """Whether one of these hosts started this process."""
    import psutil

    hosts = {
        pid for seat in seats if seat.machine == this_machine() for pid in (seat.pid, seat.daemon) if pid
    }
    return any(parent.pid in hosts for parent in psutil.Process().parents())


def runs_command(seat: Seat, command: str, since: float, own: Mapping[str, str]) -> bool:
    """Whether the host has started this shell command since then, and it still runs.

    A daemon serves several sessions, so a process with other values of the `own` variables does not count.
    """
    import psutil

    started: list[Process] = []
    with suppress(psutil.Error):
        if seat.machine == this_machine() and (host := seat.daemon or seat.pid):
            started = psutil.Process(host).children(recursive=True)
    for process in started:
        with suppress(psutil.Error):
            if process.create_time() >= since - _CLOCK_SLACK and _is_command(process.cmdline(), command):
                environment = process.environ()
                if all(environment.get(name, value) == value for name, value in own.items()):
                    return True
    return False


def _is_command(words: list[str], command: str) -> bool:
    """A shell has its text as an argument, until it becomes the last program in it."""
    if words and os.path.basename(words[0]) in _SHELLS:
        whole = rf"(?<![^\s'\"({{;]){re.escape(command)}(?![^\s'\")}};])"
        if any(re.search(whole, word) for word in words[1:]):
            return True
    try:
        program, *arguments = shlex.split(re.split(r"&&|\|\||[;\n]", command)[-1])
    except ValueError:
        return False
    found = words[-len(arguments) - 1 :]
    return found[1:] == arguments and [*map(os.path.basename, found[:1])] == [os.path.basename(program)]


def seat_of_hook(host: Host, cwd: str, taken: Collection[int]) -> Seat:
    """That of the host which runs this hook. `taken` are the processes of other runs."""
    import psutil

    with suppress(psutil.Error, OSError):
        parents = (
            each
            for each in psutil.Process().parents()
            if each.cmdline()[1:2] != ["-c"] or each.name() not in _SHELLS
        )
        parent = next(parents, None)
        if parent and host.is_program([parent.name(), *parent.cmdline()[:4]]):
            if not host.is_daemon(parent.cmdline()):
                return _seat(parent)
            client = _client(parent, host, cwd, taken)
            return replace(_seat(client) if client else Seat(machine=this_machine()), daemon=parent.pid)
    return Seat()


def _client(daemon: Process, host: Host, cwd: str, taken: Collection[int]) -> Process | None:
    """A daemon runs the hooks of several terminals. Where two could be meant, neither is."""
    import psutil

    here = []
    for process in psutil.process_iter(["name"]):
        with suppress(psutil.Error):
            is_client = process.info["name"] == daemon.name() and not host.is_daemon(process.cmdline())
            if is_client and process.terminal() and process.cwd() == os.path.realpath(cwd):
                here.append(process)
    candidates = here if len(here) == 1 else [process for process in here if process.pid not in taken]
    return candidates[0] if len(candidates) == 1 else None


def _seat(process: Process) -> Seat:
    environment, tty = process.environ(), process.terminal() or ""
    socket, pane = environment.get("TMUX", "").rsplit(",", 2)[0], environment.get("TMUX_PANE", "")
    place = (socket, pane) if tty and socket and pane else ("", "")
    return Seat(process.pid, process.name(), this_machine(), tty, *place)


def variable_of(seat: Seat, name: str) -> str:
    import psutil

    try:
        return psutil.Process(seat.pid).environ().get(name, "") if seat.is_visible else ""
    except psutil.Error:
        return ""
