"""Keep a snapshot current, on background threads."""

import math
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from ctx_tui.state.docs.model import Doc
from ctx_tui.state.gate import retirement
from ctx_tui.state.gate.gates import running_agents
from ctx_tui.state.gate.prompts import AppPresence
from ctx_tui.state.repo import locate, ui_priority
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.logs import explained
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.watch import POLL_SECONDS, Changes, Watcher, is_git_path
from ctx_tui.state.snapshot.agent_watch import AgentWatch
from ctx_tui.state.snapshot.docs_reader import Progress
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.verdicts import Verdicts

TICK_SECONDS = 20
"""Agents age out without any file changing."""
REREAD_SECONDS = 60
"""The boards are read again this often in any case, as some file systems drop events."""

_PAINT_SECONDS = 0.06
_PROGRESS_SECONDS = 0.4
_STARVED_SECONDS = 5
_REST_FACTOR, _LONGEST_REST_SECONDS = 5, 3
"""While files change without a break, the verdicts rest this many times as long as the docs last took."""


class _Changes:
    """Collects changes while the last batch is being read, so that a burst costs one more read."""

    def __init__(self) -> None:
        self._lock, self.pending = threading.Lock(), threading.Event()
        self.idle = threading.Event()
        self._paths: set[str] | None = set()

    def add(self, changed: Changes) -> None:
        with self._lock:
            self._paths = None if changed is None or self._paths is None else self._paths | changed
            self.pending.set()
            self.idle.clear()

    def take(self, timeout: float | None) -> Changes:
        with self._lock:
            if not self.pending.is_set():
                self.idle.set()
        self.pending.wait(timeout)
        with self._lock:
            paths, self._paths = self._paths, set()
            self.pending.clear()
        return None if paths is None else frozenset(paths)

    def with_pending(self, changed: Changes) -> Changes:
        more = self.take(0)
        return None if changed is None or more is None else changed | more


def _inputs_of_checks(snapshot: Snapshot) -> object:
    """What the checks take from a snapshot, and do not read for themselves."""
    return snapshot.proposals, snapshot.boards.install, running_agents(snapshot.gates, snapshot.at)


