"""Read one ticket."""

import itertools
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cached_property

from ctx_tui.state.boards.markup import Outline, fold, unescape
from ctx_tui.state.boards.record import Record, read_records
from ctx_tui.state.boards.states import NoteType, Shelf, TicketKind, TicketStatus
from ctx_tui.state.repo.text import split_lines
from ctx_tui.state.repo.times import EPOCH, parse_time
from ctx_tui.state.repo.vocabulary import Unlisted, read_word

LANES = {TicketKind.EPIC: "epics", TicketKind.STORY: "stories", TicketKind.TASK: "tasks"}
SHELVES = (Shelf.COMPLETED, Shelf.BACKLOG, Shelf.ARCHIVE)
ARTIFACT_LINKS = ("artifact_links", "artifact_links_optional")
ESCALATIONS = (NoteType.DECISION_REQUEST, NoteType.BLOCKER)

_LAST_DAY = datetime(9999, 12, 31, tzinfo=UTC)

BULLET = re.compile(r" ?[-*+] +\**([A-Za-z][\w /]{0,40}?)\**:\**(?:\s+(.*)|$)")
_CHECKBOX = re.compile(r"\s*[-*+] +\[([ xX])\] *(.*)")


def status_word(text: str) -> TicketStatus | Unlisted:
    """`In Progress`, `in-progress` and `**in_progress** (waiting on CI)` all give `in_progress`."""
    if re.match(
        r"(in|ready_for|awaiting|pending|needs|under)_(owner_|human_)?(review|acceptance)", fold(text)
    ):
        return TicketStatus.REVIEW
    word = fold(re.sub(r"(?i)\bin[ -](?=progress)", "in_", text.strip()).partition(" ")[0])
    return TicketStatus.DONE if word in ("completed", "complete", "closed") else read_word(TicketStatus, word)


def slug_of(path: str) -> str:
    """The name of a ticket, without date, kind or `_completed`. It stays the same when the ticket moves."""
    stem = posixpath.splitext(posixpath.basename(path))[0].removesuffix("_completed")
    return re.sub(r"^\d{4}-\d\d-\d\d_|_(epic|story|task)$", "", stem)


@dataclass(frozen=True)
class Note:
    fields: Mapping[str, str]
    evidence: tuple[str, ...]
    fingerprints: tuple[str, ...]
    line: int = field(compare=False)

    @cached_property
    def type(self) -> NoteType | Unlisted:
        return read_word(NoteType, fold(re.split(r" [-(]", self.fields.get("type", ""))[0]).upper())

    @property
    def claim(self) -> str:
        return self.fields.get("claim", "")

    @cached_property
    def at(self) -> datetime | None:
        return parse_time(self.fields.get("datetime", ""))


