"""Measure what docs/performance.md reports. Run it on a quiet machine: `make bench`."""

import argparse
import json
import os
import shutil
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import age
import earlier
import repos
import reviewing
from measure import (
    alternately,
    idle_share,
    megabytes,
    run_quietly,
    settle,
    spread,
    start_up,
    timed,
    until_idle,
    until_output,
)

from support import boards
from support.agent import Agent
from support.repo import Repo
from support.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("painted")
Empty().run()
"""


@contextmanager
def idle_app(repo):
    with Terminal(["ctx-tui"], repo.root) as terminal:
        until_idle(terminal)
        yield terminal


def paint(repo):
    ours, empty = alternately(
        15,
        lambda: start_up(["ctx-tui"], repo.root, "item1"),
        lambda: start_up([PYTHON, "-c", EMPTY_APP], repo.root, "painted"),
    )
    yield f"First paint with data: {ours:.0f} ms; empty app {empty:.0f} ms; {ours / empty:.2f}x"


def forget_docs(repo):
    for cached in (repo.root / ".ctx/local/cache").glob("docs-*"):
        cached.unlink()


def live(repo):
    forget_docs(repo)
    with idle_app(repo) as terminal:
        yield f"Memory after the first check of the docs: {megabytes(terminal.process.pid):.0f} MB"
    with idle_app(repo) as terminal:
        mailbox, samples, verdicts = repo.read(boards.MAILBOX), [], []
        for number in range(40):
            repo.write(boards.MAILBOX, boards.mailbox(messages=boards.message(f"to_{number}_")))
            samples.append(timed(until_output, terminal, f"to_{number}_"))
            settle(terminal, 0.4)
        repo.write(boards.MAILBOX, mailbox)
        for old, new, shown in [("20", "25", "1 to verify"), ("25", "20", " fresh")] * 10:
            settle(terminal, 1.5)
            repo.replace("app/tax.py", old, new)
            verdicts.append(timed(until_output, terminal, shown))
        yield f"File change to screen: {spread(samples)}"
        yield f"Edit to a new doc verdict on screen: {spread(verdicts)}"
        until_idle(terminal)
        yield f"Idle CPU: {idle_share(terminal):.2%}; memory: {megabytes(terminal.process.pid):.0f} MB"


@contextmanager
def writing(repo, per_second):
    """Like an agent: it edits source files, creates some, and now and then writes to the mailbox."""
    stop, paths = threading.Event(), sorted((repo.root / "pkg1").rglob("m*.py"))[:300]

    def write():
        for number in range(10**9):
            if stop.wait(1 / per_second):
                return
            if number % 50 == 0:
                repo.write(boards.MAILBOX, boards.mailbox(messages=boards.message(f"to_{number}_")))
            path = paths[number % len(paths)]
            path = path if number % 10 else path.with_name(f"new{number % 500}.py")
            path.write_text(f"import pkg2\n\nx = {number}\n")

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
        repo.git("checkout", "-q", "--", "pkg1", boards.MAILBOX)
        repo.git("clean", "-fq", "pkg1")


def keys(repo):
    def presses(terminal):
        """Until the pane's counter shows the new row."""
        samples = []
        for key, row in [*(("j", n) for n in range(2, 12)), *(("k", n) for n in range(10, 0, -1))] * 5:
            terminal.type(key)
            samples.append(timed(until_output, terminal, f" {row}/"))
            settle(terminal, 0.11)
        return spread(samples)

    with idle_app(repo) as terminal:
        yield f"Key to repaint: {presses(terminal)}"
        with writing(repo, 50):
            settle(terminal, 1)
            yield f"Key to repaint, with 50 writes a second: {presses(terminal)}"


def memory(repo):
    with idle_app(repo) as terminal:
        sizes = [megabytes(terminal.process.pid)]
        for _ in range(5):
            with writing(repo, 250):
                settle(terminal, 10)
            until_idle(terminal)
            sizes.append(megabytes(terminal.process.pid))
    yield f"Memory, then after each 2,000 or more writes: {', '.join(f'{size:.0f}' for size in sizes)} MB"