class Live:
    """Boards, gates and proposals are read on one thread, so that slow verdicts on another never delay
    them.
    """

    def __init__(
        self,
        reader: Reader,
        first: Snapshot,
        publish: Callable[[Snapshot], object],
        warn: Callable[[str], object],
        noticed: Callable[[Changes], object] = lambda changed: None,
        *,
        checked: Callable[[], object] = lambda: None,
        relaxed: bool = False,
        answers_prompts: bool = True,
    ) -> None:
        """`noticed` hears of each change to shared files, and `checked` when the reader has caught up.

        A `relaxed` watch is slower, and costs less idle. Hooks wait only for one that `answers_prompts`.
        """
        self._noticed, self._checked, self._relaxed = noticed, checked, relaxed
        self._answers_prompts = answers_prompts
        self._boards_read_at = -math.inf
        self._checked_against: object = None
        self._follows_agents = False
        self.refreshes = 0
        """While it stays the same, a new snapshot only means that time has passed."""
        self._reader, self._snapshot, self._publish, self._warn = reader, first, publish, warn
        self._quick, self._slow = _Changes(), _Changes()
        self._stop, self._lock, self._presence = (
            threading.Event(),
            threading.Lock(),
            AppPresence(reader.workspace),
        )
        self._checked_at, self._rested_at = 0.0, 0.0
        self._index_problems: tuple[Problem, ...] = ()
        self._warnings: dict[object, str] = {}
        self._agents = AgentWatch(
            reader.workspace, lambda: self._snapshot, lambda: self._quick.add(frozenset()), self._stop
        )
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def start(self) -> None:
        ui_priority.take_short_turns()
        self.refresh()
        self._watcher.start()
        for changes, read, timeout in (
            (self._quick, self._read_quick, TICK_SECONDS),
            (self._slow, self._read_slow, None),
        ):
            threading.Thread(target=self._loop, args=(changes, read, timeout), daemon=True).start()

    def stop(self, *, wait: bool = True) -> None:
        self._stop.set()
        self.refresh()
        self._presence.leave()
        if wait and self._watcher.is_alive():
            self._watcher.join(2)  # its native code must not be running when the interpreter exits

    def refresh(self, changed: Changes = None) -> None:
        self.refreshes += 1
        if changed is None or not changed or any(map(self._is_read_quickly, changed)):
            self._quick.add(changed)
        shared = (
            None if changed is None else frozenset(path for path in changed if f"/{locate.LOCAL}" not in path)
        )
        if shared is None or shared:
            self._slow.add(shared)
            self._agents.files_changed()
            self._noticed(shared)

    def _is_read_quickly(self, path: str) -> bool:
        """An edit to the code changes no board, gate or proposal. Until there are boards, anything may."""
        install = self._snapshot.boards.folder
        return (
            not install
            or any(f"/{name}/" in f"{path}/" for name in (install, ".ctx", ".git", ".context-atlas"))
            or not self._reader.workspace.root.is_dir()
        )

    def report(self, index_problems: tuple[Problem, ...]) -> None:
        if index_problems != self._index_problems:
            self._index_problems = index_problems
            self._quick.add(frozenset())

    def _watch(self) -> None:
        def polling(cause: str) -> None:
            self._set_warning(
                "watch", f"Cannot watch files ({cause}). Polling every {POLL_SECONDS:.0f} s instead."
            )

        Watcher(
            self._reader.workspace,
            self.refresh,
            polling,
            install=lambda: self._snapshot.boards.install,
            relaxed=self._relaxed,
        ).run(self._stop)

    def _set_warning(self, source: object, text: str) -> None:
        if self._warnings.get(source, "") != text:
            self._warnings[source] = text
            self._warn(" ".join(filter(None, self._warnings.values())))

    def _loop(self, changes: _Changes, read: Callable[[Changes], None], timeout: float | None) -> None:
        while not self._stop.is_set():
            changed = changes.take(timeout)
            try:
                if not self._stop.is_set():
                    read(changed)
                    self._set_warning(changes, "")
            except Exception as error:
                self._update(verdicts=None)  # the old ones can no longer be proved
                self._boards_read_at, self._checked_against = (
                    -math.inf,
                    (),
                )  # so all is read and checked again
                self._set_warning(changes, explained(error))

    def _update(self, *, quick: Snapshot | None = None, verdicts: Verdicts | None = None) -> None:
        with self._lock:
            self._snapshot = replace(
                quick or self._snapshot, verdicts=self._snapshot.verdicts if quick else verdicts
            )
            if not self._stop.is_set():
                self._publish(self._snapshot)

    def _read_quick(self, changed: Changes) -> None:
        if time.monotonic() - self._boards_read_at >= REREAD_SECONDS:
            changed = None
            self._tidy()
        if changed is None or any(map(is_git_path, changed)):
            self._reader.forget_branches()
        only_local = changed is not None and all(f"/{locate.LOCAL}/" in path for path in changed)
        boards = self._snapshot.boards if only_local else None
        if boards is None:
            self._boards_read_at = time.monotonic()
        if self._snapshot.is_partial:
            self._update(quick=self._reader.quick_snapshot(routed_only=True))
        snapshot = self._reader.quick_snapshot(boards=boards)
        if snapshot.config.hosts and self._answers_prompts and not self._stop.is_set():
            with suppress(OSError):
                self._presence.announce()
        if (snapshot.gates or snapshot.prompts) and not self._follows_agents:
            self._follows_agents = True
            self._agents.start(counts_changes=not self._relaxed)
        self._update(
            quick=replace(
                snapshot, index_problems=self._index_problems, change_sizes=self._agents.change_sizes
            )
        )
        with self._lock:
            if self._checked_against not in (None, _inputs_of_checks(snapshot)):
                self._slow.add(frozenset())

    def _tidy(self) -> None:
        from ctx_tui.state.repo import change

        workspace = self._reader.workspace
        if retirement.is_due(workspace):
            with suppress(Refusal), change.locked(workspace):
                retirement.retire_old_runs(workspace)

    def _read_slow(self, changed: Changes) -> None:
        from ctx_tui.state.snapshot.checks import (
            with_checks,
            with_doc_verdicts,  # after the first paint
        )

        self._stop.wait(self._rested_at - time.monotonic())
        changed, started = self._slow.with_pending(changed), time.monotonic()
        self._reader.notice(changed)
        verdicts = with_doc_verdicts(self._reader, self._snapshot.verdicts or Verdicts(), self._progress())
        if verdicts != self._snapshot.verdicts:
            self._update(verdicts=verdicts)
        if changed is None or changed:
            self._checked()
        if self._slow.pending.is_set():
            self._rested_at = time.monotonic() + min(
                _REST_FACTOR * (time.monotonic() - started), _LONGEST_REST_SECONDS
            )
        # Let that paint. If more has changed meanwhile, check once, later, unless that has gone on for long.
        if self._slow.pending.wait(_PAINT_SECONDS) and time.monotonic() - self._checked_at < _STARVED_SECONDS:
            return
        self._let_boards_go_first()
        with self._lock:
            snapshot = self._snapshot
            self._checked_against = _inputs_of_checks(snapshot)
        verdicts = with_checks(self._reader, verdicts, snapshot, self._let_boards_go_first)
        self._checked_at = time.monotonic()
        if verdicts != self._snapshot.verdicts:
            self._update(verdicts=verdicts)

    def _progress(self) -> Progress:
        """A first scan shows its verdicts as they come. A later one leaves the old ones up meanwhile."""
        is_first, shown_at = self._snapshot.verdicts is None, time.monotonic()

        def show(docs: Sequence[Doc], left: int) -> None:
            nonlocal shown_at
            if is_first and left and time.monotonic() - shown_at >= _PROGRESS_SECONDS:
                shown_at = time.monotonic()
                self._update(verdicts=Verdicts(docs=tuple(docs), docs_left=left))
            self._let_boards_go_first()

        return show

    def _let_boards_go_first(self) -> None:
        """Threads share one interpreter, so slow work stands still while the boards are read."""
        self._quick.idle.wait(_PAINT_SECONDS * 5)
