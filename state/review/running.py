"""Run a command for the human, with its output as it comes and a way to stop it."""

import os
import selectors
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.review import runs
from ctx_tui.state.review.check_kinds import CheckKind
from ctx_tui.state.review.paths import Bookkeeping
from ctx_tui.state.review.recording import ran_on
from ctx_tui.state.review.runs import Result, Run
from ctx_tui.state.review.shell_line import checks_in, steps_of
from ctx_tui.state.review.store import ObjectStore
from ctx_tui.state.review.summaries import plain_output

_GIT_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
_LONGEST_LINE = 65536
_GRACE_SECONDS = 2


class Cancelled(Refusal):
    """The human stopped it."""


@dataclass(frozen=True)
class JobWatcher:
    """Whoever follows a long job."""

    say: Callable[[str], None] = lambda line: None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def stop_if_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("Cancelled.")


def run(
    words: Sequence[str], root: Path, watcher: JobWatcher, *, keeps_terminal: bool = False
) -> tuple[int, str]:
    """Its exit status and the end of its output. Only with `keeps_terminal` can it ask for a passphrase."""
    environment = {name: value for name, value in os.environ.items() if name not in _GIT_PLACES}
    kept: deque[str] = deque(maxlen=runs.OUTPUT_LINES * 5)

    def say(line: bytes) -> None:
        kept.append(plain_output(line.decode("utf-8", "replace").removesuffix("\r")))
        watcher.say(kept[-1])

    with subprocess.Popen(
        words,
        cwd=root,
        env=environment | {"PYTHONUNBUFFERED": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=not keeps_terminal,
    ) as process:
        try:
            _follow(process, watcher, say)
        except BaseException:
            _end(process, os.kill if keeps_terminal else os.killpg)
            raise
    return process.returncode, "\n".join(kept)


def _follow(process: "subprocess.Popen[bytes]", watcher: JobWatcher, say: Callable[[bytes], None]) -> None:
    """Until it has ended and is quiet. A server that it left behind may hold the pipe open for ever."""
    assert process.stdout
    rest, is_open = b"", True
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while True:
            watcher.stop_if_cancelled()
            has_ended = process.poll() is not None
            if is_open and selector.select(0 if has_ended else 0.05):
                chunk = os.read(process.stdout.fileno(), _LONGEST_LINE)
                *lines, rest = (rest + chunk).split(b"\n")
                is_open, rest = bool(chunk), rest[-_LONGEST_LINE:]
                for line in lines:
                    say(line)
            elif has_ended:
                break
            elif not is_open:
                watcher.cancelled.wait(0.005)
    if rest:
        say(rest)


def _end(process: "subprocess.Popen[bytes]", send: Callable[[int, int], None]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        send(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)
        if send is os.killpg or process.poll() is None:
            send(process.pid, signal.SIGKILL)


def run_check(
    store: ObjectStore, command: str, branch: str, by: str, bookkeeping: Bookkeeping, watcher: JobWatcher
) -> Run:
    """Run an approved command in the store's checkout, and record it as the hooks would."""
    watcher.say(f"$ {command}")
    before = store.content().tree
    status, output = run(["bash", "-o", "pipefail", "-c", command], store.root, watcher)
    steps = checks_in(command, "", [command])
    only = steps[0] if len(steps) == 1 == len(steps_of(command)) and not steps[0].folder else None
    made = Run(
        command=command,
        name=only.check.name if only else command,
        kind=only.check.kind if only else CheckKind.ANY,
        operands=only.check.operands if only else (),
        result=Result.FAILED if status else Result.PASSED,
        output=runs.end_of(output),
        root=str(store.root),
        branch=branch,
        tree=ran_on(store, before, store.content().tree, bookkeeping),
        by=by,
    )
    runs.record(store.workspace, made)
    return made
