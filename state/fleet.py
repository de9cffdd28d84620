"""Many repositories at once."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.repo import change, locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.checks import full_snapshot
from ctx_tui.state.snapshot.inbox import InboxItem, inbox
from ctx_tui.state.snapshot.live import Live
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.status_json import item_json

_AT_ONCE = 8
_RETRY_SECONDS = 5


@dataclass(frozen=True)
class Member:
    path: Path
    name: str
    snapshot: Snapshot | None = None
    error: str = ""
    warning: str = ""

    @property
    def cause(self) -> str:
        """Why the repository cannot be read at all, if it cannot."""
        fatal = (
            p.message
            for p in (self.snapshot.problems if self.snapshot else ())
            if p.path == "." and not p.warning
        )
        return self.error or next(fatal, "")

    @property
    def items(self) -> list[InboxItem]:
        return inbox(self.snapshot) if self.snapshot else []

    @property
    def counts(self) -> dict[str, int]:
        docs, problems = (self.snapshot.docs, self.snapshot.problems) if self.snapshot else ((), ())
        return {
            "waiting": len(self.items),
            "docs_in_doubt": sum(doc.needs_attention for doc in docs),
            "errors": sum(not problem.warning for problem in problems),
            "broken": int(bool(self.cause)),
        }

    @property
    def fails_ci(self) -> bool:
        return any(number for name, number in self.counts.items() if name != "waiting")

    def to_json(self) -> Json:
        about = {
            "name": self.name,
            "path": str(self.path),
            "branch": self.snapshot.branch if self.snapshot else "",
        }
        return {**about, "error": self.cause, **self.counts, "inbox": list(map(item_json, self.items))}


def members(paths: Iterable[str]) -> list[Member]:
    """One for each clone. A folder that is no repository stands for the repositories directly inside it."""
    found: dict[Path, Path] = {}
    for path in (inner for given in paths for inner in _repositories(Path(os.path.realpath(given)))):
        root = locate.find_root(str(path)) if path.is_dir() else None
        primary = Path(locate.primary_root(root)) if root and not _has_broken_git(path, root) else path
        found.setdefault(primary, primary)
    names = [path.name for path in found]
    return [
        Member(path, path.name if names.count(path.name) == 1 else f"{path.parent.name}/{path.name}")
        for path in found
    ]


def _has_broken_git(path: Path, root: str) -> bool:
    return os.path.lexists(path / ".git") and str(path) != root


def _repositories(path: Path) -> list[Path]:
    inside = (
        [] if os.path.lexists(path / ".git") else sorted(dot_git.parent for dot_git in path.glob("*/.git"))
    )
    return inside or [path]


def open_member(member: Member) -> Reader:
    if not member.path.is_dir():
        raise Refusal(f"{member.path} is not a folder. Check the path.")
    workspace = Workspace.open(member.path)
    if not workspace.in_git or workspace.root != member.path:
        raise Refusal(
            f"{member.path} is not a Git repository, or its .git is damaged. Run `git status` there."
        )
    change.settle(workspace)
    return Reader(workspace)


def _failed(member: Member, error: Exception) -> Member:
    return replace(member, error=str(error) if isinstance(error, OSError) else explained(error))


def read_all(fleet: Iterable[Member]) -> Iterator[Member]:
    def read(member: Member) -> Member:
        try:
            return replace(member, snapshot=full_snapshot(open_member(member)))
        except Exception as error:
            return _failed(member, error)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        yield from pool.map(read, fleet)


class LiveFleet:
    """Keeps each member current, and calls `changed` from other threads as they arrive."""

    def __init__(self, fleet: Iterable[Member]) -> None:
        self.members = {member.path: member for member in fleet}
        self.readers: dict[Path, Reader] = {}
        self.changed: Callable[[], object] = tuple
        self._lives: list[Live] = []
        self._lock, self._stopped = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._open_all, daemon=True)

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
        for live in self._lives:
            live.stop(wait=False)
        for live in self._lives:
            live.stop()

    def _open_all(self) -> None:
        """Every inbox comes before any of the slower verdicts. A broken member is tried again."""
        while waiting := [member for member in self.members.values() if member.snapshot is None]:
            with ThreadPoolExecutor(_AT_ONCE) as pool:
                opened = list(filter(None, pool.map(self._open, waiting)))
            for live in opened:
                with self._lock:
                    if not self._stopped.is_set():
                        self._lives.append(live)
                        live.start()
            if self._stopped.wait(_RETRY_SECONDS):
                return

    def _open(self, member: Member) -> Live | None:
        def update(**fields: object) -> None:
            self.members[member.path] = replace(self.members[member.path], **fields)  # type: ignore[arg-type]
            self.changed()

        try:
            reader = self.readers[member.path] = open_member(member)
            first = reader.quick_snapshot(routed_only=True)
        except Exception as error:
            if not member.error:
                update(error=_failed(member, error).error)
            return None
        update(snapshot=first, error="")
        return Live(
            reader,
            first,
            lambda new: update(snapshot=new),
            lambda text: update(warning=text),
            checked=update,
            relaxed=True,
        )
