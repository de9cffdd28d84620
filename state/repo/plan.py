"""A plan is a set of file edits, each with the content it expects to find. A draft builds one."""

import difflib
import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan_kinds import NEVER_RECORDED, PlanKind
from ctx_tui.state.repo.text import Lines, excess, is_binary, split_lines
from ctx_tui.state.repo.tree import MAX_FILE_BYTES
from ctx_tui.state.repo.workspace import Workspace


@dataclass(frozen=True)
class Actor:
    name: str
    human: bool


class EditVerb(StrEnum):
    CREATE = "create"
    EDIT = "edit"
    MOVE = "move"
    DELETE = "delete"


@dataclass(frozen=True)
class Edit:
    path: Path
    before: bytes | None
    """None: the file is created."""
    after: bytes | None
    """None: the file is deleted."""
    moved_to: Path | None = None
    mode: int | None = None
    """None keeps the mode. For a symlink, the content is its target."""
    whole: bool = False
    """Any other change to the file, even to other lines, is a conflict."""

    @property
    def verb(self) -> EditVerb:
        if self.moved_to:
            return EditVerb.MOVE
        if self.before is None:
            return EditVerb.CREATE
        return EditVerb.DELETE if self.after is None else EditVerb.EDIT

    def diff(self) -> str:
        """The hunks of a unified diff, without file headers."""
        before, after = self.before or b"", self.after or b""
        if is_binary(before) or is_binary(after):
            return ""
        lines = difflib.unified_diff(split_lines(before), split_lines(after), lineterm="", n=1)
        return "\n".join(list(lines)[2:])


@dataclass(frozen=True)
class Outcome:
    """What came of a step that follows a write."""

    text: str
    confirmed: bool | None
    """True if it was seen to work, False if it was seen not to, and None if neither has been seen."""
    to_paste: str = ""
    """A command that the human must run."""


