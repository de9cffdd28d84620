"""Health, its findings, and privacy."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.details.blocks import Detail, Text
from ctx_tui.state.details.labels import Tone
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.explore import health, privacy_report
from ctx_tui.state.explore.library import Library
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row


def rows(reader: Reader, snapshot: Snapshot, place: str) -> Iterator[Row]:
    library = Library(reader)
    findings = health.findings(library, snapshot.docs)
    verdict, detail = health.verdict_on(findings), health.health_report(findings).detail
    yield Row("health", Topic(lambda: detail), verdict, health.VERDICT_TONES[verdict], "Health")
    for found in findings:
        told = partial(Detail, found.check, (Text(found.message), Text(found.fix, "accent")))
        tone: Tone = "bad" if found.severity is health.Severity.CRITICAL else "warn"
        yield Row(found.message, Topic(told), found.severity, tone, f"└ {found.message}")
    yield Row(
        "privacy",
        Topic(lambda: privacy_report.privacy_report(library).detail),
        "",
        "muted",
        "Privacy",
        "what is held and withheld",
    )
