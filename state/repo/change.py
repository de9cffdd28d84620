"""Apply a plan, and take one back."""

import errno
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ctx_tui.state.repo import journal, ledger, locate, records
from ctx_tui.state.repo.errors import CannotUndo, Conflict, OutOfReach, Refusal
from ctx_tui.state.repo.home import HomeCheckout, is_setting
from ctx_tui.state.repo.plan import Actor, Edit, Outcome, Plan, content_of
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.workspace import Workspace

LOCK_TIMEOUT = 60
UNDO_DEPTH = 50

_ATTEMPTS = 3
_UNDO_FOLDER = "undo"
_held = threading.local()
_unsettled: dict[Path, str] = {}
"""For each clone, why its interrupted write could not be settled."""


@contextmanager
def locked(workspace: Workspace) -> Iterator[None]:
    """Hold the clone's write lock, having first settled any interrupted write. Re-entrant."""
    from filelock import FileLock, Timeout

    if getattr(_held, "primary", None) == workspace.primary:
        yield
        return
    try:
        lock = FileLock(workspace.local_folder(journal.FOLDER) / "lock")
        with lock.acquire(timeout=LOCK_TIMEOUT, poll_interval=0.005):
            _held.primary = workspace.primary
            try:
                journal.recover(workspace)
                _unsettled.pop(workspace.primary, None)
                yield
            finally:
                _held.primary = None
    except Timeout:
        raise Refusal(
            f"Another ctx-tui has been writing for {LOCK_TIMEOUT} s. Stop it, then retry."
        ) from None
    except OSError as error:
        raise _failure(workspace, error) from error


def _failure(workspace: Workspace, error: OSError) -> Refusal:
    if not workspace.primary.exists():
        return Refusal(f"Nothing was written: {workspace.primary} no longer exists. Open it where it is now.")
    cause = f"{error.strerror or error}" + (f" ({error.filename})" if error.filename else "")
    if journal.is_halfway(workspace):
        return Refusal(
            f"A write stopped halfway: {cause}. Check free space and permissions. The next command "
            "finishes it or takes it back, so look before you repeat it."
        )
    if workspace.root != workspace.primary and error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        return OutOfReach(
            f"Nothing was written: {cause}. Records go to the home checkout, which a sandbox may keep "
            "this shell from."
        )
    return Refusal(f"Nothing was written: {cause}. Check free space and permissions, then retry.")


def settle(workspace: Workspace) -> None:
    """Finish or take back an interrupted write. Failing that, it is a problem, and reading goes on."""
    if journal.is_interrupted(workspace):
        try:
            with locked(workspace):
                pass
        except Refusal as error:
            _unsettled[workspace.primary] = str(error)


def unfinished_writes(workspace: Workspace) -> list[Problem]:
    message = (
        "A write was interrupted and its files were edited since, so it could be neither finished nor taken "
        "back. This note holds their contents in base64. Check them with `git diff`, then delete the note."
    )
    folder = workspace.local / journal.FOLDER
    found = dict.fromkeys(sorted(folder.glob(f"{journal.UNFINISHED}-*.json")), message)
    if workspace.primary in _unsettled and journal.is_halfway(workspace):
        found[folder / journal.COMMITTED] = _unsettled[workspace.primary]
    return [
        Problem(note.relative_to(workspace.primary).as_posix(), 1, text, ProblemCode.JOURNAL)
        for note, text in found.items()
    ]


def is_empty(plan: Plan) -> bool:
    return not plan.edits and not plan.then and plan.kind != PlanKind.LEDGER_RECOVER


def is_only_its_outcome(plan: Plan) -> bool:
    """Its write is only a means, such as a note to a hook, so that alone is not reported as done."""
    is_local = all(f"/{locate.LOCAL}/" in edit.path.as_posix() for edit in plan.edits)
    return bool(plan.then) and (is_local or plan.is_done_by_then)


def apply(workspace: Workspace, plan: Plan) -> None:
    """Write all of the plan or none of it. Raises Conflict if the lines it touches have changed."""
    if is_empty(plan):
        return
    with locked(workspace):
        for check in plan.checks:
            check()
        edits = [_with_mode(journal.rebased(edit)) for edit in plan.edits]
        bookkeeping = [ledger.entry_for(workspace, plan)] if plan.recorded else []
        if plan.recorded and plan.actor.human and plan.kind not in (PlanKind.UNDO, PlanKind.LEDGER_RECOVER):
            bookkeeping += _undo_notes(workspace, plan, edits, bookkeeping[0].path.stem)
        journal.write_all(workspace, [*edits, *bookkeeping], plan.emptied)
        if any(is_setting(os.path.relpath(edit.path, workspace.primary)) for edit in edits):
            HomeCheckout(workspace.primary).remember_settings()


