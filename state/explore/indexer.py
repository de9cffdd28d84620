"""Update the index for the app, in a process of its own: it then costs the screen no time and no memory."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from ctx_tui.state.repo.problems import Problem, ProblemCode

_PAUSE_SECONDS = 1.0


@dataclass(frozen=True)
class Indexing:
    what: str = ""
    """Empty once it is done."""
    done: int = 0
    total: int = 0
    problems: tuple[Problem, ...] = ()


class Indexer:
    def __init__(self, root: Path, report: Callable[[Indexing], object]) -> None:
        self._root, self._report = root, report
        self._wanted, self._stopped = threading.Event(), threading.Event()
        self._process: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._loop, daemon=True)

    def request(self) -> None:
        """Requests that come during an update lead to one more."""
        self._wanted.set()
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopped.set()
        self._wanted.set()
        if self._process:
            self._process.kill()

    def _loop(self) -> None:
        while self._wanted.wait() and not self._stopped.is_set():
            self._wanted.clear()
            try:
                problems = self._update()
            except OSError as error:
                problems = (Problem(".", 1, f"The index cannot be updated: {error}.", ProblemCode.INDEX),)
            self._report(Indexing(problems=problems))
            self._stopped.wait(_PAUSE_SECONDS)

    def _update(self) -> tuple[Problem, ...]:
        command = [sys.executable, "-P", "-m", __name__, str(self._root)]  # -P: import nothing from the repo
        quiet = subprocess.DEVNULL
        with subprocess.Popen(
            command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, text=True
        ) as process:
            self._process = process
            for said in map(json.loads, process.stdout or ()):
                if isinstance(said, list):
                    return tuple(Problem(**fields | {"code": ProblemCode(fields["code"])}) for fields in said)
                self._report(Indexing(**said))
        raise OSError(f"its process ended with status {process.returncode}; run `ctx-tui index update`")


def _main(root: str) -> None:
    """Prints a line for each step, and last a list of problems."""
    from ctx_tui.state.explore.library import Library
    from ctx_tui.state.repo.logs import explained
    from ctx_tui.state.repo.workspace import Workspace
    from ctx_tui.state.snapshot.reader import Reader

    def progress(what: str, done: int, total: int) -> None:
        print(json.dumps({"what": what, "done": done, "total": total}), flush=True)

    with suppress(OSError):
        os.nice(10)
    try:
        problems = Library.current(Reader(Workspace.open(Path(root))), progress).problems()
    except Exception as error:
        problems = [Problem(".", 1, explained(error), ProblemCode.INDEX)]
    print(json.dumps(list(map(asdict, problems))), flush=True)


if __name__ == "__main__":
    _main(sys.argv[1])
