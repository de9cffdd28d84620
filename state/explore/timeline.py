"""One timeline of commits, decisions and what agents did."""

import sqlite3
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from enum import StrEnum
from itertools import islice

from ctx_tui.state.boards.states import NoteType
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.details.blocks import Detail, Fields, Text
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.index.components import under
from ctx_tui.state.index.file_kinds import is_decision
from ctx_tui.state.knowledge.proposals import read_proposals
from ctx_tui.state.knowledge.standing import PROOF
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo import ledger
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.repo.times import EPOCH, parse_time, stamp

_LAST_SECOND = 253_000_000_000


class TimelineKind(StrEnum):
    COMMIT = "commit"
    DECISION = "decision"
    AGENT = "agent"
    HUMAN = "human"


@dataclass(frozen=True)
class TimelineEvent:
    id: str
    at: datetime
    kind: TimelineKind
    title: str
    actor: str
    trust: Trust = Trust.OBSERVED
    text: str = ""
    files: tuple[str, ...] = ()

    def to_json(self) -> Json:
        return {**vars(self), "at": stamp(self.at), "files": list(self.files)}


def commit_event(
    name: str, time: int, subject: str, author: str, body: str, files: tuple[str, ...]
) -> TimelineEvent:
    kind = TimelineKind.DECISION if any(map(is_decision, files)) and len(files) <= 5 else TimelineKind.COMMIT
    at = datetime.fromtimestamp(min(max(time, 0), _LAST_SECOND), UTC)
    return TimelineEvent(name, at, kind, subject, author, text=body, files=files)


def commit_events(db: sqlite3.Connection, path: str = "", *, commit: str = "") -> Iterator[TimelineEvent]:
    """Newest first: all, or those that touched a file or folder, or whose id starts so."""
    touching = "AND id IN (SELECT commit_id FROM touches WHERE path = ? OR path BETWEEN ? AND ?)"
    rows = db.execute(
        f"""SELECT id, hash, time, subject, author, body FROM commits
        WHERE substr(hash, 1, ?) = ? {touching if path else ""} ORDER BY age""",
        (len(commit), commit, *((path, *under(path)) if path else ())),
    ).fetchall()
    for key, name, time, subject, author, body in rows:
        touched = db.execute("SELECT path FROM touches WHERE commit_id = ? ORDER BY 1 LIMIT 50", (key,))
        yield commit_event(name, time, subject, author, body, tuple(path for (path,) in touched))


def latest_commits(library: Library, path: str, limit: int) -> list[TimelineEvent]:
    return library.ask(lambda db: list(islice(commit_events(db, path), limit)))


def events(
    library: Library, limit: int = 50, *, words: str = "", kind: str = "", path: str = ""
) -> list[TimelineEvent]:
    """The newest of all the events that fit."""

    def fits(event: TimelineEvent) -> bool:
        text, key = f"{event.kind} {event.title} {event.actor}".casefold(), event.id.casefold()
        has_words = all(
            word in text or (len(word) > 3 and key.startswith(word)) for word in words.casefold().split()
        )
        return has_words and kind in ("", event.kind)

    commits = library.ask(lambda db: list(islice(filter(fits, commit_events(db, path)), limit)))
    recorded = (
        event
        for event in reversed(list(_recorded(library)))
        if fits(event) and (not path or any(f"{name}/".startswith(f"{path}/") for name in event.files))
    )
    return sorted((*recorded, *commits), key=lambda event: event.at, reverse=True)[:limit]


_DECISIONS = frozenset(
    (
        *(PlanKind.PROPOSAL_APPROVE, PlanKind.PROPOSAL_DEFER, PlanKind.PROPOSAL_REJECT),
        *(PlanKind.CLAIM_EDIT, PlanKind.CLAIM_REAFFIRM, PlanKind.CLAIM_WITHDRAW),
        *(PlanKind.POLICY_APPLY, PlanKind.POLICY_IMPORT, PlanKind.POLICY_REPAIR),
        *(PlanKind.TICKET_ACCEPT, PlanKind.TICKET_ANSWER, PlanKind.TICKET_ASSIGN, PlanKind.TICKET_RETURN),
        *(PlanKind.DOCS_DECISION, PlanKind.LAND),
    )
)


def _kind_of(entry: ledger.LedgerEntry) -> TimelineKind:
    if not entry.human:
        return TimelineKind.AGENT
    return TimelineKind.DECISION if entry.kind in _DECISIONS else TimelineKind.HUMAN


