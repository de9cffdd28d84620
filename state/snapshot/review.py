"""One answer to "what changed, and what do we know of it", for the screen, the commands and accepting."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.states import NoteType, TicketStatus
from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.diff import FileDiff
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import Json
from ctx_tui.state.review import assurances, comments, runs
from ctx_tui.state.review.change import Change, Fold, read_change
from ctx_tui.state.review.comments import Placed, Round
from ctx_tui.state.review.flags import Flag, FlagKind, flags_of
from ctx_tui.state.review.marks import read_marks
from ctx_tui.state.review.runs import Proof
from ctx_tui.state.review.target import ReviewTarget
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.state.snapshot.review_target import work_of


@dataclass(frozen=True)
class Disturbed:
    """A doc's sentence or an approved claim that the change makes doubtful."""

    path: str
    line: int
    message: str
    cause_path: str
    cause_line: int = 0
    claim: str = ""

    @property
    def said(self) -> str:
        return self.message if self.claim else f"{self.path}:{self.line} {self.message}"


@dataclass(frozen=True)
class Review:
    whole: Change
    shown: Change
    """The whole change, or only what followed the last round."""
    work: Work | None
    marks: frozenset[str]
    comments: tuple[Placed, ...]
    rounds: tuple[Round, ...]
    proofs: tuple[Proof, ...]
    required: tuple[str, ...]
    """`review.checks`."""
    flags: tuple[Flag, ...]
    last_message: str
    touched_by: Mapping[str, tuple[str, ...]]
    problems: tuple[Problem, ...] = ()
    disturbed: tuple[Disturbed, ...] | None = field(default=None)
    """None until the docs and claims have been judged, which takes longer."""

    @property
    def target(self) -> ReviewTarget:
        return self.whole.target

    @property
    def round(self) -> int:
        return self.rounds[-1].number if self.rounds else 0

    @property
    def is_since_round(self) -> bool:
        return self.shown is not self.whole

    @property
    def unproven(self) -> list[str]:
        return runs.unproven_checks(self.required, self.proofs)

    @property
    def drafts(self) -> list[Placed]:
        return [each for each in self.comments if each.comment.is_unsent]

    @cached_property
    def files(self) -> tuple[FileDiff, ...]:
        """Flagged first, folded last."""
        ranks = {flag.path: rank for rank, flag in reversed(list(enumerate(self.flags)))}
        folds, order = self.shown.folds, list(Fold)
        return tuple(
            sorted(
                self.shown.files,
                key=lambda file: (ranks.get(file.path, len(self.flags)), order.index(folds[file.path])),
            )
        )

    @cached_property
    def reviewed(self) -> frozenset[str]:
        """A mark is for a file's whole change, whichever part is shown."""
        if not self.marks:
            return frozenset()
        marks = self.shown.marks | self.whole.marks
        return frozenset(path for path in self.shown.by_path if marks[path] in self.marks)

    @cached_property
    def to_review(self) -> tuple[str, ...]:
        """A folded file needs no mark, unless it is flagged."""
        flagged = {flag.path for flag in self.flags}
        return tuple(path for path, fold in self.shown.folds.items() if not fold or path in flagged)

    def marked_as(self, file: FileDiff) -> FileDiff:
        return self.whole.by_path.get(file.path, file)


def last_message(gates: Sequence[Gate], target: ReviewTarget) -> str:
    said = (gate.activity.last_message for gate in gates if gate.agent in target.agents)
    latest = max(filter(None, said), key=lambda words: words.at, default=None)
    return latest.text if latest else ""


def read_review(
    reader: Reader,
    boards: Boards,
    target: ReviewTarget,
    *,
    since_round: bool = False,
    earlier: Review | None = None,
    whole: Change | None = None,
) -> Review:
    workspace, home, problems = reader.workspace, reader.primary, list[Problem]()
    whole = whole or read_change(workspace, target, earlier=earlier.whole if earlier else None)
    is_same = earlier is not None and whole is earlier.whole
    rounds = tuple(
        each for each in comments.read_rounds(workspace, home, problems) if each.belongs_to(target)
    )
    own = (each for each in comments.read_comments(workspace, home, problems) if each.belongs_to(target))
    placed = {each.comment: each for each in earlier.comments} if earlier and is_same else {}
    proofs = tuple(runs.proofs_of(whole, runs.read_runs(workspace, home, problems)))
    gates, work = reader.gates(), work_of(boards, target)
    said = last_message(gates, target)
    of_files = [flag for flag in earlier.flags if flag.path] if earlier and is_same else flags_of(whole)
    shown = whole
    if since_round and rounds:
        is_known = is_same and earlier and earlier.is_since_round and earlier.rounds == rounds
        shown = earlier.shown if earlier and is_known else _since(whole, rounds[-1])
    return Review(
        whole,
        shown,
        work,
        read_marks(workspace, home, problems),
        tuple(placed.get(comment) or comments.place(whole, comment) for comment in own),
        rounds,
        proofs,
        reader.settings(problems).checks,
        (*_unproven_claims(said, work, proofs), *of_files),
        said,
        _touched_by(whole, gates),
        tuple(problems),
        earlier.disturbed if earlier and is_same else None,
    )


