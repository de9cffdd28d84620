"""The doc lines that one agent's turn made stale. Older findings, and other people's, are left out."""

import json
import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctx_tui.state.gate import run_files
from ctx_tui.state.hooks.run_log import ANYTHING, TOLD, WROTE, RunLog
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.store import ObjectStore

_TURN, _EARLIER = "docs-base", "wrote-earlier"
_SECONDS_AT_START, _SECONDS_AT_END = 3, 20
"""A host gives a hook 30."""


@contextmanager
def _within(seconds: int) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise _TooSlow

    earlier = signal.signal(signal.SIGALRM, give_up)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, earlier)
        signal.setitimer(signal.ITIMER_REAL, *timer)


class _TooSlow(Exception):
    """Not a `TimeoutError`, which code that reads files would take for an unreadable one."""


def begin_turn(log: RunLog, root: str) -> None:
    log.clear(_TURN)
    log.clear(WROTE)
    with _within(_SECONDS_AT_START):
        store = ObjectStore.private(Workspace.open(Path(root)), Path(root))
        _note_start(log, store, store.work().tree)


def _note_start(log: RunLog, store: ObjectStore, tree: str) -> None:
    start = {"root": str(store.root), "head": store.git.commit_id(), "tree": tree, "at": time.time()}
    locate.replace_file(log.path(_TURN), json.dumps(start))


def end_turn(log: RunLog, root: str) -> list[tuple[str, int, str]]:
    """Each line's doc, number and reason. What follows counts as a new turn, so that each is told once."""
    start, wrote = run_files.read_json(log.path(_TURN)) or {}, log.read(WROTE)
    log.clear(WROTE)
    log.add(_EARLIER, sorted(wrote - {ANYTHING}))
    with _within(_SECONDS_AT_END):
        store = ObjectStore.private(Workspace.open(Path(root)), Path(root))
        head, tree = store.git.commit_id(), store.work().tree
        _note_start(log, store, tree)
        if start.get("root") != root:  # its start was not seen, so only the files that it named are its own
            start, wrote = {"head": head, "tree": head, "at": time.time()}, wrote - {ANYTHING}
        if not start["head"] or start["tree"] == tree:
            return []
        return _made_stale(log, store, start, wrote)


def _made_stale(
    log: RunLog, store: ObjectStore, start: dict[str, object], wrote: set[str]
) -> list[tuple[str, int, str]]:
    from ctx_tui.state.docs.change import made_stale
    from ctx_tui.state.docs.judge import Judge
    from ctx_tui.state.docs.states import Freshness
    from ctx_tui.state.repo import config
    from ctx_tui.state.repo.tree import Checkout

    base, began = store.bare_commit(str(start["tree"]), str(start["head"])), float(str(start["at"]))
    head = base if start["head"] == store.git.commit_id() else "HEAD"  # an uncommitted name has a past too
    judge = Judge(store.workspace, Checkout(store.root, store.git.environment), head)
    others, told = _written_by_others(log, began), log.read(TOLD)

    def is_own(path: str) -> bool:
        whole = os.path.join(store.root, path)
        is_named = any(f"{whole}/".startswith(f"{each}/") or each.startswith(f"{whole}/") for each in wrote)
        return is_named or (ANYTHING in wrote and whole not in others)

    lines = [
        (alarm.path, alarm.line, alarm.message)
        for alarm in made_stale(judge, config.load(Checkout(store.workspace.primary)), base)
        if alarm.status is Freshness.STALE
        and alarm.text
        and is_own(alarm.source)
        and (not alarm.commit or store.git.authored_at(alarm.commit) >= int(began))  # not pulled in
        and f"{alarm.path} {alarm.message}" not in told
    ]
    log.add(TOLD, [f"{doc} {reason}" for doc, _, reason in lines])
    return lines


def _written_by_others(log: RunLog, since: float) -> set[str]:
    """As far as the hooks saw."""
    found: set[str] = set()
    for key, _, name in (each.partition(".") for each in run_files.names_in(log.primary, run_files.ACTIVITY)):
        other = RunLog(log.primary, key)
        if key != log.key and name in (WROTE, _EARLIER) and os.path.getmtime(other.path(name)) >= since:
            found |= other.read(name)
    return found
