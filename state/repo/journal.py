"""Write several files so that a crash ends in all or nothing.

The steps are noted in `staging.json`, and each new content is staged beside its target. Renaming the
note to `committed.json` is the point of no return. A step is done once its staged file is gone, which
stays true however the target is edited later. A write that cannot be finished is taken back by a
second one, whose note replaces its own in one rename.
"""

import base64
import os
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.repo.merge import carry_over
from ctx_tui.state.repo.plan import Edit, content_of
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.workspace import JOURNAL, Workspace

FOLDER = JOURNAL
STAGING, COMMITTED, UNFINISHED = "staging.json", "committed.json", "unfinished"


@dataclass(frozen=True)
class _Step:
    edit: Edit
    staged: Path

    @property
    def done(self) -> bool:
        return not os.path.lexists(self.edit.path if self.edit.after is None else self.staged)


@dataclass(frozen=True)
class _Write:
    steps: Sequence[_Step]
    created: Sequence[Path]
    emptied: Sequence[Path]
    leftovers: Sequence[Path] = ()
    """If this takes a write back, the files which that one staged."""


def rebased(edit: Edit) -> Edit:
    """The edit as it applies to the file now. Raises Conflict if it no longer does."""
    current = content_of(edit.path, edit.before)
    if edit.moved_to and os.path.lexists(edit.moved_to):
        raise Conflict(f"{edit.moved_to.name} now exists where this would move it.")
    if current == edit.before:
        return edit
    if not (edit.whole or current is None or edit.before is None or edit.after is None):
        merged = carry_over(edit.before, edit.after, current)
        if merged is not None:
            return replace(edit, before=current, after=merged)
    what = "has been deleted or moved" if current is None else "has changed in the lines that this touches"
    raise Conflict(f"{edit.path.name} {what}.")


def reversed_edit(edit: Edit) -> Edit:
    moved_back = edit.path if edit.moved_to else None
    return Edit(edit.moved_to or edit.path, edit.after, edit.before, moved_back, edit.mode, edit.whole)


def encode_edit(edit: Edit) -> Json:
    def packed(data: bytes | None) -> str | None:
        return None if data is None else base64.b64encode(data).decode()

    return {
        "path": str(edit.path),
        "before": packed(edit.before),
        "after": packed(edit.after),
        "moved_to": edit.moved_to and str(edit.moved_to),
        "mode": edit.mode,
        "whole": edit.whole,
    }


def decode_path(text: str) -> Path:
    """Raises ValueError or TypeError unless the system could open it."""
    if b"\0" in os.fsencode(text):
        raise ValueError(text)
    return Path(text)


def path_reader(workspace: Workspace, note: Json) -> Callable[[str], Path]:
    """Raises KeyError if another clone wrote the note."""
    if not workspace.owns(note["clone"]):
        raise KeyError("clone")
    return lambda text: workspace.relocated(str(note["clone"]), decode_path(text))


def decode_edit(fields: Json, path_of: Callable[[str], Path] = decode_path) -> Edit:
    before, after = (None if fields[k] is None else base64.b64decode(fields[k]) for k in ("before", "after"))
    moved_to = path_of(fields["moved_to"]) if fields["moved_to"] else None
    mode = None if fields["mode"] is None else records.field(fields, "mode", int)
    return Edit(path_of(fields["path"]), before, after, moved_to, mode, fields["whole"])


def missing_folders(edits: Sequence[Edit]) -> list[Path]:
    """The folders that writing these edits will create, deepest first."""
    targets = (edit.moved_to or edit.path for edit in edits if edit.after is not None)
    folders = {folder for target in targets for folder in target.parents if not folder.exists()}
    return sorted(folders, reverse=True)


def write_all(workspace: Workspace, edits: Sequence[Edit], emptied: Sequence[Path] = ()) -> None:
    """Carry out edits that were just rebased. The caller holds the lock."""
    write = _Write(_steps(_without_moves(edits)), missing_folders(edits), emptied)
    _commit(workspace, write)
    _finish(workspace, write)


def is_interrupted(workspace: Workspace) -> bool:
    return any((workspace.local / FOLDER / name).exists() for name in (STAGING, COMMITTED))


def is_halfway(workspace: Workspace) -> bool:
    return os.path.exists(workspace.local / FOLDER / COMMITTED)


