"""Docs, their findings and suspect statements, and graph nodes in doubt."""

from collections.abc import Iterator
from dataclasses import replace

from ctx_tui.app.tui.views.base import status_row
from ctx_tui.state.details.labels import FRESHNESS_TONES
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    for doc in sorted(snapshot.docs, key=lambda doc: list(Freshness).index(doc.status)):
        row = status_row(doc.path, doc, doc.status, doc.path, doc.reason)
        yield replace(row, tone=FRESHNESS_TONES[doc.status], waiting=doc.status is Freshness.STALE)
        for finding in doc.findings:
            maybe = "maybe " if finding.never_worked and not finding.rewrite else ""
            now = f" → {maybe}{finding.successor}" if finding.successor else ""
            title = f"└ {finding.line}: {finding.subject}{now}"
            yield replace(status_row(finding.key, finding, "", title), tone=FRESHNESS_TONES[Freshness.STALE])
        for checked in doc.suspects:
            title = f"└ {checked.statement.text.lstrip('-*# ')}"
            yield replace(
                status_row(f"{doc.path} {checked.statement.key}", checked, "", title),
                tone=FRESHNESS_TONES[checked.status],
            )
    for node in snapshot.nodes:
        row = status_row(
            f"{node.path} {node.id}", node, "retired" if node.is_retired else "verify", node.id, node.reason
        )
        yield replace(row, tone="bad" if node.is_retired else "warn", waiting=node.is_retired)
