"""Draw detail blocks as lines of Rich text. All text is made safe here, and is never read as markup."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from ctx_tui.state.details import blocks
from ctx_tui.state.details.blocks import Block
from ctx_tui.state.repo.text import safe
from ctx_tui.state.repo.ui_priority import give_way
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.syntax import colours

MARKS = {True: ("✓", "good"), False: ("✗", "bad"), None: ("?", "warn")}

_MAX_LABEL = 22
_MIN_FOR_COLUMNS = 48


class Renderer:
    def __init__(self, look: Look) -> None:
        self._look, self._console = look, Console()

    def lines(self, content: Iterable[Block], width: int, *, spaced: bool = True) -> Iterator[Text]:
        previous: Block | None = None
        for block in content:
            give_way()
            drawn = list(self._block(block, max(width, 10)))
            if drawn and spaced and previous is not None and _wants_gap(previous, block):
                yield Text()
            previous = block if drawn else previous
            yield from drawn

    def _block(self, block: Block, width: int) -> Iterator[Text]:
        tone = self._look.tone
        match block:
            case blocks.Heading():
                *first, last = self._wrap(Text(safe(block.text), tone("", bold=True)), width)
                yield from (
                    *first,
                    last.append(f" {'─' * width}"[: max(width - last.cell_len, 0)], tone("border")),
                )
            case blocks.Text():
                yield from self._wrap(Text(safe(block.text), tone(block.tone)), width) if block.text else ()
            case blocks.Markdown():
                from ctx_tui.widgets.markdown import markdown_lines  # slow to import

                yield from markdown_lines(block.text, width, self._look)
            case blocks.Fields():
                labels = [cell_len(safe(label)) for label, _ in block.pairs]
                column = min(max(labels, default=0), _MAX_LABEL, width // 2) + 2
                for label, value in block.pairs:
                    lead = Text(safe(label), tone("info"))
                    if lead.cell_len > column - 2:
                        yield from self._wrap(lead, width)
                        lead = Text()
                    yield from self._hanging(lead + " " * (column - lead.cell_len), Text(safe(value)), width)
            case blocks.Checks():
                for passed, text in block.items:
                    mark, colour = MARKS[passed]
                    yield from self._hanging(
                        Text(f"{mark} ", tone(colour, bold=True)), Text(safe(text)), width
                    )
            case blocks.Code():
                yield from self._code(block, width)
            case blocks.Diff():
                yield from self._diff(block.text, width)
            case blocks.Columns() if width < _MIN_FOR_COLUMNS:
                yield from self.lines((*block.left, *block.right), width)
            case blocks.Columns():
                half = (width - 3) // 2
                for left, right in zip_longest(
                    self.lines(block.left, half), self.lines(block.right, half), fillvalue=Text()
                ):
                    yield Text.assemble(left, " " * (half - left.cell_len), (" │ ", tone("border")), right)
            case blocks.Moment():
                title = Text(f"● {safe(block.label)}", tone(block.tone, bold=True))
                yield from self._wrap(Text.assemble(title, (f"  {safe(block.about)}", tone("muted"))), width)
                for line in self.lines(block.body, width - 2, spaced=False):
                    yield Text.assemble(("│ ", tone("border")), line)

    def _wrap(self, text: Text, width: int) -> list[Text]:
        return list(text.wrap(self._console, max(width, 1), overflow="fold"))

    def _hanging(self, lead: Text, body: Text, width: int) -> Iterator[Text]:
        for number, line in enumerate(self._wrap(body, width - lead.cell_len)):
            yield Text.assemble(" " * lead.cell_len if number else lead, line)

    def _filled(self, line: Text, width: int, fill: str) -> Text:
        if fill in self._look.colours:
            line = Text.assemble(line, " " * (width - line.cell_len), style=self._look.fill(fill))
        return line

    def _code(self, code: blocks.Code, width: int) -> Iterator[Text]:
        digits = len(str(code.first + len(code.lines)))
        for number, line in enumerate(self._highlighted(code), code.first):
            cited = number in code.cited
            gutter = (
                f"{number:>{digits}}{'▌' if cited else ' '} ",
                self._look.tone("accent" if cited else "muted"),
            )
            drawn = Text.assemble(gutter, line)
            drawn.truncate(width, overflow="ellipsis")
            yield self._filled(drawn, width, "surface")

    def _highlighted(self, code: blocks.Code) -> list[Text]:
        lines, theme = list(map(safe, code.lines)), self._look.syntax_theme
        spans = colours(code.path, lines, theme) if theme else iter(())
        return [Text(line, spans=next(spans, [])) for line in lines]

    def _diff(self, text: str, width: int) -> Iterator[Text]:
        for line in safe(text).split("\n"):
            if line.startswith("diff --git "):
                yield from self._wrap(Text(line.rpartition(" b/")[2], self._look.tone("", bold=True)), width)
                continue
            colour, fill = {"+": ("good", "added"), "-": ("bad", "removed")}.get(
                line[:1], ("muted", "surface")
            )
            style = self._look.tone(colour)
            lead, body = (
                ("⋯ ", line.strip("@ ")) if line.startswith("@@") else (f"{line[:1] or ' '} ", line[1:])
            )
            for part in self._hanging(Text(lead, style), Text(body, style), width):
                yield self._filled(part, width, fill)


def _wants_gap(previous: Block, block: Block) -> bool:
    if isinstance(block, blocks.Heading):
        return True
    if isinstance(previous, blocks.Heading) or isinstance(block, (blocks.Code, blocks.Diff)):
        return False
    is_caption = isinstance(block, blocks.Text) and block.tone in ("muted", "info")
    return not is_caption and not (isinstance(previous, blocks.Checks) and isinstance(block, blocks.Checks))