def certify(repo):
    with idle_app(repo) as terminal:
        samples = []
        for _ in range(20):
            waiting = repo.spawn("gate", "wait", repo.request("agent_0"))
            until_output(terminal, "(engineer)")
            settle(terminal, 1.5)
            terminal.type("c")
            until_output(terminal, "enter confirm")
            settle(terminal, 0.7)
            terminal.type("\r")
            drain = threading.Thread(target=settle, args=(terminal, 1))
            drain.start()
            samples.append(timed(waiting.communicate))
            drain.join()
    yield f"c confirmed to the waiting agent's return: {spread(samples)}"


def finished(repo):
    agent = Agent(repo, session="finishing", spawns=True).certified("finisher")
    with idle_app(repo) as terminal:
        samples = []
        for number in range(20):
            agent.send("prompt", prompt="Go on")
            settle(terminal, 1.5)
            start = time.perf_counter()
            with agent.start("stop", last_assistant_message=f"Turn_{number}_"):
                until_output(terminal, f"Turn_{number}_")
                samples.append((time.perf_counter() - start) * 1000)
        in_hook, after_hook = [], []
        for number in range(10):
            agent.send("prompt", prompt="Edit it")
            edited = repo.root / "pkg3/part0/m3.py"
            repo.append(edited, f"x = {number}\n")
            agent.send("result", tool_name="Write", tool_input={"file_path": str(edited)})
            settle(terminal, 1.5)
            in_hook.append(timed(partial(agent.send, "stop", last_assistant_message=f"Wrote_{number}_")))
            after_hook.append(timed(until_output, terminal, f"Wrote_{number}_"))
    agent.send("SessionEnd")
    repo.git("checkout", "-q", "--", "pkg3")
    yield f"From the start of the stop hook to the finished turn on screen: {spread(samples)}"
    yield f"After a turn that wrote, the stop hook: {spread(in_hook)}; from its end: {spread(after_hook)}"


def hook(repo):
    agent = Agent(repo).certified()
    for what, command in (
        ("a command", "cd app && python seed.py | tail -5"),
        ("a check", "pytest -q | tail -5"),
    ):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(repo.root)}
        payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s1", **call})
        run_hook = partial(run_quietly, repo, "ctx-tui", "hook", "claude", stdin=payload)
        assert run_hook() == ""
        rest = partial(time.sleep, 1 if what == "a check" else 0)  # while the check's content is noted
        ours, bare = alternately(
            40,
            lambda run=run_hook, rest=rest: (timed(run), rest())[0],
            lambda: timed(run_quietly, repo, PYTHON, "-c", "pass"),
        )
        yield f"Hook before {what}: {ours:.0f} ms; bare Python {bare:.0f} ms; {ours / bare:.2f}x"
    agent.send("SessionEnd")


def docs(repo):
    def after_an_edit(*command):
        repo.append("pkg3/part0/m3.py", "# edited\n")
        return timed(run_quietly, repo, *command)

    forget_docs(repo)
    cold = after_an_edit("ctx-tui", "docs", "status")
    ours, slate = alternately(
        5, lambda: after_an_edit("ctx-tui", "docs", "status"), lambda: after_an_edit("slate", "status")
    )
    yield (
        f"docs status after one edit: {ours:.0f} ms; slate status {slate:.0f} ms; {slate / ours:.1f}x; "
        f"with no cache {cold:.0f} ms"
    )


def index(repo):
    words, edited = repos.vocabulary(), repo.git("ls-files").split()[0]
    shutil.rmtree(repo.root / ".ctx", ignore_errors=True)
    yield f"First index: {timed(run_quietly, repo, 'ctx-tui', 'index', 'update') / 1000:.1f} s"
    updates, packs = [], []
    for number in range(20):
        repo.append(edited, f"x = {number}\n")
        repo.commit()
        updates.append(timed(run_quietly, repo, "ctx-tui", "index", "update"))
        packs.append(
            timed(
                run_quietly,
                repo,
                "ctx-tui",
                "pack",
                "build",
                *(words[number + step] for step in (0, 9, 90, 900, 3000)),
            )
        )
    yield f"Update after one commit: {spread(updates)}"
    yield f"Pack: {spread(packs)}"
    with idle_app(repo) as terminal:
        terminal.type("F")
        until_idle(terminal)
        samples = []
        for number in range(8):
            for key in f"{words[number**4]} {words[number * 7 + 1]}":
                terminal.type(key)
                samples += [timed(until_output, terminal, "Search · ")] if key != " " else []
                settle(terminal, 0.35)
            terminal.type("\x15")
            settle(terminal, 0.2)
    yield f"Search in the app, from a key to its results: {spread(samples)}"


