"""The ledger, newest first."""

from collections.abc import Iterator

from ctx_tui.state.repo.times import parse_time
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    for entry in reversed(reader.ledger().entries):
        yield Row(
            entry.id,
            entry,
            entry.actor,
            "accent" if entry.human else "muted",
            entry.title,
            "",
            parse_time(entry.at),
        )
