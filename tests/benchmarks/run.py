"""Measure what docs/performance.md reports.

Run it on a quiet machine: `make bench`, or name some sections.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support import boards
from support.agent import Agent
from support.repo import FILES, Repo
from support.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""


def source_files(total):
    return {
        f"pkg{n % 20}/part{n // 20 % 100}/m{n}.py": (
            f"import pkg{(n + 1) % 20}\n\n\ndef f{n}():\n    return {n}\n"
        )
        for n in range(total)
    }


def usual_repo(folder):
    """7,000 files, 200 tickets (one of 250 KB), 20 active rows and 12 agents."""
    repo = Repo.create(folder / "usual", FILES | source_files(7000))
    repo.ctx("init")
    note = boards.note("FACT", "The rate is flat. " * 12, rest="  EVIDENCE: app/tax.py:4-5\n")
    for number in range(200):
        content = boards.ticket("review" if number < 20 else "ready", note * (800 if number == 7 else 12))
        repo.write(f"context_compass/{boards.ticket_path(f'item{number}')}", content)
    repo.write(
        boards.ATTENTION,
        boards.attention("".join(boards.row(f"item{n}", status="review") for n in range(20))),
    )
    for number in range(12):
        repo.ctx("gate", "certify", repo.request(f"agent_{number}"), "--yes")
    repo.ctx("agent", "enable", "claude", "--yes")
    repo.commit()
    return repo


def timed(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def alternately(runs, *actions):
    """The median of each, taken in turns so that noise falls on all alike."""
    samples = [[action() for action in actions] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*samples, strict=True)]


def until_output(terminal, text):
    """Reads raw bytes: emulating the terminal would take longer than the app does."""
    seen, deadline = b"", time.monotonic() + 60
    while text.encode() not in seen:
        assert time.monotonic() < deadline, f"never saw {text}"
        seen += terminal.read(0.01)


def settle(terminal, seconds):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        terminal.read()


def spread(samples):
    return f"median {statistics.median(samples):.0f} ms, p95 {statistics.quantiles(samples, n=20)[-1]:.0f} ms"


def run_quietly(repo, *command, stdin=""):
    return subprocess.run(
        command, cwd=repo.root, input=stdin, capture_output=True, text=True, check=True
    ).stdout


def first_paint(repo):
    def paint(command, text):
        start = time.perf_counter()
        with Terminal(command, repo.root) as terminal:
            until_output(terminal, text)
            return (time.perf_counter() - start) * 1000

    ours, empty = alternately(
        15, lambda: paint(["ctx-tui"], "item1"), lambda: paint([sys.executable, "-c", EMPTY_APP], "painted")
    )
    print(f"First paint with data: {ours:.0f} ms; empty app {empty:.0f} ms; {ours / empty:.2f}x")


def file_to_screen(repo):
    with Terminal(["ctx-tui"], repo.root) as terminal:
        settle(terminal, 6)
        samples = []
        for number in range(40):
            repo.write(boards.MAILBOX, boards.mailbox(messages=boards.message(f"to_{number}_")))
            samples.append(timed(lambda number=number: until_output(terminal, f"to_{number}_")))
            settle(terminal, 0.4)
        settle(terminal, 2)
        before = cpu_seconds(terminal.process.pid)
        settle(terminal, 21)
        idle = (cpu_seconds(terminal.process.pid) - before) / 21
        memory = int(Path(f"/proc/{terminal.process.pid}/statm").read_text().split()[1]) * os.sysconf(
            "SC_PAGESIZE"
        )
    print(f"File change to screen: {spread(samples)}\nIdle CPU: {idle:.1%}; memory: {memory / 1e6:.0f} MB")


def cpu_seconds(pid):
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def hook(repo):
    repo.ctx("policy", "apply", "prohibit run git push", "--yes")
    Agent(repo).certified()
    call = {"tool_name": "Bash", "tool_input": {"command": "cd app && pytest -q | tail -5"}}
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(repo.root), **call})
    assert run_quietly(repo, "ctx-tui", "hook", "claude", stdin=payload) == ""
    ours, bare = alternately(
        60,
        lambda: timed(lambda: run_quietly(repo, "ctx-tui", "hook", "claude", stdin=payload)),
        lambda: timed(lambda: run_quietly(repo, sys.executable, "-c", "pass")),
    )
    print(f"Hook for a certified agent: {ours:.0f} ms; bare Python {bare:.0f} ms; {ours / bare:.2f}x")


def large_docs(folder):
    repo = Repo.create(folder / "large", FILES | source_files(50_000))
    run_quietly(repo, "slate", "init")
    repo.append(".slate/modules.md", "\n- `tax.rate` returns 20.\n")
    repo.ctx("docs", "sync")
    repo.ctx("docs", "mark", "modules")
    repo.commit()
    repo.git("gc", "-q")
    shutil.rmtree(repo.root / ".ctx/local/cache", ignore_errors=True)
    cold = timed(lambda: run_quietly(repo, "ctx-tui", "docs", "status"))

    def after_an_edit(*command):
        repo.append("pkg3/part0/m3.py", "# edited\n")
        return timed(lambda: run_quietly(repo, *command))

    ours, slate = alternately(
        5, lambda: after_an_edit("ctx-tui", "docs", "status"), lambda: after_an_edit("slate", "status")
    )
    print(
        f"docs status after one edit: {ours:.0f} ms; slate status {slate:.0f} ms; "
        f"{slate / ours:.1f}x; with no cache {cold:.0f} ms"
    )
    with Terminal(["ctx-tui"], repo.root) as terminal:
        until_output(terminal, "6 fresh")
        settle(terminal, 6)
        samples = []
        for old, new, shown in [("20", "25", "1 to verify"), ("25", "20", "6 fresh")] * 10:
            repo.replace("app/tax.py", old, new)
            samples.append(timed(lambda shown=shown: until_output(terminal, shown)))
            settle(terminal, 0.7)
    print(f"Edit to new doc verdict on screen: {spread(samples)}")
    repo.ctx("agent", "enable", "claude", "--yes")
    hook(repo)


def main():
    wanted = sys.argv[1:] or ["paint", "live", "hook", "docs"]
    with tempfile.TemporaryDirectory() as scratch:
        path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
        os.environ.clear()
        os.environ.update(PATH=path, HOME=scratch, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        Path(scratch, ".gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        )
        sections = [
            run
            for name, run in (("paint", first_paint), ("live", file_to_screen), ("hook", hook))
            if name in wanted
        ]
        repo = usual_repo(Path(scratch)) if sections else None
        for section in sections:
            section(repo)
        if "docs" in wanted:
            large_docs(Path(scratch))


if __name__ == "__main__":
    main()
