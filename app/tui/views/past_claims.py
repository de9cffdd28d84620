"""The claims that held at a date."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.details.blocks import Detail, Text
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.repo.text import one_line
from ctx_tui.state.snapshot.checks import believed
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, when: str) -> Iterator[Row]:
    for revision in believed(reader, when) if when else ():
        about = Text(dotted("historical", f"{revision.action} by {revision.reviewer}", revision.at), "muted")
        topic = Topic(partial(Detail, revision.title, (about, Text(revision.text))))
        yield Row(revision.claim, topic, "historical", "muted", revision.title, one_line(revision.text))