def follow_up(plan: Plan) -> list[Outcome]:
    """Take the steps that follow a plan's write. They may wait some seconds for a host."""
    outcomes = []
    for step in plan.then:
        try:
            outcomes.append(step())
        except Refusal as error:
            outcomes.append(Outcome(str(error), False))
    return outcomes


def commit(workspace: Workspace, make_plan: Callable[[], Plan]) -> Plan:
    """Plan and write under one lock, for when nobody has to see the plan first."""
    if not workspace.local.is_dir() and is_empty(plan := make_plan()):
        return plan  # a refusal, or a plan with nothing in it, leaves no trace
    with locked(workspace):
        for _ in range(_ATTEMPTS - 1):
            with suppress(Conflict):  # someone edited by hand in the last instant
                apply(workspace, plan := make_plan())
                return plan
        apply(workspace, plan := make_plan())
        return plan


def plan_undo(workspace: Workspace, actor: Actor, *, skip: bool = False) -> Plan:
    """Take back the human's latest action. With `skip`, leave it be, so that the one before can be undone."""
    notes = _notes(workspace)
    if not notes:
        raise Refusal("There is nothing to undo.")
    data = notes[-1].read_bytes()
    records.refuse_if_newer(notes[-1], data)
    if skip:
        return Plan(
            PlanKind.UNDO,
            "Keep the last action",
            actor,
            workspace.root,
            (Edit(notes[-1], data, None),),
            recorded=False,
        )
    try:
        note = records.load(data)
        path_of = journal.path_reader(workspace, note)
        edits = [journal.reversed_edit(journal.decode_edit(fields, path_of)) for fields in note["edits"]]
        title, entry, root = note["title"], note["entry"], path_of(note["root"])
        created = tuple(map(path_of, note["created"]))
    except (Refusal, KeyError, TypeError, ValueError):
        raise Refusal(f"{notes[-1]} is damaged or from another clone. Delete it.") from None
    # The notice of a landing is no part of it, and an agent takes that within seconds.
    told = [
        edit
        for edit in edits
        if note.get("kind") == PlanKind.LAND and edit.path.parent == workspace.local / "mail"
    ]
    unread = [Edit(edit.path, text, None) for edit in told if (text := content_of(edit.path))]
    try:
        edits = [*(journal.rebased(edit) for edit in reversed(edits) if edit not in told), *unread]
    except Conflict as error:
        raise CannotUndo(f"Cannot undo “{title}”: {error} An agent may have acted on it already.") from None
    return Plan(
        PlanKind.UNDO,
        f"Undo: {title}",
        actor,
        root,
        (*edits, Edit(notes[-1], data, None)),
        remarks=("Its agent has been told of the landing. Tell it that this is undone.",)
        if told and not unread
        else (),
        result={"undoes": entry},
        emptied=created,
    )


def _with_mode(edit: Edit) -> Edit:
    return edit if edit.before is None or edit.mode else replace(edit, mode=os.lstat(edit.path).st_mode)


def _notes(workspace: Workspace) -> list[Path]:
    return sorted(path for path in (workspace.local / _UNDO_FOLDER).glob("*.json") if path.stem.isdigit())


def _undo_notes(workspace: Workspace, plan: Plan, edits: list[Edit], entry: str) -> list[Edit]:
    """Add this plan to the undo stack. Notes are numbered, so a clock jump cannot reorder them."""
    notes = _notes(workspace)
    note = {
        "clone": workspace.token,
        "entry": entry,
        "kind": plan.kind,
        "title": plan.title,
        "root": str(plan.root),
        "edits": [journal.encode_edit(edit) for edit in edits],
        "created": [str(folder) for folder in journal.missing_folders(edits)],
    }
    number = int(notes[-1].stem) + 1 if notes else 1
    added = Edit(workspace.local_folder(_UNDO_FOLDER) / f"{number:09}.json", None, records.dump(note))
    return [added, *(Edit(old, old.read_bytes(), None) for old in notes[: 1 - UNDO_DEPTH])]
