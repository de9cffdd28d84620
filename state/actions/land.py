"""Land a change: preview it, carry it out, close the books, and take it back."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ctx_tui.state.actions import agents, mail, ticket_review
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.landed_worktrees import running_agents
from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.diff import SUBMODULE, Status, changed_paths
from ctx_tui.state.gate.gates import Presence
from ctx_tui.state.repo import change, config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import decode
from ctx_tui.state.review import comments, hidden_work, lander, local_records
from ctx_tui.state.review import landing_note as notes
from ctx_tui.state.review.change import Change, read_change
from ctx_tui.state.review.landing import Landing, listed, prepare
from ctx_tui.state.review.landing_note import LANDED, SAVED, LandingNote
from ctx_tui.state.review.marks import mark_of
from ctx_tui.state.review.paths import is_litter
from ctx_tui.state.review.running import JobWatcher
from ctx_tui.state.review.store import ObjectStore
from ctx_tui.state.review.target import ReviewTarget
from ctx_tui.state.snapshot.review import Review, read_review, with_disturbed
from ctx_tui.state.snapshot.review_target import work_of

_SUBJECTS_LISTED = 30


@dataclass(frozen=True)
class LandingPreview:
    review: Review
    landing: Landing
    message: str
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Landed:
    note: LandingNote
    target: ReviewTarget
    plan: Plan
    told: tuple[str, ...]
    """What came of telling its agents."""

    @property
    def outcome(self) -> str:
        note = self.note
        is_new = note.commit != note.before
        return f"Landed on {note.onto} as {note.commit[:7]}." if is_new else f"It was on {note.onto} already."


def preview(context: Context, target: ReviewTarget, onto: str = "") -> LandingPreview:
    reader, settings = context.reader, config.load(context.reader.primary)
    review = read_review(reader, context.boards, target, whole=read_change(context.workspace, target, onto))
    landing = prepare(review.whole, review.whole.store, settings.commits, settings.checks)
    remarks = _remarks_on_closing(context, review.work) if review.work else []
    remarks += _unpushed_submodules(review)
    for gate in reader.gates():
        if gate.agent in target.agents and gate.presence(context.now) is Presence.WORKING:
            remarks.append(f"{gate.agent} is still working. The landing stops if it edits anything.")
    return LandingPreview(with_disturbed(reader, review), landing, _message(review), tuple(remarks))


def _unpushed_submodules(review: Review) -> list[str]:
    return [
        f"The submodule {file.path} is at {file.blob[:7]}, which is on no remote. Push it, or no other "
        "checkout can get it."
        for file in review.whole.files
        if file.mode == SUBMODULE and hidden_work.is_unpushed(review.whole.store.root / file.path, file.blob)
    ]


def _remarks_on_closing(
    context: Context, work: Work, summary: str = "", delete: Collection[str] = ()
) -> list[str]:
    """It raises whatever would refuse to close the ticket."""
    draft = context.draft(work.worktree)
    ticket_review.close(context, draft, [work], summary, delete)
    return draft.remarks


def is_other_work(seen: Review, now: Review) -> bool:
    """Whether the work is another than the one that was seen. A rebase alone does not make it so."""
    return _marks(seen.whole) != _marks(now.whole)


def _marks(whole: Change) -> set[str]:
    litter = set(filter(is_litter, whole.content.uncommitted))
    return {mark_of(file) for file in whole.own if file.path not in litter}


def _message(review: Review) -> str:
    """That of its only commit. Otherwise the ticket's title or the branch's name, and the subjects."""
    span, git, target = review.whole.span, review.whole.store.git, review.target
    form = ("--no-commit-header", "--reverse", "--no-merges", "--encoding=UTF-8", "--format=%B%x00")
    messages = [
        text.strip()
        for text in decode(git.run("rev-list", *form, f"{span.base}..{span.tip}")).split("\0")[:-1]
    ]
    is_all_committed = all(map(target.bookkeeping.holds, review.whole.content.uncommitted))
    if len(messages) == 1 and is_all_committed:
        return messages[0]
    subjects = [message.partition("\n")[0] for message in messages[:_SUBJECTS_LISTED]]
    ticket = review.work.ticket if review.work else None
    title = ticket.title.removeprefix(f"{ticket.kind.title()}: ") if ticket else ""
    title = title or (subjects.pop(0) if subjects else target.branch or target.name)
    return "\n\n".join(filter(None, (title, "\n".join(f"- {subject}" for subject in subjects))))


def land(
    context: Context,
    shown: LandingPreview,
    watcher: JobWatcher,
    message: str = "",
    summary: str = "",
    delete: Collection[str] = (),
) -> Landed:
    """Raises Conflict if it is no longer what was shown, and NeedsAgent if the work is at fault."""
    workspace, target = context.workspace, shown.review.target
    if shown.review.work:
        _remarks_on_closing(context.renewed(), shown.review.work, summary, delete)
    with notes.one_at_a_time(workspace):
        root = str(shown.landing.change.store.root)
        killed = [
            note for note in notes.under_way(workspace) if note.root == root and shown.landing.is_integrated
        ]
        worker = lander.Lander(
            workspace, shown.landing, message.strip() or shown.message, context.actor.name, watcher
        )
        note = killed[-1] if killed else worker.land()
        try:
            carried = change.commit(workspace, lambda: _carry_records(context.renewed(), target, note))
            plan = change.commit(workspace, lambda: _close(context.renewed(), target, note, summary, delete))
        except Refusal as error:
            raise Refusal(
                f"The work is on {note.onto} as {note.commit[:7]}, but its records could not be closed: "
                f"{error} Once that is mended, land it again to finish."
            ) from None
        _drop_records(context, target, note)
        notes.forget(workspace, note)
    _dismiss_turns(context.renewed(), shown.review)
    told = tuple(outcome.text for outcome in change.follow_up(plan))
    remarks = (*_unpushed_submodules(shown.review), *carried.remarks, *plan.remarks)
    return Landed(note, target, replace(plan, remarks=remarks, then=()), told)


def _dismiss_turns(context: Context, review: Review) -> None:
    """Landing answers the last message that the review showed. It is the landing that an undo means."""
    for gate in running_agents(context, review.target):
        if (message := gate.activity.last_message) and message.text == review.last_message:
            with suppress(Refusal):  # it does not wait on the human
                dismissal = replace(agents.dismiss(context, gate), recorded=False)
                change.apply(context.workspace, dismissal)


def _carry_records(context: Context, target: ReviewTarget, note: LandingNote) -> Plan:
    """What the branch wrote in our boards and records goes to the home checkout's, uncommitted."""
    draft, home, prefixes = context.draft(""), context.workspace.primary, target.bookkeeping.prefixes
    store = ObjectStore.private(context.workspace, home)
    theirs = store.with_paths_from(note.base, note.saved, prefixes)
    if theirs != store.tree_of(note.base) and Path(note.root) != home:
        ours = store.with_paths_from(note.base, store.content().tree, prefixes)
        merged = store.merged(note.base, ours, theirs)
        for path, status in changed_paths(store.git, ours, merged.tree).items():
            if path in merged.conflicts or not target.bookkeeping.holds(path):
                continue
            if status is Status.DELETED:
                draft.delete(home / path)
            else:
                draft.write(home / path, store.git.run("cat-file", "--filters", f"{merged.tree}:{path}"))
        if merged.conflicts:
            kept = f"The worktree's version is in {SAVED}{note.id}/work."
            draft.remarks.append(f"Both checkouts edited {listed(merged.conflicts)}, and yours stays. {kept}")
    return draft.plan(PlanKind.LAND_RECORDS, "Take over the worktree's records")