def outline(repo):
    repo.write(
        "docs/big.md",
        "# Big\n" + "".join(f"## Part {n}\n" + f"Some more words of part {n}.\n" * 75 for n in range(1000)),
    )
    with idle_app(repo) as terminal:
        terminal.type("6/big\r")
        samples = []
        for _ in range(20):
            settle(terminal, 0.5)
            terminal.type("z")
            samples.append(timed(until_output, terminal, "Part 9"))
            terminal.type("\x1b")
    shutil.rmtree(repo.root / "docs")
    yield f"A 2 MB document's outline: {spread(samples)}"


def fleet(folder):
    start = time.perf_counter()
    with Terminal(["ctx-tui", "fleet", "."], folder.root) as terminal:
        until_output(terminal, "From")
        first = time.perf_counter() - start
        until_output(terminal, "50 waiting")
        yield f"First row: {first * 1000:.0f} ms; all fifty: {(time.perf_counter() - start) * 1000:.0f} ms"
        until_idle(terminal)
        yield f"Idle CPU: {idle_share(terminal):.1%}; memory: {megabytes(terminal.process.pid):.0f} MB"


def first_hunk(repo):
    return reviewing.first_hunk(repo, lambda: start_up([PYTHON, "-c", EMPTY_APP], repo.root, "painted"))


def recording(repo):
    return reviewing.recording(repo, PYTHON)


PYTHON = sys.executable
PLAN = {
    "usual": (
        partial(repos.working_repo, scale=1),
        (paint, live, keys, certify, finished, hook, recording, memory, outline),
    ),
    "earlier": (earlier.side_by_side, (earlier.compared,)),
    "large": (partial(repos.working_repo, scale=10), (paint, live, keys, hook, docs)),
    "history": (repos.history_repo, (index,)),
    "change": (partial(repos.changed_repo, files=200), (first_hunk,)),
    "huge-change": (partial(repos.changed_repo, files=2000), (reviewing.review_keys,)),
    "aged": (partial(age.new_and_aged, scale=1), (age.hooks, age.paint)),
    "ancient": (partial(age.new_and_aged, scale=10), (age.hooks, age.paint)),
    "fifty": (repos.many_repos, (fleet,)),
}


def install(folder):
    """As a user has it: an editable install slows every start of Python, which would flatter our ratios."""
    project = Repo(Path(__file__).parents[2])
    run_quietly(project, sys.executable, "-m", "venv", str(folder))
    run_quietly(project, str(folder / "bin/pip"), "install", "--quiet", ".")
    return str(folder / "bin/python")


def main():
    global PYTHON
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="repositories or measures, such as `usual` or `large.paint`")
    parser.add_argument("--keep", type=Path, help="a folder in which the repositories are kept between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        PYTHON = install(folder / "env")
        for_pip = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
        path = os.pathsep.join(
            (str(Path(PYTHON).parent), str(Path(sys.executable).parent), os.environ["PATH"])
        )
        os.environ.clear()
        os.environ.update(for_pip, PATH=path, HOME=scratch, LANG="C.UTF-8", GIT_CONFIG_NOSYSTEM="1")
        Path(scratch, ".gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        )
        for name, (generate, measures) in PLAN.items():
            for measure in measures:
                if not options.only or {name, f"{name}.{measure.__name__}"} & set(options.only):
                    if not (folder / name).exists():
                        generate(folder / name)
                    for line in measure(Repo(folder / name)):
                        print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
