"""What happened, newest first."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.details.blocks import Detail, Text, fields
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.explore import timeline
from ctx_tui.state.explore.library import Library
from ctx_tui.state.index.commits import MAX_COMMITS
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

_EVENTS = 500
TRUST_TONES: dict[str, Tone] = {
    **dict.fromkeys(("human-approved", "decision", "present"), "good"),
    **dict.fromkeys(("proposed", "unsettled", "untrusted", "unknown"), "warn"),
    **dict.fromkeys(("documented", "agent"), "info"),
    "observed": "accent",
}


def event_detail(event: timeline.TimelineEvent) -> Detail:
    about = Text(dotted(event.kind, event.trust, event.actor, f"{event.at:%Y-%m-%d %H:%M} UTC"), "muted")
    return Detail(
        event.title,
        (
            about,
            Text(event.title),
            Text(event.text),
            fields(("files", "\n".join(event.files)), ("id", event.id)),
        ),
    )


def rows(reader: Reader, snapshot: Snapshot, words: str) -> Iterator[Row]:
    found = timeline.events(Library(reader), _EVENTS + 1, words=words)
    for event in found[:_EVENTS]:
        topic = Topic(partial(event_detail, event), "".join(event.files[:1]))
        yield Row(
            event.id,
            topic,
            event.kind,
            TRUST_TONES.get(event.kind, "muted"),
            event.title,
            event.actor,
            event.at,
        )
    if len(found) > _EVENTS:
        advice = f"Only {_EVENTS} are listed. The filter searches them all, back to {MAX_COMMITS:,} commits."
        yield Row(
            f"older {words}",
            Topic(partial(Detail, "Older events", (Text(advice),))),
            "",
            "muted",
            "Older events",
            advice,
        )