@dataclass(frozen=True)
class Ticket:
    path: str
    """Relative to the install, as on the board."""
    title: str
    metadata: Mapping[str, str]
    contract: Mapping[str, str]
    sections: Mapping[str, str]
    """The text under each `##` heading, by folded title."""
    notes: tuple[Note, ...]
    """Oldest first, whatever their order in the file."""
    checks: tuple[tuple[bool, str], ...]
    artifact_paths: tuple[str, ...]
    agile: bool
    damage: tuple[tuple[int, str], ...]
    line_of: Mapping[str, int] = field(compare=False)
    """The line of each metadata and contract key."""
    worktree: str = field(default="", compare=False)

    def __hash__(self) -> int:
        return hash(self.path)

    @property
    def key(self) -> str:
        return self.path

    @cached_property
    def slug(self) -> str:
        return slug_of(self.path)

    @property
    def kind(self) -> TicketKind:
        return next((kind for kind, lane in LANES.items() if f"/{lane}/" in self.path), TicketKind.TASK)

    @cached_property
    def shelf(self) -> Shelf:
        return shelf_of(self.path)

    @cached_property
    def status(self) -> TicketStatus | Unlisted:
        text = self.metadata.get("status", "")
        if not self.agile or text.count("/") != 2:
            return status_word(text)
        phase, execution, resolution = map(fold, text.split("/"))
        if resolution != "unresolved":
            return TicketStatus.DONE
        if phase in ("review", "acceptance") and execution != "blocked":
            return TicketStatus.REVIEW
        return TicketStatus.IN_PROGRESS if execution == "active" else read_word(TicketStatus, execution)

    @property
    def id(self) -> str:
        return self.metadata.get(f"{self.kind}_id", "")

    @property
    def parent_id(self) -> str:
        named = (self.metadata.get(kind, "").strip("`").partition(" ")[0] for kind in ("story", "epic"))
        return next((name for name in named if name.lower() not in ("", "none", "n/a", self.id.lower())), "")

    @cached_property
    def updated(self) -> datetime | None:
        moments = (parse_time(self.metadata.get("updated", "")), self.notes[-1].at if self.notes else None)
        return max(filter(None, moments), default=None)

    @cached_property
    def undecided_notes(self) -> tuple[Note, ...]:
        """The last DECISION and all after it. One of ours also covers notes that were dated in the future."""
        last = max((n for n, note in enumerate(self.notes) if note.type is NoteType.DECISION), default=0)
        covered = _answered_until(self.notes)
        return tuple(
            note
            for note in self.notes[last:]
            if note.type is NoteType.DECISION or not note.at or note.at > covered
        )

    @cached_property
    def open_requests(self) -> tuple[Note, ...]:
        """Inferred: a request counts as open until a later DECISION, as the format has no resolved flag."""
        notes = () if self.shelf or self.status is TicketStatus.DONE else self.undecided_notes
        return tuple(note for note in notes if note.type in ESCALATIONS)


def _answered_until(notes: Sequence[Note]) -> datetime:
    moments = (parse_time(note.fields["answers"]) for note in notes if "answers" in note.fields)
    return max(filter(None, moments), default=EPOCH)


def earliest_open_request(outline: Outline) -> datetime:
    """A request dated before this would count as answered."""
    notes = _notes(outline)
    decided = (note.at for note in notes if note.type is NoteType.DECISION and note.at)
    return max([min(_answered_until(notes), _LAST_DAY) + timedelta(seconds=1), *decided])


def shelf_of(path: str) -> Shelf:
    if path.startswith("https://"):
        return Shelf.OPEN
    return next((Shelf(part) for part in path.lower().split("/")[:-1] if part in SHELVES), Shelf.OPEN)


def bullets(outline: Outline, span: range) -> list[tuple[str, str, range]]:
    """Each `- Key: value` bullet: its folded key, its unwrapped value and its lines."""
    found: list[tuple[str, list[str], int]] = []
    for index, line in outline.visible(span):
        if match := BULLET.match(line):
            found.append((fold(match[1]), [unescape(match[2] or "").strip()], index))
        elif found and line[:1].isspace() and line.strip() and found[-1][2] + len(found[-1][1]) == index:
            joint = "\n" if line.lstrip().startswith("- ") else " "
            found[-1][1].append(joint + unescape(line.strip()))
    return [(key, "".join(parts).strip(), range(start, start + len(parts))) for key, parts, start in found]


def section_span(outline: Outline, *names: str) -> range:
    heading = outline.heading(*names)
    return outline.under(heading) if heading else range(0)


def preamble_span(outline: Outline) -> range:
    title = next((heading.index + 1 for heading in outline.headings if heading.level == 1), 0)
    return range(title, next((h.index for h in outline.headings if h.index >= title), len(outline.lines)))


def metadata_span(outline: Outline) -> range:
    """Without a Metadata heading, or with nothing under it, the bullets under the title."""
    first = next((heading.index for heading in outline.headings if heading.level > 1), len(outline.lines))
    span = section_span(outline, "metadata")
    is_elsewhere = not bullets(outline, span) and bullets(outline, range(first))
    return span if span and not is_elsewhere else range(first)


