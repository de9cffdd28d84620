"""Merge a ticket: fields one by one, and notes and transitions whole."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from ctx_tui.state.boards.markup import Outline
from ctx_tui.state.boards.ticket import (
    ARTIFACT_LINKS,
    bullets,
    metadata_span,
    note_records,
    preamble_span,
    section_span,
)
from ctx_tui.state.merging.items import Item, ItemMerge, Unmergeable
from ctx_tui.state.merging.markers import Sides, agreed
from ctx_tui.state.merging.values import changed_value, merged_members, picked_time
from ctx_tui.state.repo.times import parse_time

_NOTES = "notes"
_TIMES = {"created": min, "updated": max, "completed": max}


@dataclass(frozen=True, kw_only=True)
class FieldItem(Item):
    value: str

    def merged(self, base: Self | None, theirs: Self) -> list[Sides]:
        [name] = self.names
        if name == "artifact_paths" and self.lines[0] == theirs.lines[0]:
            paths = merged_members(base.lines[1:] if base else (), self.lines[1:], theirs.lines[1:])
            return [agreed([self.lines[0], *paths])]
        value = changed_value(base.value if base else None, self.value, theirs.value)
        if value is None and name in _TIMES:
            value = picked_time(_TIMES[name], self.value, theirs.value)
        if value is None and name == "disposition":  # the artifact board has each artifact's own
            value = self.value
        if value is None:
            return [Sides(self.lines, theirs.lines)]
        return [agreed(self.lines if value == self.value else theirs.lines)]


def _fields(outline: Outline, place: str, span: range) -> Iterator[Item]:
    for key, value, own in bullets(outline, span):
        lines = tuple(outline.lines[own.start : own.stop])
        yield FieldItem(place=place, start=own.start, lines=lines, names=(key,), value=value)


def _transitions(outline: Outline) -> Iterator[Item]:
    found = bullets(outline, section_span(outline, "state_transition_event"))
    starts = [n for n, (key, _, _) in enumerate(found) if key == "from_state"]
    for first, following in itertools.pairwise([*starts, len(found)]):
        start, stop = found[first][2].start, found[following - 1][2].stop
        yield Item(place="transitions", start=start, lines=tuple(outline.lines[start:stop]))


class AnotherTicket(Unmergeable):
    """The versions are not all of one ticket. A merge by lines would mix them."""


def _id_in(lines: Sequence[str]) -> str:
    outline = Outline(lines)
    ids = (value for key, value, _ in bullets(outline, metadata_span(outline)) if key.endswith("_id"))
    return next(ids, "")


class TicketMerge(ItemMerge):
    def __init__(self, base: Sequence[str] | None, ours: Sequence[str], theirs: Sequence[str]) -> None:
        for lines in (ours, theirs):
            if damage := Outline(lines).damage:
                raise Unmergeable(damage[0][1])
        if base and len({_id_in(base), _id_in(ours), _id_in(theirs)} - {""}) > 1:
            raise AnotherTicket("Git took a new ticket for one that moved")
        self._old_notes = {_opening(record.values) for record in note_records(Outline(base or []))}
        super().__init__(base, ours, theirs)

    def items_in(self, lines: Sequence[str]) -> Iterator[Item]:
        outline = Outline(lines)
        for title in [heading for heading in outline.headings if heading.level == 1][:1]:
            yield Item(place="title", start=title.index, lines=(lines[title.index],), names=("title",))
        yield from _fields(outline, "metadata", metadata_span(outline))
        yield from _fields(outline, "preamble", preamble_span(outline))
        yield from _fields(outline, "contract", section_span(outline, "ticket_contract"))
        yield from _fields(outline, "artifacts", section_span(outline, *ARTIFACT_LINKS))
        yield from _transitions(outline)
        for record in note_records(outline):
            start = record.start if lines[record.start - 1].strip() else record.start - 1
            opening, written = _opening(record.values), parse_time(record.get("datetime"))
            yield Item(
                place=_NOTES,
                start=start,
                lines=tuple(lines[start : record.stop]),
                names=(opening,) if opening in self._old_notes else (),
                rank=written.timestamp() if written else None,
            )

    def settled(self) -> dict[str, list[Sides]]:
        """A first note has no blank line above it. It needs one where both sides wrote a first note."""
        contents = super().settled()
        notes = {
            key: item
            for key, (base, ours, theirs) in self.versions.items()
            if (item := ours or theirs) and item.place == _NOTES and key in contents
        }
        firsts = [key for key, note in notes.items() if note.lines[0].strip()]
        if len(firsts) == 2 and not any(self.versions[key].base for key in firsts):
            later = sorted(firsts, key=lambda key: notes[key].rank or 0)[1]
            contents[later] = [agreed([""]), *contents[later]]
        return contents


def _opening(fields: dict[str, str]) -> str:
    """What stays the same when the words of a note are corrected."""
    return " ".join(fields.get(name, "") for name in ("datetime", "author", "type"))
