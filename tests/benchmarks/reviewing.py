"""The review screen, beside an empty Textual app and lazygit."""

import json
import shutil
import time
from contextlib import contextmanager
from pathlib import Path

from measure import alternately, peak_megabytes, run_quietly, settle, spread, timed, until_idle, until_output
from repos import new_word

from support.agent import Agent
from support.terminal import Terminal

FIRST_HUNK = new_word(0)
_LAZYGIT_SETTINGS = "disableStartupPopups: true\nupdate: {method: never}\ngit: {autoFetch: false}\n"


@contextmanager
def _lazygit(repo):
    settings = Path.home() / "lazygit.yml"
    settings.write_text(_LAZYGIT_SETTINGS + "gui: {showFileTree: false}\n")
    line = 'exec lazygit --use-config-file "$0" < "$(tty)"'  # opening it makes it the controlling terminal
    with Terminal(["sh", "-c", line, str(settings)], repo.root) as terminal:
        until_output(terminal, "\x1b[c")
        terminal.type("\x1b[?62c")  # it waits a second for the terminal to say what it is
        yield terminal


def first_hunk(repo, empty_app):
    def ours():
        """The first D of a new process, which also loads the screen's code."""
        with Terminal(["ctx-tui"], repo.root) as terminal:
            until_idle(terminal)
            terminal.type("D")
            return timed(until_output, terminal, FIRST_HUNK)

    def theirs():
        start = time.perf_counter()
        with _lazygit(repo) as terminal:
            until_output(terminal, FIRST_HUNK)
            return (time.perf_counter() - start) * 1000

    has_peer = shutil.which("lazygit")
    took, empty, *peer = alternately(9, ours, empty_app, *([theirs] if has_peer else []))
    beside = f"lazygit from its start {peer[0]:.0f} ms" if peer else "lazygit is not on PATH"
    yield f"D to the first hunk: {took:.0f} ms; empty app {empty:.0f} ms; {took / empty:.2f}x; {beside}"


def _presses(terminal, steps):
    samples = []
    for key, shown in steps:
        terminal.type(key)
        samples.append(timed(until_output, terminal, shown))
        settle(terminal, 0.11)
    return spread(samples)


def review_keys(repo):
    shutil.rmtree(repo.root / ".ctx/local/review", ignore_errors=True)
    with Terminal(["ctx-tui"], repo.root) as terminal:
        until_idle(terminal)
        terminal.type("D")
        yield f"D to the first hunk: {timed(until_output, terminal, FIRST_HUNK):.0f} ms"
        settle(terminal, 1)
        yield f"Next file: {_presses(terminal, (('}', new_word(n)) for n in range(1, 61)))}"
        hunks = [*(("]", n) for n in range(2, 6)), *(("[", n) for n in range(4, 0, -1))] * 8
        yield f"Next hunk: {_presses(terminal, ((key, f'hunk {n}/5') for key, n in hunks))}"
        yield f"Next line: {_presses(terminal, ((key, '▌') for key in ('j' * 30 + 'k' * 30)))}"
        yield f"Mark and go on: {_presses(terminal, ((' ', new_word(n)) for n in range(61, 121)))}"
        until_idle(terminal)
        yield f"Peak memory: {peak_megabytes(terminal.process.pid):.0f} MB"
    if shutil.which("lazygit"):
        with _lazygit(repo) as terminal:
            until_output(terminal, FIRST_HUNK)
            settle(terminal, 2)
            took = _presses(terminal, (("j", new_word(n)) for n in range(1, 61)))
            yield f"lazygit, next file: {took}; peak memory {peak_megabytes(terminal.process.pid):.0f} MB"


def recording(repo, python):
    """Both hook calls of one shell command."""
    Agent(repo).send("prompt", prompt="CERTIFY: APPROVED")

    def hook(event, command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": "ok"}}
        payload = json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(repo.root), **call})
        run_quietly(repo, "ctx-tui", "hook", "claude", stdin=payload)

    def calls(command):
        return lambda: sum(timed(hook, event, command) for event in ("PreToolUse", "PostToolUse"))

    other, check, bare = alternately(
        15,
        calls("ls -l | tail"),
        calls("pytest -q"),
        lambda: 2 * timed(run_quietly, repo, python, "-c", "pass"),
    )
    yield (
        f"Hooks before and after a command: {other:.0f} ms, {other / bare:.2f}x two bare Pythons; "
        f"if it is a test run, {check:.0f} ms"
    )