def recover(workspace: Workspace) -> None:
    """Finish or take back a write that a crash interrupted. The caller holds the lock."""
    folder = workspace.local / FOLDER
    for name in (STAGING, COMMITTED):
        if not (folder / name).exists():
            continue
        try:
            write = _read_note(workspace, folder / name)
        except records.NewerFormat as error:
            raise Refusal(f"An interrupted write, {folder / name}, {error}") from None
        except (Refusal, KeyError, TypeError, ValueError):
            if name == COMMITTED:
                _set_aside(folder)
            (folder / name).unlink(missing_ok=True)  # a half-written note means nothing was staged
            continue
        if name == STAGING:
            _discard(write)
            (folder / name).unlink()
        else:
            with suppress(Conflict):
                _finish(workspace, write)


def _read_note(workspace: Workspace, path: Path) -> _Write:
    note = {"leftovers": [], **records.load(path.read_bytes())}
    path_of = path_reader(workspace, note)
    steps = [_Step(decode_edit(fields, path_of), path_of(fields["staged"])) for fields in note["steps"]]
    return _Write(steps, *(list(map(path_of, note[key])) for key in ("created", "emptied", "leftovers")))


def _steps(edits: Sequence[Edit]) -> list[_Step]:
    return [_Step(edit, edit.path.with_name(f".ctx-{os.urandom(6).hex()}.tmp")) for edit in edits]


def _without_moves(edits: Sequence[Edit]) -> list[Edit]:
    steps = []
    for edit in edits:
        if edit.moved_to:
            steps.append(Edit(edit.moved_to, None, edit.after, mode=edit.mode))
            steps.append(Edit(edit.path, edit.before, None, mode=edit.mode))
        else:
            steps.append(edit)
    return steps


def _commit(workspace: Workspace, write: _Write) -> None:
    folder = workspace.local_folder(FOLDER)
    note = {
        "clone": workspace.token,
        "steps": [{**encode_edit(step.edit), "staged": str(step.staged)} for step in write.steps],
        "created": [str(path) for path in write.created],
        "emptied": [str(path) for path in write.emptied],
        "leftovers": [str(path) for path in write.leftovers],
    }
    try:
        _write_durably(folder / STAGING, records.dump(note), None)
        for step in write.steps:
            _stage(step.staged, step.edit)
        os.replace(folder / STAGING, folder / COMMITTED)
    except OSError:
        _discard(write)
        (folder / STAGING).unlink(missing_ok=True)
        raise


def _finish(workspace: Workspace, write: _Write) -> None:
    try:
        for step in write.steps:
            if not step.done:
                _carry_out(step)
    except Refusal:
        _take_back(workspace, write)
        raise
    except OSError:
        if not write.leftovers:  # taking back is tried again until the disk allows it
            _take_back(workspace, write)
        raise
    _remove_files(write.leftovers)
    _remove_if_empty(write.emptied)
    (workspace.local / FOLDER / COMMITTED).unlink()


def _carry_out(step: _Step) -> None:
    # Agents edit without our lock, so look once more at the last moment.
    edit = rebased(step.edit)
    if edit.after is None:
        os.unlink(edit.path)
        return
    if content_of(step.staged, edit.after) != edit.after:
        _stage(step.staged, edit)
    os.replace(step.staged, edit.path)


def _take_back(workspace: Workspace, write: _Write) -> None:
    if write.leftovers or (edits := _reversed_so_far(write)) is None:
        _set_aside(workspace.local / FOLDER)
        _discard(write)
        _remove_files(write.leftovers)
        return
    staged = [step.staged for step in write.steps]
    reversal = _Write(_steps(edits), missing_folders(edits), write.created, staged)
    _commit(workspace, reversal)
    _finish(workspace, reversal)


def _reversed_so_far(write: _Write) -> list[Edit] | None:
    """The edits that undo the steps that are done. None if their lines have been edited since."""
    done = (step.edit for step in reversed(write.steps) if step.done)
    try:
        return [rebased(reversed_edit(e)) for e in done if content_of(e.path, e.after) != e.before]
    except Refusal:
        return None


def _stage(staged: Path, edit: Edit) -> None:
    if edit.after is None:
        return
    staged.parent.mkdir(parents=True, exist_ok=True)
    if edit.mode is not None and stat.S_ISLNK(edit.mode):
        os.symlink(os.fsdecode(edit.after), staged)
    else:
        _write_durably(staged, edit.after, edit.mode)


def _write_durably(path: Path, data: bytes, mode: int | None) -> None:
    with open(path, "wb") as file:
        if mode is not None:
            os.chmod(path, stat.S_IMODE(mode))
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _discard(write: _Write) -> None:
    _remove_files([step.staged for step in write.steps])
    _remove_if_empty(write.created)


def _remove_files(paths: Sequence[Path]) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def _remove_if_empty(folders: Sequence[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _set_aside(folder: Path) -> None:
    """Keep the note, which holds every file's content from before and after, for a person to look at."""
    os.replace(folder / COMMITTED, folder / f"{records.new_id(UNFINISHED)}.json")
