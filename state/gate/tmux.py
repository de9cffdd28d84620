"""What we ask of tmux. No text given here is read by a shell, or as a tmux command or format."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ctx_tui.state.gate.processes import Seat, this_machine
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import decode, one_line

_PATIENCE_SECONDS = 5
_MARK = "@ctx-tui-agent"


@dataclass(frozen=True)
class PaneView:
    lines: Sequence[str]
    """With the escape sequences that colour them."""
    column: int
    row: int
    """Of the cursor."""


def own_socket() -> str:
    """Empty outside tmux."""
    return os.environ.get("TMUX", "").rsplit(",", 2)[0]


def _run(socket: str, *words: str, stdin: str = "") -> str:
    command = [
        *("tmux", "-u", "-S", socket),
        *(word[:-1] + r"\;" if word.endswith(";") else word for word in words),  # or it would end the command
    ]
    try:
        done = subprocess.run(
            command, input=stdin.encode(errors="replace"), capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Refusal(f"tmux cannot be run ({error})") from None
    if done.returncode:
        raise Refusal(f"tmux says: {one_line(decode(done.stderr))}")
    return decode(done.stdout)


def _facts(seat: Seat, *names: str) -> list[str]:
    """Refuses if the pane is no longer the one that the agent runs in."""
    wanted = " ".join(f"#{{{name}}}" for name in ("pane_tty", "pane_dead", *names))
    facts = _run(seat.tmux, "display-message", "-p", "-t", seat.pane, wanted).split()
    if facts[:2] != [seat.tty, "0"]:
        raise Refusal("its tmux pane has closed, or runs something else")
    return facts[2:]


def view(seat: Seat) -> PaneView:
    """Of a pane that keys would go to, and to it alone."""
    in_mode, is_off, column, row = _facts(seat, "pane_in_mode", "pane_input_off", "cursor_x", "cursor_y")
    if in_mode != "0" or is_off != "0":
        raise Refusal("its pane is in copy mode, or takes no input")
    lines = _run(seat.tmux, "capture-pane", "-p", "-e", "-t", seat.pane).split("\n")
    return PaneView(lines, int(column), int(row))


def paste(seat: Seat, text: str, *, bracketed: bool = True) -> None:
    """Unlike `send-keys`, this never reaches the panes that are synchronized with this one."""
    buffer = f"ctx-tui-{os.getpid()}-{time.monotonic_ns()}"
    _run(seat.tmux, "load-buffer", "-b", buffer, "-", stdin=text)
    _run(seat.tmux, "paste-buffer", "-d", *(["-p"] if bracketed else []), "-b", buffer, "-t", seat.pane)


@dataclass(frozen=True)
class Viewer:
    """A terminal that has a pane in front."""

    idle_seconds: float
    reports_focus: bool
    """Otherwise it may be behind another window."""


def viewer_of(seat: Seat) -> Viewer | None:
    """Of the terminals that may have the focus, only the one used last counts."""
    try:
        wanted = "#{client_activity} #{pane_tty} #{focus-events} #{client_flags}"
        clients = _run(seat.tmux, "list-clients", "-F", wanted) if seat.pane else ""
    except Refusal:
        return None
    rows = [row for line in clients.splitlines() if len(row := line.split()) == 4 and "focused" in row[3]]
    if not rows or (last := max(rows))[1] != seat.tty:
        return None
    return Viewer(time.time() - float(last[0]), last[2] in ("1", "on"))


def attach_command(seat: Seat) -> list[str]:
    return ["tmux", "-S", seat.tmux, "attach-session", "-t", seat.pane]


def go_to(seat: Seat) -> bool:
    """Bring the pane to the front. False if we are not on its server, and must still attach."""
    _facts(seat)
    _run(seat.tmux, "select-window", "-t", seat.pane)
    _run(seat.tmux, "select-pane", "-t", seat.pane)
    if own_socket() != seat.tmux:
        return False
    ours = os.environ.get("TMUX_PANE", "")
    sessions = {_run(seat.tmux, "display-message", "-p", "-t", p, "#{session_id}") for p in (ours, seat.pane)}
    if len(sessions) > 1:
        _run(seat.tmux, "switch-client", "-t", seat.pane)
    return True


def open_window(name: str, folder: Path, command: Sequence[str], mark: str, variables: Sequence[str]) -> None:
    """In our own session, behind the current window, with our values of these `variables`."""
    name, start = (text.replace("#", "##") for text in (name, str(folder)))
    options = ("-d", "-P", "-F", "#{pane_id}", "-n", name, "-c", start)
    ours = (f"{name}={os.environ[name]}" for name in variables if name in os.environ)
    pane = _run(own_socket(), "new-window", *options, "--", "env", *ours, *command).strip()
    _run(own_socket(), "set-option", "-p", "-t", pane, _MARK, mark)
    with suppress(Refusal):  # before tmux 3.2, an error goes with its window
        _run(own_socket(), "set-option", "-p", "-t", pane, "remain-on-exit", "failed")


def mark_of(seat: Seat) -> str:
    """The one that `open_window` gave its pane. Empty if someone else opened it."""
    return " ".join(_facts(seat, _MARK))


def close(seat: Seat) -> None:
    _facts(seat)
    _run(seat.tmux, "kill-pane", "-t", seat.pane)


def started_pane(mark: str) -> Seat | None:
    wanted = f"#{{pane_id}} #{{pane_tty}} #{{pane_pid}} #{{pane_dead}} #{{{_MARK}}}"
    with suppress(Refusal):
        for line in _run(own_socket(), "list-panes", "-a", "-F", wanted).splitlines() if own_socket() else ():
            if line.endswith(f" 0 {mark}"):
                pane, tty, pid = line.split()[:3]
                return Seat(int(pid), "", this_machine(), tty, own_socket(), pane)
    return None
