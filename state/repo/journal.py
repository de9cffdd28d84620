"""Write several files so that a crash ends in all or nothing.

The steps are noted in `staging.json`, and each new content is staged beside its target. Renaming the
note to `committed.json` is the point of no return. A step is done once its staged file is gone, which
stays true however the target is edited later.
"""

import base64
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.repo.merge import carry_over
from ctx_tui.state.repo.plan import Edit, content_of
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.workspace import Workspace

FOLDER = "journal"
STAGING, COMMITTED, UNFINISHED = "staging.json", "committed.json", "unfinished"


@dataclass(frozen=True)
class _Step:
    edit: Edit
    staged: Path

    @property
    def done(self) -> bool:
        return not os.path.lexists(self.edit.path if self.edit.after is None else self.staged)


def rebased(edit: Edit) -> Edit:
    """The edit as it applies to the file now. Raises Conflict if it no longer does."""
    current = content_of(edit.path)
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


def decode_edit(fields: Json) -> Edit:
    before, after = (None if fields[k] is None else base64.b64decode(fields[k]) for k in ("before", "after"))
    moved_to = Path(fields["moved_to"]) if fields["moved_to"] else None
    return Edit(Path(fields["path"]), before, after, moved_to, fields["mode"], fields["whole"])


def missing_folders(edits: Sequence[Edit]) -> list[Path]:
    """The folders that writing these edits will create, deepest first."""
    targets = (edit.moved_to or edit.path for edit in edits if edit.after is not None)
    folders = {folder for target in targets for folder in target.parents if not folder.exists()}
    return sorted(folders, reverse=True)


def write_all(workspace: Workspace, edits: Sequence[Edit], emptied: Sequence[Path] = ()) -> None:
    """Carry out edits that were just rebased. The caller holds the lock."""
    folder = workspace.local_folder(FOLDER)
    steps = [
        _Step(edit, edit.path.with_name(f".ctx-{os.urandom(6).hex()}.tmp")) for edit in _without_moves(edits)
    ]
    created = missing_folders(edits)
    note = {
        "clone": workspace.token,
        "steps": [{**encode_edit(step.edit), "staged": str(step.staged)} for step in steps],
        "created": [str(path) for path in created],
        "emptied": [str(path) for path in emptied],
    }
    try:
        _write_durably(folder / STAGING, records.dump(note), None)
        for step in steps:
            _stage(step.staged, step.edit)
    except OSError:
        _discard(steps, created)
        (folder / STAGING).unlink(missing_ok=True)
        raise
    os.replace(folder / STAGING, folder / COMMITTED)
    _finish(folder, steps, created, emptied)


def is_interrupted(workspace: Workspace) -> bool:
    return any((workspace.local / FOLDER / name).exists() for name in (STAGING, COMMITTED))


def recover(workspace: Workspace) -> None:
    """Finish or take back a write that a crash interrupted. The caller holds the lock."""
    folder = workspace.local / FOLDER
    for name in (STAGING, COMMITTED):
        if not (folder / name).exists():
            continue
        try:
            note = records.load((folder / name).read_bytes())
            if note["clone"] != workspace.token:
                raise KeyError("clone")
            steps = [_Step(decode_edit(fields), Path(fields["staged"])) for fields in note["steps"]]
            created, emptied = ([Path(path) for path in note[key]] for key in ("created", "emptied"))
        except (Refusal, KeyError, TypeError, ValueError):
            if name == COMMITTED:
                _set_aside(folder)
            (folder / name).unlink(missing_ok=True)  # a half-written note means nothing was staged
            continue
        if name == STAGING:
            _discard(steps, created)
            (folder / name).unlink()
        else:
            with suppress(Conflict):
                _finish(folder, steps, created, emptied)


def _without_moves(edits: Sequence[Edit]) -> list[Edit]:
    steps = []
    for edit in edits:
        if edit.moved_to:
            steps.append(Edit(edit.moved_to, None, edit.after, mode=edit.mode))
            steps.append(Edit(edit.path, edit.before, None, mode=edit.mode))
        else:
            steps.append(edit)
    return steps


def _finish(folder: Path, steps: list[_Step], created: Sequence[Path], emptied: Sequence[Path]) -> None:
    try:
        for step in steps:
            if not step.done:
                _carry_out(step)
    except (Refusal, OSError):
        taken_back = [_take_back(step) for step in reversed(steps) if step.done]
        if all(taken_back):
            (folder / COMMITTED).unlink()
        else:
            _set_aside(folder)
        _discard(steps, created)
        raise
    _remove_if_empty(emptied)
    (folder / COMMITTED).unlink()


def _carry_out(step: _Step) -> None:
    # Agents edit without our lock, so look once more at the last moment.
    edit = rebased(step.edit)
    if edit.after is None:
        os.unlink(edit.path)
        return
    if edit is not step.edit:
        _stage(step.staged, edit)
    os.replace(step.staged, edit.path)


def _take_back(step: _Step) -> bool:
    undone = _Step(reversed_edit(step.edit), step.staged)
    try:
        if content_of(step.edit.path) != step.edit.before:
            _stage(undone.staged, undone.edit)
            _carry_out(undone)
    except (Refusal, OSError):
        return False
    return True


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


def _discard(steps: Sequence[_Step], created: Sequence[Path]) -> None:
    for step in steps:
        with suppress(OSError):
            step.staged.unlink()
    _remove_if_empty(created)


def _remove_if_empty(folders: Sequence[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _set_aside(folder: Path) -> None:
    """Keep the note, which holds every file's content from before and after, for a person to look at."""
    os.replace(folder / COMMITTED, folder / f"{records.new_id(UNFINISHED)}.json")
