"""What is wrong inside open tickets, or between a ticket and the boards."""

import re
from collections.abc import Iterator

from ctx_tui.state.boards.board_edit import BoardEditor
from ctx_tui.state.boards.checks import BoardFinding
from ctx_tui.state.boards.evidence import Evidence, NoteEvidence
from ctx_tui.state.boards.markup import Outline
from ctx_tui.state.boards.model import Boards, path_in, plain
from ctx_tui.state.boards.repairs import Repair
from ctx_tui.state.boards.states import NoteType, TicketStatus
from ctx_tui.state.boards.ticket import Note, Ticket, bullets
from ctx_tui.state.boards.ticket_edit import set_metadata
from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.pin import State
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.times import parse_time, stamp
from ctx_tui.state.repo.tree import Checkout

Issue = tuple[int, ProblemCode, str]
"""Line, code and message."""


def is_unfilled(value: str) -> bool:
    return re.fullmatch(r"(?is)<.*>|todo|tbd|[.\s]*", value) is not None


class TicketChecks:
    """One pass over the tickets."""

    def __init__(self, tree: Checkout, boards: Boards) -> None:
        self._tree, self._boards, self._evidence = tree, boards, NoteEvidence(tree, boards)

    def run(self, ticket: Ticket) -> Iterator[BoardFinding]:
        boards = self._boards
        path = boards.path(ticket.path)
        in_notes = (
            issue for note in ticket.notes for issue in _note_issues(boards, note, self._evidence.of(note))
        )
        for line, code, message in (
            *_issues(boards, ticket),
            *_context_issues(self._tree, boards, ticket),
            *in_notes,
        ):
            yield BoardFinding(Problem(path, line, message, code, warning=True))
        updated, latest = parse_time(ticket.metadata.get("updated", "")), ticket.updated
        if updated and latest and updated < latest:

            def repair(editor: BoardEditor) -> None:
                with editor.draft.editing(editor.path(ticket.path)) as lines:
                    set_metadata(lines, {"Updated": stamp(latest)})

            problem = Problem(
                path,
                ticket.line_of["updated"],
                "Updated is older than the last note.",
                ProblemCode.UPDATED,
                warning=True,
            )
            yield BoardFinding(
                problem, None if ticket.agile or ticket.damage else Repair(("updated", path), repair)
            )


def _issues(boards: Boards, ticket: Ticket) -> Iterator[Issue]:
    line = ticket.line_of.get("status", 1)
    if ticket.status is TicketStatus.DONE:
        yield (
            line,
            ProblemCode.DONE_NOT_CLOSED,
            f"{ticket.slug} is done, but not in completed/. Accept it to close it.",
        )
    elif not isinstance(ticket.status, TicketStatus):
        yield (
            line,
            ProblemCode.STATUS_UNKNOWN,
            f"{ticket.slug} has status {ticket.status or 'blank'}. Use {', '.join(TicketStatus)}.",
        )
    elif ticket.status in (
        TicketStatus.IN_PROGRESS,
        TicketStatus.BLOCKED,
        TicketStatus.REVIEW,
    ) and not boards.rows_of(ticket):
        yield (
            line,
            ProblemCode.TICKET_UNROUTED,
            f"{ticket.slug} is {ticket.status}, but has no active row. Assign it or park it.",
        )
    unfilled = [key for key in boards.rules.required_contract if is_unfilled(ticket.contract.get(key, ""))]
    if unfilled and ticket.status is not TicketStatus.DRAFT:
        names = ", ".join(unfilled).upper()
        yield (
            ticket.line_of.get(unfilled[0], 1),
            ProblemCode.CONTRACT,
            f"The contract of {ticket.slug} lacks {names}. Fill it in.",
        )
    linked = (
        {artifact.path.rstrip("/") for artifact in (*boards.artifacts, *boards.cleared)}
        if ticket.artifact_paths
        else set()
    )
    for path in ticket.artifact_paths:
        if path_in(f"`{path}`").rstrip("/") not in linked:
            yield (
                1,
                ProblemCode.ARTIFACT_UNLISTED,
                f"{path} has no row on the artifact board. Run `ctx-tui artifact link`.",
            )


def _context_issues(tree: Checkout, boards: Boards, ticket: Ticket) -> Iterator[Issue]:
    outline = Outline(ticket.sections.get("context_management", "").split("\n"))
    stated = {key: value for key, value, _ in bullets(outline, range(len(outline.lines)))}
    is_required = re.match(r"(?i)\W*(true|yes)\b(?! *\|)", stated.get("context_management_required", ""))
    if not is_required or ticket.status is TicketStatus.DRAFT:
        return
    named = re.findall(r"(?i)\bCTX-\d[\w-]*", stated.get("context_ids", ""))
    links = [link for link in boards.context_links if plain(link.key) in named or Work(ticket).owns(link)]
    paths = (path_in(link["context_artifact_path"]) for link in links)
    faults = [
        f"{name} is not on the context board"
        for name in named
        if name not in {plain(link.key) for link in links}
    ]
    faults += [
        f"{path or 'its file'} is missing"
        for path in paths
        if not (path and (tree.kind(boards.path(path)) or tree.kind(path)))
    ]
    for fault in faults or ([] if links else ["has none"]):
        advice = "Write the pack, and link it on the context board."
        yield 1, ProblemCode.CONTEXT_MISSING, f"{ticket.slug} requires a context pack, but {fault}. {advice}"


def _note_issues(boards: Boards, note: Note, evidence: Evidence) -> Iterator[Issue]:
    score = re.match(r"\d{1,3}", note.fields.get("score_0_to_10", ""))
    if score and int(score[0]) < boards.rules.minimum_score:
        yield (
            note.line,
            ProblemCode.NOTE_SCORE,
            f"This note scores {score[0]}, under the minimum of {boards.rules.minimum_score}.",
        )
    if not isinstance(note.type, NoteType) or not note.claim:
        yield (
            note.line,
            ProblemCode.NOTE_FORM,
            "This note lacks a known TYPE or a CLAIM; it may be half-written.",
        )
    if note.type is NoteType.FACT and not note.evidence:
        yield note.line, ProblemCode.NOTE_FORM, "This FACT has no evidence. Add a note that supplies it."
    for item, verdict in evidence:
        if verdict and verdict.state is State.GONE:
            yield note.line, ProblemCode.EVIDENCE_DEAD, f"Evidence {item}: {verdict.reason}."
        elif verdict and verdict.state is State.CHANGED and note.type is NoteType.FACT:
            yield (
                note.line,
                ProblemCode.FACT_CHANGED,
                f"The code behind this FACT has changed: {verdict.reason}.",
            )