def _close(
    context: Context, target: ReviewTarget, note: LandingNote, summary: str, delete: Collection[str]
) -> Plan:
    workspace, draft = context.workspace, context.draft("")
    work = work_of(context.reader.own_boards(workspace.primary), target)
    closed = ticket_review.close(context, draft, [work], summary, delete) if work else {}
    comments.close(draft, workspace, context.reader.primary, target)
    draft.write(local_records.record_path(workspace, LANDED, note.id), local_records.dump(workspace, note))
    news = (
        f"Your work on {target.ticket or target.name} has landed on {note.onto} as {note.commit[:7]}. "
        "Nothing more is needed."
    )
    remarks = list(draft.remarks)
    busy = [gate.agent for gate in running_agents(context, target) if not gate.is_at_rest]
    mail.tell(context, draft, busy, news)  # an idle one would wake only to finish again
    if draft.then:  # how it will go is no news once it has gone
        draft.remarks[:] = remarks
    title = f"Land {target.ticket or target.name} on {note.onto}"
    return draft.plan(
        PlanKind.LAND,
        title,
        commit=note.commit,
        before=note.before,
        onto=note.onto,
        saved=f"{SAVED}{note.id}/work",
        **closed,
    )


def _drop_records(context: Context, target: ReviewTarget, note: LandingNote) -> None:
    """The worktree's own copies would go on showing the ticket as open."""
    if not target.label or not target.worktree:
        return
    store = ObjectStore(context.workspace, target.worktree.root, None)
    now, prefixes = store.content(), target.bookkeeping.prefixes
    is_as_carried = store.with_paths_from(now.tree, note.saved, prefixes) == now.tree
    if is_as_carried and any(map(target.bookkeeping.holds, now.uncommitted)):
        notes.move_files(store.git, now.tree, store.with_paths_from(now.tree, "HEAD", prefixes))
        store.git.run("read-tree", "--reset", "HEAD")


def with_landing_undone(context: Context, undo: Plan) -> Plan:
    """If the plan takes back the closing of a landing, the branch goes back first."""
    for edit in undo.edits:
        if edit.path.parent == context.workspace.local / LANDED and edit.before:
            note = notes.parse("", edit.before)[1]
            lander.require_undoable(context.workspace, note)
            kept = f"the branch {note.branch}" if note.branch else f"{SAVED}{note.id}/landed"
            remark = f"{note.onto} goes back to {note.before[:7]}. The work stays on {kept}."
            remarks = (remark,) if note.commit != note.before else ()
            return replace(
                undo,
                remarks=(*remarks, *undo.remarks),
                checks=(partial(lander.take_back, context.workspace, note),),
            )
    return undo
