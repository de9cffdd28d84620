"""Tables as agents write them: split by prose, with stray pipes, and with columns moved or missing."""

import itertools
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ctx_tui.state.boards.markup import escape, fold, unescape
from ctx_tui.state.repo.times import parse_time

TIME_COLUMNS = ("updated_at", "closed_at", "checked_in_at", "last_checked", "cleared_at")

_PIPE = re.compile(r"(?<!\\)\|")
_RULE = re.compile(r"[\s|:]*+-[\s|:-]*+")
_PROSE_COLUMNS = ("next", "note", "reason", "outcome", "exit_signal", "blocker", "status")
_SENTENCE_START = re.compile(r"[A-Z0-9`]")

Span = tuple[int, int]


def _is_word(text: str) -> bool:
    return " " not in text


def _is_path(text: str) -> bool:
    return "/" in text and " " not in text


_LOOKS_RIGHT: Mapping[str, Callable[[str], bool]] = {
    **dict.fromkeys(("work_item", "status", "mode", "owner", "agent_name", "disposition"), _is_word),
    **dict.fromkeys(("ticket", "artifact_path"), _is_path),
    **dict.fromkeys(TIME_COLUMNS, lambda text: parse_time(text) is not None),
    "reread": lambda text: text.upper() in ("REQUIRED", "HELPFUL"),
    "blocker": lambda text: text.lower() == "none",
}


@dataclass(frozen=True)
class TableRow:
    cells: Mapping[str, str]
    index: int
    spans: Mapping[str, Span]
    """Where each cell lies in the line."""
    short: bool = False


def is_rule(line: str) -> bool:
    return "|" in line and _RULE.fullmatch(line) is not None


def cell_spans(line: str) -> list[Span]:
    edges = [-1, *(match.start() for match in _PIPE.finditer(line)), len(line)]
    spans = [(left + 1, right) for left, right in itertools.pairwise(edges)]
    first, last = (line[start:stop].strip() for start, stop in (spans[0], spans[-1]))
    return spans[0 if first else 1 : None if last else -1]


def column_names(line: str) -> tuple[str, ...]:
    return tuple(fold(line[start:stop]) for start, stop in cell_spans(line))


def read_row(line: str, index: int, columns: Sequence[str]) -> TableRow:
    spans = cell_spans(line)
    if len(spans) > len(columns):
        spans = _rejoined(line, spans, columns)
    placed = dict(zip(columns, spans, strict=False))
    cells = {name: _cell(line, span) for name, span in placed.items()}
    for time in TIME_COLUMNS:  # seen in the wild: `ticket` and the time in each other's place
        if _is_path(cells.get(time, "")) and parse_time(cells.get("ticket", "")):
            cells["ticket"], cells[time] = cells[time], cells["ticket"]
            placed["ticket"], placed[time] = placed[time], placed["ticket"]
    return TableRow(dict.fromkeys(columns, "") | cells, index, placed, short=len(spans) < len(columns))


def _cell(line: str, span: Span) -> str:
    return unescape(line[span[0] : span[1]].strip().replace("\\|", "|"))


def _rejoined(line: str, spans: list[Span], columns: Sequence[str]) -> list[Span]:
    """Give each surplus pipe back to the cell it most likely belongs to."""
    while len(spans) > len(columns) and not _cell(line, spans[-1]):
        spans.pop()
    in_code = {n for match in re.finditer(r"`[^`]*`", line) for n in range(*match.span())}
    is_spaced = line.count(" | ") >= len(columns) - 1
    for position in reversed(range(len(spans) - 1)):
        pipe = spans[position][1]
        unspaced = is_spaced and " " not in (line[pipe - 1], line[pipe + 1 : pipe + 2])
        if len(spans) > len(columns) and (unspaced or pipe in in_code):
            spans[position : position + 2] = [(spans[position][0], spans[position + 1][1])]
    surplus = len(spans) - len(columns)
    if not surplus:
        return spans

    def joined_at(position: int) -> list[Span]:
        cell = (spans[position][0], spans[position + surplus][1])
        return [*spans[:position], cell, *spans[position + surplus + 1 :]]

    def plausibility(position: int) -> tuple[int, int, int]:
        cells = {name: _cell(line, span) for name, span in zip(columns, joined_at(position), strict=True)}
        typed = sum(_LOOKS_RIGHT[name](text) for name, text in cells.items() if name in _LOOKS_RIGHT)
        prose = [text for name, text in cells.items() if name in _PROSE_COLUMNS]
        sentences = sum(bool(_SENTENCE_START.match(text)) + text.endswith(".") for text in prose)
        name = columns[position]
        return typed, sentences, -(_PROSE_COLUMNS.index(name) if name in _PROSE_COLUMNS else 99)

    return joined_at(max(range(len(columns)), key=plausibility))


def _written(text: str) -> str:
    return escape(text).replace("|", "\\|")


def format_row(columns: Sequence[str], cells: Mapping[str, str]) -> str:
    return "| " + " | ".join(_written(cells.get(name, "")) for name in columns) + " |"


def with_cells(line: str, row: TableRow, changes: Mapping[str, str]) -> str:
    """The line with these cells replaced, and every other character kept."""
    known = [name for name in changes if name in row.spans and changes[name] != row.cells[name]]
    for name in sorted(known, key=lambda name: row.spans[name], reverse=True):
        start, stop = row.spans[name]
        line = f"{line[:start]} {_written(changes[name])} {line[stop:]}"
    return line
