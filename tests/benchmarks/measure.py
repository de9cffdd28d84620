"""Clocks and meters."""

import os
import statistics
import subprocess
import time
from pathlib import Path

from support.terminal import Terminal


def timed(action, *arguments):
    """In milliseconds."""
    start = time.perf_counter()
    action(*arguments)
    return (time.perf_counter() - start) * 1000


def alternately(runs, *actions):
    """The median of each, taken in turns so that noise falls on all alike."""
    samples = [[action() for action in actions] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def spread(samples):
    return f"median {statistics.median(samples):.0f} ms, p95 {statistics.quantiles(samples, n=20)[-1]:.0f} ms"


def until_output(terminal, text):
    """Reads raw bytes: emulating the terminal would take longer than the app does."""
    seen, deadline = b"", time.monotonic() + 180
    while text.encode() not in seen:
        assert time.monotonic() < deadline, f"never saw {text}"
        seen = seen[-200:] + terminal.read(0.01)


def start_up(command, root, text):
    start = time.perf_counter()
    with Terminal(command, root) as terminal:
        until_output(terminal, text)
        return (time.perf_counter() - start) * 1000


def settle(terminal, seconds):
    deadline = time.monotonic() + seconds
    while (left := deadline - time.monotonic()) > 0:
        terminal.read(min(left, 0.05))
        terminal.raw = b""


def until_idle(terminal):
    """Until the app and its indexer have finished starting."""
    pid = terminal.process.pid
    settle(terminal, 4)
    while True:
        before = cpu_seconds(pid)
        settle(terminal, 1)
        indexing = subprocess.run(["pgrep", "-P", str(pid), "-f", "indexer"], capture_output=True).stdout
        if cpu_seconds(pid) - before < 0.1 and not indexing:
            return


def run_quietly(repo, *command, stdin=""):
    return subprocess.run(
        command, cwd=repo.root, input=stdin, capture_output=True, text=True, check=True
    ).stdout


def cpu_seconds(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def idle_share(terminal, seconds=40):
    before = cpu_seconds(terminal.process.pid)
    settle(terminal, seconds)
    return (cpu_seconds(terminal.process.pid) - before) / seconds


def megabytes(pid):
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
