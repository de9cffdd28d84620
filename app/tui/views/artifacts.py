"""The artifact board."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    for artifact in snapshot.boards.artifacts:
        name = artifact.path.removeprefix("artifacts/")
        yield replace(
            status_row(artifact.key, artifact, artifact.disposition.partition("_")[0], name),
            since=artifact.at,
        )
