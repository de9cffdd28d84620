"""Which files the human has reviewed. A mark names the content of a change, so a rebase keeps it."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from ctx_tui.state.code.diff import FileDiff
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile, NewerFormat
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review import local_records

FOLDER = "review/marks"
KEPT = 20_000


@dataclass(frozen=True)
class _Marks:
    marks: tuple[str, ...] = ()
    """Oldest first."""


_parse = local_records.parser(_Marks())


@lru_cache(maxsize=4096)
def mark_of(file: FileDiff) -> str:
    """The changed lines and one line around them, which no clean rebase alters. Not their numbers."""
    lines = f"{file.old_blob} {file.blob}".encode() if file.is_opaque else file.unnumbered_patch
    about = os.fsencode("\0".join((file.old_path, file.path, file.old_mode, file.mode, "")))
    return hashlib.sha256(about + lines).hexdigest()[:24]


def read_marks(workspace: Workspace, home: Checkout, problems: list[Problem]) -> frozenset[str]:
    stored = local_records.read_all(workspace, home, FOLDER, _parse, problems)
    return frozenset(mark for each in stored for mark in each.marks)


def write_marks(draft: Draft, workspace: Workspace, marks: Iterable[str], *, reviewed: bool) -> None:
    path, named = local_records.record_path(workspace, FOLDER, "marks"), dict.fromkeys(marks)
    others = [mark for mark in _stored(draft, workspace, path) if mark not in named]
    kept = (*others, *named) if reviewed else tuple(others)
    draft.write(path, local_records.dump(workspace, _Marks(kept[-KEPT:])), whole=True)


def _stored(draft: Draft, workspace: Workspace, path: Path) -> tuple[str, ...]:
    try:
        clone, stored = _parse("", draft.read(path) or b"")
    except NewerFormat:
        raise
    except BadFile:  # missing or damaged: the worst is that files are read again
        return ()
    return stored.marks if workspace.owns(clone) else ()
