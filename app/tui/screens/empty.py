"""What the detail says when there is no item."""

from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.views.base import View
from ctx_tui.state.details.blocks import Detail, Text, fields
from ctx_tui.state.hosts.detect import installed_hosts
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.snapshot.model import Snapshot


def empty_detail(snapshot: Snapshot, waiting: int, view: View) -> Detail:
    """With no item to show, explain the app and the next step."""
    if view.reads_more and view.id != "tickets":
        return Detail(view.title)
    if waiting:
        return Detail("No item", (Text(f"{waiting} waiting in pane {keys.name('view.inbox')}.", "muted"),))
    about = Text("ctx-tui shows what coding agents are waiting for, and lets you settle it here.")
    demo = ("ctx-tui demo", "try it on a throwaway repository")
    if not snapshot.in_git and not snapshot.boards.folder:
        steps = fields(("ctx-tui -C DIR", "open a repository"), ("git init", "make this folder one"), demo)
        return Detail(
            "Not a Git repository",
            (about, Text(f"{shorten(snapshot.name, 60)} is not in a Git repository.", "warn"), steps),
        )
    setup = (
        [(keys.name("init"), "set up boards, roles and the docs layer, after a preview")]
        if not snapshot.boards.folder
        else []
    )
    hooks = [] if snapshot.config.hosts else [(keys.name("agent.enable"), _enabling(installed_hosts()))]
    steps = fields(
        *setup,
        *hooks,
        (keys.name("view.docs"), "see which docs still match the code"),
        (keys.name("view.overview"), keys.spell("read an overview; {view.map} is the map")),
        (keys.name("ticket.new"), "create a ticket"),
        demo,
    )
    state = "All clear" if snapshot.is_checked else "Checking…"
    if setup and not snapshot.config.hosts:
        return Detail("Nothing is set up here yet", (about, Text(_found(snapshot), "muted"), steps))
    return Detail(state, (about, steps))


def _enabling(found: list[str]) -> str:
    if not found:
        return "enable an agent host; none was found on PATH"
    return f"enable {', '.join(found)}, so that edits wait for your approval"


def _found(snapshot: Snapshot) -> str:
    if snapshot.verdicts is None:
        return "Reading the docs…"
    doubted = sum(doc.needs_attention for doc in snapshot.docs)
    return f"Found {count(len(snapshot.docs), 'doc')}" + (f", {doubted} in doubt." if doubted else ".")
