"""Draw one row of a review's page. Long lines wrap, so that no code is out of sight."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate, zip_longest

from rich.cells import cell_len, chop_cells
from rich.console import Console
from rich.style import Style
from rich.text import Span, Text

from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.details.review_page import CODE, WORDS, DiffPage, PageRow, RowKind
from ctx_tui.state.repo.text import count, safe
from ctx_tui.state.review.comments import CommentState, Placed
from ctx_tui.widgets.line_edit import LineEdit
from ctx_tui.widgets.look import Look

LONGEST_LINE = 2000

_MOST_WORDS = 300
_QUOTED_LINES = 4
_STATE_TONES: dict[CommentState, Tone] = {
    CommentState.DRAFT: "accent",
    CommentState.SENT: "info",
    CommentState.ANSWERED: "good",
    CommentState.RESOLVED: "muted",
    CommentState.OUTDATED: "warn",
}
_CONSOLE = Console()


def drawable(line: str) -> str:
    more = f" … {len(line) - LONGEST_LINE:,} more characters" if len(line) > LONGEST_LINE else ""
    return safe(line[:LONGEST_LINE]) + more


def changed_words(text: str, other: str) -> list[tuple[int, int]]:
    """The parts of `text` that `other` lacks. None, if the two have little in common."""
    words, others = WORDS.findall(text), WORDS.findall(other)
    if max(len(words), len(others)) > _MOST_WORDS:
        return []
    starts = [0, *accumulate(map(len, words))]
    spans: list[tuple[int, int]] = []
    for verb, first, stop, _, _ in SequenceMatcher(None, words, others, autojunk=False).get_opcodes():
        if verb != "equal" and stop > first:
            is_adjacent = spans and not text[spans[-1][1] : starts[first]].strip()
            spans.append((spans.pop()[0] if is_adjacent else starts[first], starts[stop]))
    kept = len(text.strip()) - sum(len(text[start:stop].strip()) for start, stop in spans)
    return spans if 3 * kept >= min(len(text.strip()), len(other.strip())) else []


class RowPainter:
    """For one page, at one width. The first cell of each line is left to the cursor."""

    def __init__(self, page: DiffPage, width: int, look: Look) -> None:
        self._page, self._width, self._look = page, max(width - 1, 20), look
        versions = page.versions
        self._digits = len(str(max(len(versions.old), len(versions.new))))
        self._half = (self._width - 1) // 2
        self._gutter = self._digits + 2 if page.is_split else 2 * self._digits + 3
        self._room = max((self._half if page.is_split else self._width) - self._gutter - 1, 4)
        self.old_colours: list[list[Span]] = []
        self.new_colours: list[list[Span]] = []
        self.query = ""
        self.typed: tuple[str, LineEdit] | None = None
        """The id of the comment that is being typed, and its text."""

    def height(self, row: PageRow) -> int:
        if row.kind not in CODE:
            return len(self.lines(row))
        versions = self._page.versions
        old = self._height_of(versions.old[row.old - 1]) if row.old and row.kind is not RowKind.SAME else 1
        return max(old, self._height_of(versions.new[row.new - 1]) if row.new else 1)

    def _height_of(self, line: str) -> int:
        if len(line) <= self._room and line.isascii() and "\t" not in line:
            return 1
        return len(self._pieces(drawable(line)))

    def _pieces(self, line: str) -> list[str]:
        return chop_cells(line, self._room) if cell_len(line) > self._room else [line]

    def lines(self, row: PageRow, *, is_marked: bool = False) -> list[Text]:
        tone = self._look.tone
        if row.comment:
            return list(self._comment(row.comment))
        if row.kind is RowKind.NOTE:
            return self._indented(Text(safe(row.text), tone(row.tone)), Text())
        if row.kind is RowKind.FOLD:
            what = (
                f"{row.text} file, {count(row.hidden, 'changed line')}"
                if row.text
                else count(row.hidden, "line")
            )
            return [Text(f"{'⋯':>{self._gutter - 2}}   {what}", tone("muted"))]
        if not self._page.is_split:
            numbers = " ".join(f"{number or '':>{self._digits}}" for number in (row.old, row.new))
            return self._side(row, numbers, self._width, is_old=not row.new, is_marked=is_marked)
        left, right = (
            self._side(row, f"{number:>{self._digits}}", self._half, is_old=is_old, is_marked=is_marked)
            if number
            else []
            for number, is_old in ((row.old, True), (row.new, False))
        )
        sides = zip_longest(left, right, fillvalue=Text(" " * self._half))
        return [Text.assemble(old, ("│", tone("border")), new) for old, new in sides]

    def _side(self, row: PageRow, numbers: str, width: int, *, is_old: bool, is_marked: bool) -> list[Text]:
        look, is_same = self._look, row.kind is RowKind.SAME
        sign, colour, fill = (
            (" ", "", "") if is_same else ("-", "bad", "removed") if is_old else ("+", "good", "added")
        )
        code = self._code(row, is_old=is_old and not is_same, fill=fill)
        pieces = self._pieces(code.plain)
        parts = code.divide(list(accumulate(map(len, pieces[:-1])))) if pieces[1:] else [code]
        number_style = look.cursor + look.tone("accent", bold=True) if is_marked else look.tone("muted")
        lines = []
        for number, part in enumerate(parts):
            gutter = (f"{'↪' if number else numbers:>{len(numbers)}} ", number_style)
            line = Text.assemble(gutter, (f"{sign} ", look.tone(colour)), part)
            line.pad_right(width - line.cell_len)
            line.style = look.cursor if is_marked and is_same and look.colours else look.fill(fill)
            lines.append(line)
        return lines

    def _code(self, row: PageRow, *, is_old: bool, fill: str) -> Text:
        versions = self._page.versions
        own, others = (versions.old, versions.new) if is_old else (versions.new, versions.old)
        number, colours = (row.old, self.old_colours) if is_old else (row.new, self.new_colours)
        code = Text(
            drawable(own[number - 1]), spans=list(colours[number - 1]) if number <= len(colours) else []
        )
        if row.counterpart:
            other = row.new if is_old and row.kind is RowKind.REPLACED else row.counterpart
            marked = (
                self._look.fill(f"{fill}-word") if self._look.colours else Style(bold=True, underline=True)
            )
            for start, stop in changed_words(code.plain, drawable(others[other - 1])):
                code.stylize(marked, start, stop)
        if self.query:
            code.highlight_words([self.query], "reverse", case_sensitive=self.query != self.query.lower())
        return code

    def _indented(self, text: Text, bar: Text) -> list[Text]:
        indent = min(self._gutter - 1, 8)
        parts = text.wrap(_CONSOLE, self._width - indent - bar.cell_len - 1, overflow="fold")
        return [Text.assemble(" " * indent, bar, part) for part in parts]

    def _comment(self, placed: Placed) -> Iterator[Text]:
        tone, comment = self._look.tone, placed.comment
        colour = tone(_STATE_TONES[placed.state])
        lines = f"lines {placed.line}-{placed.end}" if placed.end > placed.line else ""
        about = dotted(
            lines if comment.line else "on the file",
            f"round {comment.round}" if comment.round else "",
            "its code has changed" if placed.is_outdated else "",
            comment.id if comment.round else "",
        )
        parts = [Text.assemble((placed.state, colour + Style(bold=True)), (f"  {about}", tone("muted")))]
        if placed.is_outdated:
            parts += [
                Text(f"was: {drawable(line).strip()}", tone("muted")) for line in comment.code[:_QUOTED_LINES]
            ]
        if self.typed and self.typed[0] == comment.id:
            before, after = self.typed[1].before, self.typed[1].after
            cursor, rest = (after[0], after[1:]) if after[:1].strip() else (" ", after.removeprefix(" "))
            parts.append(
                Text.assemble(safe(before), (safe(cursor).replace(" ", "\xa0"), "reverse"), safe(rest))
            )
        else:
            parts.append(Text(safe(comment.text), tone("muted" if comment.resolved else "")))
        for author, _, said in (reply.partition(": ") for reply in comment.replies):
            parts.append(Text.assemble((f"{safe(author)}: ", tone("info")), safe(said)))
        for part in parts:
            yield from self._indented(part, Text("┃ ", colour))
