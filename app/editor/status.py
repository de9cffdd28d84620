"""What an editor shows outside the text, ready to draw: the `ctx-tui/status` notification."""

from collections import Counter

from ctx_tui.app.editor.project import Project
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import one_line, safe, shorten
from ctx_tui.state.snapshot.inbox import inbox

STATUS = "ctx-tui/status"

_LISTED = 10
_BADGES = {Freshness.STALE: "!", Freshness.NEEDS_VERIFICATION: "?", Freshness.FRESH: "✓"}


def status(project: Project) -> Json:
    snapshot = project.snapshot
    waiting, docs = inbox(snapshot), Counter(doc.status for doc in snapshot.docs)
    parts = [f"{len(waiting) if waiting or snapshot.is_checked else '…'} waiting"]
    parts.append(f"{docs[Freshness.STALE] if snapshot.verdicts else '…'} stale")
    parts += [f"{doubted} to verify"] if (doubted := docs[Freshness.NEEDS_VERIFICATION]) else []
    lines = [f"{item.kind}: {shorten(one_line(item.title), 90)}" for item in waiting[:_LISTED]]
    lines += [f"and {len(waiting) - _LISTED} more"] if waiting[_LISTED:] else []
    lines += filter(None, (f"Agents' access: {snapshot.config.access}", project.warning))
    return {
        "root": project.uri(),
        "text": ", ".join(parts),
        "tooltip": safe("\n".join((snapshot.name, *lines))),
        "urgent": bool(project.warning) or any(item.blocks_agent for item in waiting),
        "docs": [
            {
                "uri": project.uri(doc.path),
                "status": doc.status.value,
                "badge": _BADGES[doc.status],
                "tooltip": safe(f"{doc.status}: {doc.reason}"),
            }
            for doc in snapshot.docs
            if doc.status in _BADGES
        ],
    }
