"""Outside sources."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ctx_tui.state.details.sources import source_detail
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    for source in read_sources(reader.tree(reader.workspace.root), []):
        row = Row(
            source.id, Topic(partial(source_detail, source), source.path), "untrusted", "warn", source.title
        )
        yield replace(row, note=source.origin)
