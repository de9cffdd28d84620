"""The overview, by heading."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.details.blocks import Detail, Heading
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.explore import overview
from ctx_tui.state.explore.library import Library
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def _by_heading(detail: Detail) -> Iterator[Row]:
    """The first row is the whole detail, and each later one starts at a heading."""
    yield Row("", Topic(lambda: detail), "", "muted", detail.title)
    for number, block in enumerate(detail.blocks):
        if isinstance(block, Heading):
            title, _, label = block.text.partition(" (")
            yield Row(
                title,
                Topic(partial(Detail, detail.title, detail.blocks[number:])),
                "",
                "muted",
                f"└ {title}",
                label[:-1],
            )


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    return _by_heading(overview.overview(Library(reader)).detail)