def _recorded(library: Library) -> Iterator[TimelineEvent]:
    redacted, privacy = library.index.redacting, library.index.privacy
    entries = library.reader.ledger().entries
    cited = {
        r.claim: [pin.path for pin in r.evidence if pin.is_a_path]
        for c in library.claims
        for r in c.claim.revisions
    }
    undone = {str(entry.details.get("undoes")) for entry in entries}
    for entry in entries:
        about = [path for key in _listed(entry, "claims") for path in cited.get(str(key), ())]
        files = tuple(path for path in (*about, *entry.files) if not privacy.reason(path))
        kind, remark = _kind_of(entry), redacted(str(entry.details.get("note", "")))
        yield TimelineEvent(
            entry.id,
            parse_time(entry.at) or EPOCH,
            kind,
            ("(undone) " if entry.id in undone else "") + redacted(privacy.masked(entry.title)),
            entry.actor,
            text=remark,
            files=files,
        )
    yield from _decided_elsewhere(library, entries)
    by_command = {entry.at for entry in entries if entry.kind.startswith("ticket.")}
    for ticket in library.reader.nearby_boards().tickets:
        path = library.boards.path(ticket.path)
        for note in () if privacy.reason(path) else ticket.notes:
            if note.at and stamp(note.at) not in by_command:  # written by hand
                title = redacted(f"{note.type} on {ticket.slug}: {note.claim}")
                kind, author = (
                    TimelineKind.DECISION if note.type is NoteType.DECISION else TimelineKind.AGENT,
                    note.fields.get("author", ""),
                )
                yield TimelineEvent(
                    f"{path}:{note.line}",
                    note.at,
                    kind,
                    shorten(title, 200),
                    author,
                    Trust.DOCUMENTED,
                    files=(path,),
                )
    for gate in library.reader.gates():
        if gate.changed_at and not gate.decided_by:  # the ledger has the human's decisions
            yield TimelineEvent(
                gate.id,
                gate.changed_at,
                TimelineKind.AGENT,
                redacted(dotted(f"{gate.agent} is {gate.state}", gate.reason)),
                gate.agent,
            )


def _decided_elsewhere(library: Library, entries: Sequence[ledger.LedgerEntry]) -> Iterator[TimelineEvent]:
    """What an import brought, at the time of the decision. The ledger has only the import itself."""
    imports = [entry for entry in entries if entry.kind == PlanKind.IMPORT]
    decided_here = {str(key) for e in entries if e.kind == "proposal.reject" for key in _listed(e, "ids")}
    redacted = library.index.redacting

    def event(
        key: str, verb: str, title: str, by: str, at: str, note: str, pins: Sequence[Pin]
    ) -> TimelineEvent:
        files = tuple(
            pin.path for pin in pins if pin.is_a_path and not library.index.privacy.reason(pin.path)
        )
        moment, words = parse_time(at) or EPOCH, redacted(f"{verb.title()}: {title} (imported)")
        return TimelineEvent(
            key, moment, TimelineKind.DECISION, words, by, Trust.DOCUMENTED, redacted(note), files
        )

    proved = {str(digest) for entry in imports for digest in _listed(entry, PROOF)}
    for r in (revision for claim in library.claims for revision in claim.claim.revisions):
        if proved and r.digest in proved:
            yield event(r.id, r.action, r.title, r.reviewer, r.at, r.note, r.evidence)
    for proposal in read_proposals(library.reader.primary, []) if imports else ():
        for review in proposal.reviews:
            if review.status is ProposalStatus.REJECTED and proposal.id not in decided_here:
                yield event(
                    proposal.id,
                    "reject",
                    proposal.title,
                    review.by,
                    review.at,
                    review.note,
                    proposal.evidence,
                )


def _listed(entry: ledger.LedgerEntry, key: str) -> list[object]:
    value = entry.details.get(key)
    return value if isinstance(value, list) else []


def ledger_report(library: Library, limit: int) -> Answer:
    report = library.reader.ledger()
    latest = [replace(e, title=library.index.privacy.masked(e.title)) for e in report.entries[::-1][:limit]]
    rows = Fields(tuple((entry.at, dotted(entry.title, entry.actor)) for entry in latest))
    listed = [
        {name: getattr(e, name) for name in ("id", "at", "kind", "title", "actor", "human")} for e in latest
    ]
    return Answer(
        Detail("Ledger" + (" (DAMAGED)" if not report.intact else ""), (rows,)),
        {"ok": report.intact, "entries": listed},
    )


def event_lines(found: list[TimelineEvent]) -> Fields:
    return Fields(tuple((f"{e.at:%Y-%m-%d %H:%M}", dotted(e.kind, e.title, e.actor)) for e in found))


def timeline(library: Library, limit: int = 50, *, words: str = "", kind: str = "", path: str = "") -> Answer:
    found = events(library, limit, words=words, kind=kind, path=path)
    detail = Detail("Timeline (UTC)", (event_lines(found) if found else Text("Nothing matches.", "muted"),))
    return Answer(detail, {"events": [event.to_json() for event in found]})
