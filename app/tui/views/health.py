"""Health, its findings, and privacy."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.details.blocks import Detail, Text
from ctx_tui.state.details.labels import Tone
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.docs.model import Freshness
from ctx_tui.state.explore import health, privacy_report
from ctx_tui.state.explore.library import Library
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    library = Library(reader)
    answer = health.health(library, sum(doc.status is Freshness.STALE for doc in snapshot.docs))
    tone: Tone = (
        "good"
        if answer.data["verdict"] == "healthy"
        else "bad"
        if answer.data["verdict"] == "blocked"
        else "warn"
    )
    yield Row("health", Topic(lambda: answer.detail), answer.data["verdict"], tone, "Health")
    for found in answer.data["findings"]:
        told = partial(Detail, found["check"], (Text(found["message"]), Text(found["fix"], "accent")))
        yield Row(
            found["message"],
            Topic(told),
            found["severity"],
            "bad" if found["severity"] == "critical" else "warn",
            f"└ {found['message']}",
        )
    yield Row(
        "privacy",
        Topic(lambda: privacy_report.privacy_report(library).detail),
        "",
        "muted",
        "Privacy",
        "what is held and withheld",
    )
