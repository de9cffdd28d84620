"""Details of tickets, artifacts and messages."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from ctx_tui.state.boards.evidence import NoteEvidence
from ctx_tui.state.boards.model import Artifact, Boards, Message
from ctx_tui.state.boards.ticket import Note, Ticket
from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.pin import State
from ctx_tui.state.code.pins import Verdict
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.details.blocks import Block, Checks, Detail, Heading, Moment, Text, fields
from ctx_tui.state.details.cited import diff_blocks, excerpt, verdict_line
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.inbox import waiting_for
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import count
from ctx_tui.state.repo.times import age, parse_time, stamp
from ctx_tui.state.repo.tree import Checkout, normalise
from ctx_tui.state.snapshot import Snapshot

NOTES_WITH_CODE = 25

_TONES: dict[str, Tone] = {
    "FACT": "good",
    "MEASURE": "info",
    "DECISION": "accent",
    "DECISION_REQUEST": "warn",
    "BLOCKER": "bad",
    "RISK": "warn",
    "RAISE": "warn",
    "CONFLICT": "bad",
}


def ago(moment: datetime | None, now: datetime) -> str:
    text = age(moment, now)
    return f"{text} ago" if text[:1].isdigit() else text


def work_detail(tree: Checkout, snapshot: Snapshot, work: Work) -> Detail:
    return Detail(work.name, tuple(_work(tree, snapshot, work)))


def _work(tree: Checkout, snapshot: Snapshot, work: Work) -> Iterator[Block]:
    ticket, row, boards = work.ticket, work.row, snapshot.boards
    evidence = NoteEvidence(tree, boards)
    if ticket:
        yield Text(ticket.title, "accent")
    priority = ticket.metadata.get("priority", "") if ticket else ""
    about = (work.status, ticket.shelf if ticket else "", ", ".join(work.agents) or "unassigned", priority)
    yield Text(
        dotted(*about, ago(work.updated, snapshot.at), work.worktree and f"in {work.worktree}"), "muted"
    )
    if ticket is None:
        yield Text(f"Its ticket, {work.path or 'which is not named'}, is not here.", "warn")
    elif ticket.agile or boards.read_only:
        yield Text(
            f"Read-only: {boards.read_only or 'it carries Agile metadata, which an edit would invalidate.'}",
            "warn",
        )
    for request in ticket.open_requests if ticket else ():
        yield Heading(f"{request.type}, open as no decision follows it")
        yield Text(request.claim, "warn")
    if row:
        said = (ticket.title, ticket.contract.get("exit_gate")) if ticket else ()
        cells = ((name.removesuffix("_signal"), row[name]) for name in ("next", "outcome", "exit_signal"))
        yield fields(("blocker", row.blocker), *((name, text) for name, text in cells if text not in said))
    if ticket and waiting_for(work) == "accept":
        yield Heading("Before you accept")
        yield from _readiness(ticket, evidence)
        yield from _changes_of(tree, boards, ticket, evidence)
    elif ticket:
        yield fields(
            ("objective", ticket.sections.get("objective", "")),
            ("exit gate", ticket.contract.get("exit_gate", "")),
        )
    links = [(link.key, link["context_artifact_path"]) for link in boards.context_links if work.owns(link)]
    if files := [*((artifact.disposition, artifact.path) for artifact in work.artifacts(boards)), *links]:
        yield Heading("Artifacts and context")
        yield fields(*files)
    if ticket and ticket.notes:
        yield Heading(f"{count(len(ticket.notes), 'note')}, newest first")
        for number, note in enumerate(reversed(ticket.notes)):
            body = tuple(_note(tree, evidence, note, with_code=number < NOTES_WITH_CODE))
            about_note = dotted(note.fields.get("author", ""), ago(note.at, snapshot.at))
            yield Moment(note.type or "NOTE", _TONES.get(note.type, ""), about_note, body)


def _note(tree: Checkout, evidence: NoteEvidence, note: Note, *, with_code: bool) -> Iterator[Block]:
    yield Text(note.claim)
    for item, verdict in evidence.of(note):
        yield verdict_line(item, verdict) if verdict else Text(item, "muted")
        if with_code and verdict and verdict.target and verdict.target.start:
            yield from excerpt(tree, verdict.target, limit=12)
    yield from (
        Text(f"{key}: {note.fields[key]}", "muted") for key in ("impact", "next") if note.fields.get(key)
    )


def readiness_detail(tree: Checkout, snapshot: Snapshot, work: Work) -> Detail:
    """What speaks for and against accepting it, in a few lines."""
    blocks = _readiness(work.ticket, NoteEvidence(tree, snapshot.boards)) if work.ticket else ()
    return Detail(work.name, (Heading(f"Before you accept {work.name}"), *blocks) if work.ticket else ())


def _verdicts(ticket: Ticket, evidence: NoteEvidence) -> list[Verdict]:
    return [verdict for note in ticket.notes for _, verdict in evidence.of(note) if verdict]


def _readiness(ticket: Ticket, evidence: NoteEvidence) -> Iterator[Block]:
    verdicts = _verdicts(ticket, evidence)
    states = Counter(verdict.state for verdict in verdicts)
    words = {State.UNKNOWN: "present but not fingerprinted"}
    summary = ", ".join(f"{states[state]} {words.get(state, state)}" for state in State if states[state])
    sound = (
        False
        if states[State.GONE] or states[State.CHANGED]
        else True
        if verdicts and not states[State.UNKNOWN]
        else None
    )
    unticked = [(False, f"unticked: {text}") for ticked, text in ticket.checks if not ticked]
    ticked = [(True, f"all {count(len(ticket.checks), 'check')} ticked")] * bool(
        ticket.checks and not unticked
    )
    yield Checks(((sound, f"evidence: {summary or 'none'}"), *ticked, *unticked))
    yield fields(
        ("exit gate", ticket.contract.get("exit_gate", "not stated")),
        ("validation", ticket.sections.get("validation", "")),
    )


def _changes_of(tree: Checkout, boards: Boards, ticket: Ticket, evidence: NoteEvidence) -> Iterator[Block]:
    verdicts = _verdicts(ticket, evidence)
    named = re.findall(r"[\w./-]*[\w/]", ticket.sections.get("files_paths_impacted", ""))
    paths = (
        normalise(path)
        for path in (*(w for w in named if "/" in w or "." in w), *(v.pin.path for v in verdicts))
    )
    yield from changes(
        tree,
        [p for p in dict.fromkeys(paths) if p and not p.startswith(boards.path(""))],
        parse_time(ticket.metadata.get("created", "")),
    )


def changes(tree: Checkout, paths: list[str], since: datetime | None) -> Iterator[Block]:
    """The diff of these paths, from the last commit before `since`, or from HEAD."""
    if not paths or not (tree.root / ".git").exists():
        return
    try:
        base = (since and tree.git.commit_before(stamp(since))) or tree.git.commit_id()
        privacy = Privacy(tree)
        new = [path for path in tree.git.untracked(paths) if not privacy.hides(path)]
        by_file = re.split(r"(?m)^(?=diff --git )", tree.git.diff(base, paths) if base else "")
        text = "".join(part for part in by_file if part and _may_be_shown(tree, privacy, part))
    except Refusal as error:
        yield Text(f"No diff: {error}", "warn")
        return
    yield Heading(f"Changes since {base[:7] or 'the start'}")
    kept = (
        line
        for line in text.split("\n")
        if not line.startswith(("index ", "--- a/", "+++ b/", "--- /dev", "+++ /dev"))
    )
    yield from diff_blocks("\n".join(kept))
    for path in new[:20]:
        yield Text(f"new file {path}", "good")
        yield from excerpt(tree, Target(path))
    if not text and not new:
        yield Text("None in the files named.", "muted")


def _may_be_shown(tree: Checkout, privacy: Privacy, diff: str) -> bool:
    """A hunk from the middle of a private key could not be recognised and redacted."""
    path = diff.partition("\n")[0].rpartition(" b/")[2].rstrip('"')
    return not privacy.hides(path) and b"PRIVATE KEY" not in (tree.read(path) or b"")


def artifact_detail(tree: Checkout, snapshot: Snapshot, artifact: Artifact) -> Detail:
    names = ("ticket", "artifact_type", "status", "disposition", "next")
    blocks: list[Block] = [fields(*((name.removeprefix("artifact_"), artifact[name]) for name in names))]
    path = next(
        (path for path in (snapshot.boards.path(artifact.path), artifact.path) if tree.kind(path)), None
    )
    if path is None:
        blocks.append(Text("It does not exist in this repository.", "warn"))
    elif tree.kind(path) == "folder":
        entries = tree.names(path)
        blocks += [Heading(count(len(entries), "entry", "entries")), Text("\n".join(entries[:200]))]
    else:
        blocks += [
            Heading("Content"),
            *(list(excerpt(tree, Target(path), 500)) or [Text("Empty, or not text.", "muted")]),
        ]
    return Detail(artifact.path, tuple(blocks))


def message_detail(snapshot: Snapshot, message: Message) -> Detail:
    hooked = any(
        gate.agent == message.recipient and gate.activity.mode and gate.state != "ended"
        for gate in snapshot.gates
    )
    state = "queued for its next hook" if hooked else "unread"
    about = dotted(
        message["type"], ago(message.at, snapshot.at), state, "asks for an ACK" * message.wants_ack
    )
    blocks = (Text(about, "muted"), Text(message["claim"]), fields(("evidence", message["evidence"])))
    return Detail(f"{message.sender} → {message.recipient}", blocks)
