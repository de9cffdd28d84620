"""Repairs for the findings that have one right answer. None deletes a file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards.board import BoardSection
from ctx_tui.state.boards.board_edit import BoardEditor
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import Anchor, ArtifactRow, Entry, Message, WorkItem, file_name
from ctx_tui.state.boards.states import Shelf, TicketStatus
from ctx_tui.state.boards.ticket import shelf_of
from ctx_tui.state.repo.times import stamp


@dataclass(frozen=True)
class Repair:
    subject: tuple[object, ...]
    """Repairs with one subject are the same repair. One run mends every copy of a row."""
    run: Callable[[BoardEditor], object] = field(compare=False)


def _subject(action: str, entry: Entry) -> tuple[object, ...]:
    return action, type(entry), entry.key, file_name(entry.ticket)


def _same(entry: Entry) -> Callable[[Entry], bool]:
    """Matches the entry in a draft, where earlier repairs may have moved or edited it."""
    return lambda other: other.key == entry.key and file_name(other.ticket) == file_name(entry.ticket)


def set_cells(section: BoardSection, entry: Entry, **cells: str) -> Repair:
    subject = (*_subject("set", entry), *cells.items())
    return Repair(subject, lambda editor: editor.update_rows(section, type(entry), _same(entry), cells))


def retire_row(row: WorkItem, place: str, now: datetime) -> Repair:
    def repair(editor: BoardEditor) -> None:
        anchored = any(file_name(anchor.ticket) == file_name(place) for anchor in editor.boards.closed)
        if editor.remove_work_items(_same(row)) and shelf_of(place) == Shelf.COMPLETED and not anchored:
            closure = {
                "status": TicketStatus.DONE,
                "ticket": place,
                "note": row["outcome"],
                "closed_at": stamp(now),
            }
            editor.add_anchor({**row.cells, **closure})

    return Repair(_subject("retire", row), repair)


def clear_artifact(artifact: ArtifactRow, place: str, now: datetime) -> Repair:
    def repair(editor: BoardEditor) -> None:
        if editor.remove_rows(sections.LINKED, ArtifactRow, _same(artifact)):
            reason = "Ticket already completed; files left in place."
            cells = {**artifact.cells, "ticket": place, "reason": reason, "closed_at": stamp(now)}
            editor.add_row(sections.CLEARED, cells, first=True)

    return Repair(_subject("clear", artifact), repair)


def unswap(section: BoardSection) -> Repair:
    def repair(editor: BoardEditor) -> None:
        with editor.editing(section) as (lines, board):
            for row in board.table(section).rows:
                line, spans = lines.text[row.index], list(row.spans.values())
                if spans != sorted(spans):
                    cells = "|".join(line[start:stop] for start, stop in spans)
                    lines.splice(
                        row.index, row.index + 1, [line[: min(spans)[0]] + cells + line[max(spans)[1] :]]
                    )

    return Repair(("unswap", section), repair)


def _drop_copies(editor: BoardEditor) -> None:
    rows = editor.entries(sections.ACTIVE, WorkItem)
    first = {file_name(row.ticket): row for row in reversed(rows)}
    copies = (row for row in rows if row.ticket and row == first[file_name(row.ticket)])
    surplus = {copy.line for copy in copies} - {row.line for row in first.values()}
    editor.remove_rows(sections.ACTIVE, WorkItem, lambda row: row.line in surplus)


DROP_COPIES = Repair(("drop copies",), _drop_copies)
TRIM_ANCHORS = Repair(("trim anchors",), BoardEditor.trim_anchors)


def drop_detail(name: str) -> Repair:
    return Repair(
        ("drop detail", name), lambda editor: editor.remove_details(lambda detail: fold(detail.key) == name)
    )


def add_detail(row: WorkItem) -> Repair:
    def repair(editor: BoardEditor) -> None:
        for current in list(filter(_same(row), editor.entries(sections.ACTIVE, WorkItem)))[:1]:
            editor.add_detail({**row.cells, "work_item": row.key}, [current.ticket])

    return Repair(_subject("add detail", row), repair)


def drop_anchor(anchor: Anchor) -> Repair:
    return Repair(
        _subject("drop", anchor), lambda editor: editor.remove_rows(sections.CLOSED, Anchor, _same(anchor))
    )


def add_alert(message: Message) -> Repair:
    return Repair(_subject("alert", message), lambda editor: editor.add_alert(message))


def drop_alert(alert: Message) -> Repair:
    return Repair(
        _subject("drop", alert), lambda editor: editor.remove_alerts(lambda other: other.key == alert.key)
    )