def parse_ticket(path: str, data: bytes) -> Ticket:
    """`path` is relative to the repository."""
    outline = Outline(split_lines(data))
    metadata = bullets(outline, metadata_span(outline))
    contract = bullets(outline, section_span(outline, "ticket_contract"))
    links = bullets(outline, section_span(outline, *ARTIFACT_LINKS))
    title = next((heading.title for heading in outline.headings if heading.level == 1), slug_of(path))
    boxes = (_CHECKBOX.match(line) for _, line in outline.visible(range(len(outline.lines))) if "[" in line)
    damage = outline.damage
    if not (outline.headings or metadata or outline.unread):
        damage.append(
            (1, "This ticket has no title or metadata; it may be half-written. Restore it from Git.")
        )
    return Ticket(
        path=path[path.lower().rfind("tickets/") :],
        title=unescape(re.sub(r"(?i)^(epic|story|task):\s*", "", title)),
        metadata={key: value for key, value, _ in reversed(metadata)},
        contract={key: value for key, value, _ in contract},
        sections=_sections(outline),
        notes=_notes(outline),
        checks=tuple((box[1] != " ", box[2]) for box in boxes if box and box[2]),
        artifact_paths=_listed_paths(next((value for key, value, _ in links if key == "artifact_paths"), "")),
        agile=any(line.strip() == "<!-- BEGIN AGILE_METADATA -->" for line in outline.lines),
        damage=tuple(damage),
        line_of={key: lines.start + 1 for key, _, lines in (*reversed(metadata), *contract)},
    )


def _sections(outline: Outline) -> dict[str, str]:
    headings = [heading for heading in outline.headings if heading.level == 2]
    stops = [heading.index for heading in headings[1:]] + [len(outline.lines)]
    sections = {}
    for heading, stop in zip(headings, stops, strict=False):
        if (name := fold(heading.title)) != "notes":
            shown = (
                n for n in range(heading.index + 1, stop) if n in outline.fenced or n not in outline.hidden
            )
            sections[name] = unescape("\n".join(outline.lines[n] for n in shown).strip())
    return sections


def _listed_paths(value: str) -> tuple[str, ...]:
    items = (line.removeprefix("- ").strip() for line in value.split("\n"))
    paths = (
        item.split("`")[1] if item.startswith("`") else item.partition(" ")[0].rstrip(",") for item in items
    )
    return tuple(path for path in paths if "/" in path and not path.startswith("<"))


def _is_note(record: Record) -> bool:
    return ("claim" in record.values or "type" in record.values) and not record.get("datetime").startswith(
        "YYYY"
    )


def _note(record: Record) -> Note:
    fields = {key: record.get(key) for key in record.values if key not in ("evidence", "fingerprints")}
    return Note(
        fields, tuple(record.items("evidence")), tuple(record.items("fingerprints")), record.start + 1
    )


def note_records(outline: Outline) -> list[Record]:
    headings = (h for h in outline.headings if h.level == 2 and fold(h.title) == "notes")
    spans = [outline.under(heading) for heading in headings] or [section_span(outline, "notes")]
    return [
        record for span in spans for record in read_records(outline.record_lines(span)) if _is_note(record)
    ]


def _notes(outline: Outline) -> tuple[Note, ...]:
    notes = [_note(record) for record in note_records(outline)]
    moments = [note.at for note in notes]
    dated = list(filter(None, moments))
    forwards = sum(later > earlier for earlier, later in itertools.pairwise(dated))
    backwards = sum(later < earlier for earlier, later in itertools.pairwise(dated))
    if backwards > forwards:  # written newest first
        notes.reverse()
        moments.reverse()
    order, latest = [], EPOCH
    for moment in moments:  # an undated note stays after its neighbour
        latest = moment or latest
        order.append(latest)
    return tuple(note for _, note in sorted(zip(order, notes, strict=True), key=lambda pair: pair[0]))