def _since(whole: Change, last: Round) -> Change:
    try:
        return whole.since(last.tree, last.base)
    except GitError:
        raise Refusal(
            f"The content of round {last.number} is no longer stored. Review the whole change."
        ) from None


def _unproven_claims(said: str, work: Work | None, proofs: Sequence[Proof]) -> Iterator[Flag]:
    messages = list(assurances.unproven("Its last message", said, proofs))
    if work and (ticket := work.ticket):
        reasons = ticket.sections.get("state_transition_event", "").rpartition("transition_reason:")[2]
        latest = reasons if work.status is TicketStatus.REVIEW else ""
        sections = (ticket.sections.get(name, "") for name in ("validation", "context_handoff_summary"))
        notes = (
            note.claim
            for note in ticket.undecided_notes[-3:]
            if note.type in (NoteType.FACT, NoteType.MEASURE)
        )
        ticked = (text for is_ticked, text in ticket.checks if is_ticked)
        text = "\n".join((" ".join(latest.split()), *sections, *notes, *ticked))
        messages += assurances.unproven("The ticket", text, proofs)
    return (Flag(FlagKind.UNPROVEN_CLAIM, message) for message in messages)


def _touched_by(change: Change, gates: Sequence[Gate]) -> dict[str, tuple[str, ...]]:
    """As far as the hooks saw. A script's edits have no known author."""
    found: dict[str, tuple[str, ...]] = {}
    root = os.path.join(change.store.root, "") if change.target.worktree else None
    for gate in gates if root else ():
        for path in (path.removeprefix(root or "") for path in gate.activity.files):
            if path in change.by_path and gate.agent not in found.get(path, ()):
                found[path] = (*found.get(path, ()), gate.agent)
    return found


def with_disturbed(reader: Reader, review: Review) -> Review:
    from ctx_tui.state.snapshot.review_knowledge import disturbed_by  # loads the parsers

    if review.disturbed is not None:
        return review
    problems = list(review.problems)
    return replace(
        review, disturbed=tuple(disturbed_by(reader, review.whole, problems)), problems=tuple(problems)
    )


def review_json(review: Review) -> Json:
    change, worktree, disturbed = review.shown, review.target.worktree, review.disturbed or ()
    files = [
        {
            "path": file.path,
            "old_path": file.old_path if file.old_path != file.path else None,
            "status": file.status,
            "added": file.added,
            "removed": file.removed,
            "reviewed": file.path in review.reviewed,
            "about": change.about(file),
            "folded": change.folds[file.path] or None,
            "touched_by": review.touched_by.get(file.path, ()),
        }
        for file in review.files
    ]
    checks = [
        {
            "command": proof.run.command,
            "result": proof.run.result,
            "current": proof.is_current,
            "kind": proof.run.kind,
            "partial": proof.run.is_partial,
            "folder": proof.run.folder,
            "note": proof.run.note,
            "changed_since": proof.changed,
            "at": proof.run.at,
            "by": proof.run.by,
            "output": proof.run.output,
        }
        for proof in review.proofs
    ]

    def finding(each: Disturbed) -> Json:
        cause = {"path": each.cause_path, "line": each.cause_line or None}
        return {"path": each.path, "line": each.line or None, "message": each.message, "cause": cause}

    return {
        "target": review.target.name,
        "ticket": review.target.ticket or None,
        "branch": review.target.branch or None,
        "onto": change.span.onto or None,
        "base": change.span.base or None,
        "content": change.content.tree,
        "worktree": str(worktree.root) if worktree else None,
        "round": review.round,
        "files": files,
        "checks": checks,
        "unproven_checks": review.unproven,
        "flags": [
            {"kind": flag.kind, "path": flag.path or None, "line": flag.line or None, "message": flag.message}
            for flag in review.flags
        ],
        "docs": [finding(each) for each in disturbed if not each.claim],
        "claims": [{"id": each.claim, **finding(each)} for each in disturbed if each.claim],
        "comments": list(map(comment_json, review.comments)),
    }


def comment_json(placed: Placed) -> Json:
    comment, has_line = placed.comment, placed.line and not placed.is_outdated
    return {
        "id": comment.id,
        "path": placed.path,
        "line": placed.line if has_line else None,
        "end_line": placed.end if has_line else None,
        "side": "old" if comment.on_removed else "new",
        "text": comment.text,
        "state": placed.state,
        "outdated": placed.is_outdated,
        "code": comment.code,
        "round": comment.round or None,
        "replies": comment.replies,
    }
