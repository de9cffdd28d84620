"""Print for people and for programs."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO

from ctx_tui.state.repo.text import one_line, safe

if TYPE_CHECKING:
    from ctx_tui.state.details.blocks import Detail


def say(text: str) -> None:
    print(safe(text))


def say_verbatim(text: str, stream: TextIO | None = None) -> None:
    """With its tabs."""
    print("\t".join(map(safe, text.split("\t"))), file=stream)


def say_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say_table(rows: Iterable[Sequence[str]], empty: str = "") -> None:
    cells = [[safe(one_line(cell)) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), 44) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    if empty and not cells:
        print(empty)


def say_detail(detail: "Detail") -> None:
    """In colour on a terminal. Otherwise unwrapped, for agents and for grep."""
    if not sys.stdout.isatty():
        from ctx_tui.state.details.plain import plain_lines

        say("\n".join((detail.title, *plain_lines(detail.blocks))))
        return
    from rich.console import Console
    from rich.text import Text

    from ctx_tui.widgets.look import TERMINAL_LOOK
    from ctx_tui.widgets.render import Renderer

    console = Console()
    console.print(Text(safe(detail.title), "bold"))
    for line in Renderer(TERMINAL_LOOK).lines(detail.blocks, min(console.width, 120)):
        console.print(line)
