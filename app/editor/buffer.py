"""A file as the editor has it. Verdicts are of the saved file, so their lines must be found again."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cached_property

from lsprotocol import types
from pygls.workspace import PositionCodec


def lines_of(text: str) -> list[str]:
    """Only these end a line in the protocol."""
    lines = re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))
    return lines if lines[-1] else lines[:-1]


class Buffer:
    """Lines count from 0, and columns are in characters."""

    def __init__(self, uri: str, lines: Sequence[str], saved: Sequence[str], codec: PositionCodec) -> None:
        self.uri, self.lines, self.saved, self._codec = uri, list(lines), list(saved), codec

    @cached_property
    def _places(self) -> dict[int, range]:
        places: dict[int, range] = {}
        for _, start, end, new_start, new_end in SequenceMatcher(None, self.saved, self.lines).get_opcodes():
            is_paired = end - start == new_end - new_start
            for line, paired in enumerate(range(start, end), new_start):
                places[paired] = range(line, line + 1) if is_paired else range(new_start, new_end)
        return places

    @property
    def is_saved(self) -> bool:
        return self.lines == self.saved

    def now(self, saved_line: int) -> range:
        """What has become of a saved line. Empty if it was deleted."""
        if self.is_saved:
            return range(saved_line, min(saved_line + 1, len(self.lines)))
        return self._places.get(saved_line, range(0))

    def unchanged(self, saved_line: int) -> int | None:
        return next(
            (line for line in self.now(saved_line) if self.lines[line] == self.saved[saved_line]), None
        )

    def occurrences(self, name: str, lines: Sequence[int]) -> list[types.Range]:
        whole = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        return [
            self.span(line, *found.span()) for line in lines for found in whole.finditer(self.lines[line])
        ]

    def span(self, line: int, start: int, end: int) -> types.Range:
        return types.Range(self._position(line, start), self._position(line, end))

    def whole(self, first: int, last: int) -> types.Range:
        if not self.lines:
            return types.Range(types.Position(0, 0), types.Position(0, 0))
        indent = len(self.lines[first]) - len(self.lines[first].lstrip())
        return types.Range(self._position(first, indent), self._position(last, len(self.lines[last])))

    def column(self, position: types.Position) -> int:
        return self._codec.position_from_client_units(self.lines, position).character

    def _position(self, line: int, column: int) -> types.Position:
        return types.Position(line, self._codec.client_num_units(self.lines[line][:column]))
