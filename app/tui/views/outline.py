"""A Markdown file, by section."""

from collections.abc import Iterator, Sequence
from functools import partial

from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.details.blocks import Block, Detail, Heading, Text
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.docs.outline import outline_of
from ctx_tui.state.docs.sections import Section
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import count, split_lines
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

_SECTION_LINES = 2000


def rows(reader: Reader, snapshot: Snapshot, path: str) -> Iterator[Row]:
    """From the document itself, so that it is right whatever the state of its index."""
    try:
        lines = split_lines(reader.tree(reader.workspace.root).read(path) or b"")
        sections = outline_of(path, lines)
    except BadFile as error:
        raise Refusal(f"{path} {error}") from None
    opening = Section(path.rpartition("/")[2], 1, sections[0].start - 1 if sections else len(lines), 0)
    top = min((section.level for section in sections), default=0)
    for section in (opening, *sections) if opening.end else sections:
        topic = Topic(partial(_section_detail, path, lines, section), path, section.start)
        title = "  " * max(section.level - top, 0) + section.title
        yield Row(
            section.name,
            topic,
            f"{section.start:>{len(str(len(lines)))}}",
            "muted",
            title,
            count(section.end - section.start + 1, "line"),
        )


def _section_detail(path: str, lines: Sequence[str], section: Section) -> Detail:
    shown = lines[section.start - 1 : min(section.end, section.start + _SECTION_LINES)]
    rest = section.end - section.start + 1 - len(shown)
    more = Text(f"… {count(rest, 'more line')}{_how_to_open()}" if rest else "", "muted")
    body = (
        Heading(line.lstrip("# ")) if line.startswith("##") else Text(line[:5000] or " ") for line in shown
    )
    return Detail(f"{path}:{section.start}-{section.end}", (*_joined(body), more))


def _joined(blocks: Iterator[Block]) -> Iterator[Block]:
    """Neighbouring lines become one text, so that no gap is drawn between them."""
    lines: list[str] = []
    for block in (*blocks, None):
        if isinstance(block, Text):
            lines.append(block.text)
            continue
        yield from (Text("\n".join(lines).strip("\n ")), *filter(None, [block]))
        lines = []


def _how_to_open() -> str:
    return "" if "item.edit" in keys.withheld else keys.spell("; {item.edit} opens the file here")
