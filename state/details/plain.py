"""Detail blocks as plain, unwrapped text."""

from collections.abc import Iterable, Iterator

from ctx_tui.state.details import blocks

_MARKS = {True: "ok", False: "NO", None: "??"}


def plain_lines(content: Iterable[blocks.Block]) -> Iterator[str]:
    for block in content:
        match block:
            case blocks.Heading(text):
                yield f"\n{text}"
            case blocks.Text(text) | blocks.Diff(text) if text:
                yield text
            case blocks.Fields(pairs):
                yield from (f"{label}: {value}" for label, value in pairs)
            case blocks.Checks(items):
                yield from (f"[{_MARKS[passed]}] {text}" for passed, text in items)
            case blocks.Code(first=first, lines=lines):
                yield from (f"{number:>5}  {line}" for number, line in enumerate(lines, first))
            case blocks.Columns(left, right):
                yield from plain_lines((*left, *right))
            case blocks.Moment():
                yield f"- {block.label} ({block.about})"
                yield from (f"  {line}" for line in plain_lines(block.body))
