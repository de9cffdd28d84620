"""Search results."""

from functools import partial

from ctx_tui.app.tui.views.project_map import explained
from ctx_tui.app.tui.views.timeline import TRUST_TONES, event_detail
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.details.blocks import Code, Detail, Text
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.details.topic import Topic
from ctx_tui.state.explore import find, timeline
from ctx_tui.state.explore.library import Library
from ctx_tui.state.index.search import Hit
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row

_HITS = 40


async def rows(library: Library, snapshot: Snapshot, question: str) -> list[Row]:
    """A claim or a proposal is listed as itself, so that it can be decided from here."""
    own: dict[str, object] = {each.id: each for each in snapshot.claims}
    own |= {proposal.id: proposal for proposal in snapshot.proposals}
    rows: list[Row] = []
    for hit in await find.find(library, question, snapshot.claims, _HITS):
        subject = own.get(hit.id) or Topic(
            partial(_hit_detail, library, hit, question), hit.path, hit.line or 1
        )
        note = dotted(
            "" if hit.trust == "observed" else hit.trust, f"{hit.path}:{hit.line}" if hit.line else ""
        )
        rows.append(
            Row(
                f"{question} {len(rows)}",
                subject,
                hit.kind,
                TRUST_TONES.get(hit.trust, "muted"),
                hit.title,
                note,
            )
        )
    return rows


def _hit_detail(library: Library, hit: Hit, question: str) -> Detail:
    if hit.kind == "commit":
        return event_detail(library.ask(lambda db: next(timeline.commit_events(db, commit=hit.id))))
    if hit.id:
        return Detail(hit.title, (Text(dotted(hit.kind, hit.trust), "warn"), Text(hit.snippet or hit.title)))
    if hit.kind in ("symbol", "component"):
        symbol = tuple(hit.title.split(".")) if hit.kind == "symbol" else ()
        return explained(library, Target(hit.path, hit.line, hit.line, symbol, folder=not symbol))
    line = find.with_line(library, hit, question).line or 1
    first = max(line - 6, 1)
    shown = tuple(text[:500] for text in library.lines(hit.path)[first - 1 : line + 40])
    return Detail(
        f"{hit.path}:{line}", (Text(hit.trust, "muted"), Code(hit.path, first, shown, range(line, line + 1)))
    )