@dataclass(frozen=True)
class Plan:
    kind: PlanKind
    title: str
    actor: Actor
    root: Path
    """The worktree that its paths are named from."""
    edits: tuple[Edit, ...] = ()
    remarks: tuple[str, ...] = ()
    """What the person should know before confirming."""
    result: Mapping[str, object] = field(default_factory=dict)
    """Facts for the caller, such as a new id. The ledger keeps them."""
    checks: tuple[Callable[[], None], ...] = ()
    """Run under the lock, just before writing. Each raises Refusal if the plan no longer holds."""
    emptied: tuple[Path, ...] = ()
    """Folders to remove if the edits leave them empty."""
    recorded: bool = True
    """Whether it gets a ledger entry, and can be undone."""
    then: tuple[Callable[[], Outcome], ...] = ()
    """Steps outside our files, run after the write and without the lock. Undo does not take them back."""
    is_done_by_then: bool = False
    """What the title names is one of those steps, and the write only prepares it."""

    def label(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()


def content_of(path: Path, expected: bytes | None = None) -> bytes | None:
    """What an edit finds at `path`. It may be as large as what is `expected` there."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            return os.fsencode(os.readlink(path))
        if not stat.S_ISREG(status.st_mode):
            raise Refusal(f"{path} is not a regular file. Move it away, then try again.")
        if status.st_size > max(MAX_FILE_BYTES, len(expected or b"")):
            raise Refusal(f"{path} is over {MAX_FILE_BYTES >> 20} MB, too large to undo. Change it by hand.")
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}. Check its permissions.") from error


class Draft:
    """Edits in the making. Reads see earlier writes, and no path may lead out of the clone."""

    def __init__(
        self, workspace: Workspace, actor: Actor, root: Path, seen: dict[Path, bytes | None]
    ) -> None:
        """Drafts that share `seen` start from the same contents, however the disk has changed since."""
        self.root, self.actor, self._seen = root, actor, seen
        self._workspace = workspace
        self._extra_roots: list[Path] = []
        self._edits: dict[Path, Edit] = {}
        self._emptied: list[Path] = []
        self.remarks: list[str] = []
        self.checks: list[Callable[[], None]] = []
        self.then: list[Callable[[], Outcome]] = []

    def allow(self, folder: Path) -> None:
        """Permit writes in one more folder, which must not come from a file in the repository."""
        self._extra_roots.append(Path(os.path.realpath(folder)))

    def read(self, path: Path) -> bytes | None:
        return self._edit(self._confined(path)).after

    def write(self, path: Path, data: bytes, *, whole: bool = False, mode: int | None = None) -> None:
        real = self._confined(path)
        edit = self._edit(real)
        self._edits[real] = replace(edit, after=data, whole=whole or edit.whole, mode=mode)

    @contextmanager
    def editing(self, path: Path) -> Iterator[Lines]:
        data = self.read(path)
        if data is None:
            raise Refusal(f"{os.path.relpath(path, self.root)} is missing. Restore it from Git.")
        lines = Lines(data)
        was_past = excess(lines.text)
        yield lines
        if not was_past and (past := excess(lines.text)):
            raise Refusal(f"{path.name} would have {past}, more than is read. Link to a file instead.")
        self.write(path, lines.encode())

    def move(self, path: Path, target: Path) -> None:
        if path.is_symlink():
            raise Refusal(f"{path.name} is a symlink, and moving it would break it. Move it by hand.")
        if self.read(target) is not None:
            raise Refusal(f"{os.path.relpath(target, self.root)} already exists. Rename one of the two.")
        real = self._confined(path)
        self._edits[real] = replace(self._edit(real), moved_to=self._confined(target))

    def delete(self, path: Path) -> None:
        """Delete a file, a symlink itself, or a folder with all in it."""
        real = self._confined(path.parent) / path.name
        if real.is_dir() and not real.is_symlink():
            for child in sorted(real.iterdir()):
                self.delete(child)
            self._emptied.append(real)
        else:
            self._edits[real] = replace(self._edit(real), after=None)

    def prune(self, folder: Path) -> None:
        self._emptied.append(self._confined(folder))

    def created(self) -> list[Path]:
        return [edit.path for edit in self._changed() if edit.before is None]

    def plan(self, kind: PlanKind, title: str, **result: object) -> Plan:
        edits = tuple(self._changed())
        for edit in edits:
            if edit.before and edit.path.suffix == ".json" and ".ctx" in edit.path.parts:
                records.refuse_if_newer(edit.path, edit.before)
        only_local = all(f"/{locate.LOCAL}/" in edit.path.as_posix() for edit in edits)
        return Plan(
            kind,
            title,
            self.actor,
            self.root,
            edits,
            remarks=tuple(dict.fromkeys(self.remarks)),
            result=result,
            checks=tuple(self.checks),
            emptied=tuple(self._emptied),
            recorded=kind not in NEVER_RECORDED and (self.actor.human or not only_local),
            then=tuple(self.then),
        )

    def _changed(self) -> Sequence[Edit]:
        return [edit for edit in self._edits.values() if edit.before != edit.after or edit.moved_to]

    def _edit(self, real: Path) -> Edit:
        if real in self._edits:
            return self._edits[real]
        if real not in self._seen:
            self._seen[real] = content_of(real)
        return Edit(real, self._seen[real], self._seen[real])

    def _roots(self) -> Iterator[Path]:
        yield self._workspace.primary
        yield from (worktree.root for worktree in self._workspace.worktrees())

    def _confined(self, path: Path) -> Path:
        real = Path(os.path.realpath(path))
        inside = (real.relative_to(root) for root in self._roots() if real.is_relative_to(root))
        if any(".git" not in map(str.lower, relative.parts) for relative in inside):
            return real
        if any(real.is_relative_to(root) for root in self._extra_roots):
            return real
        raise Refusal(f"{path} leads outside the repository, so it is left alone. Correct the path or link.")
