"""The list of panes and views."""

from collections.abc import Callable, Iterable
from importlib import import_module

from ctx_tui.app.tui.views import artifacts, docs, gate, inbox, mail, proposals, tickets
from ctx_tui.app.tui.views.base import View
from ctx_tui.widgets.row import Row


def _rows_of(module: str) -> Callable[..., Iterable[Row]]:
    """Imported on first use, to keep it out of the first paint."""
    return lambda *arguments: import_module(f"ctx_tui.app.tui.views.{module}").rows(*arguments)


PANES = (
    View(
        id="inbox",
        title="Waiting on you",
        short="Waiting",
        empty="Nothing waits on you.",
        rows=inbox.rows,
        checked=True,
    ),
    View(
        id="attention",
        title="Attention",
        empty="No active work. {ticket.new} creates a ticket.",
        rows=tickets.rows,
        is_a_board=True,
    ),
    View(
        id="artifacts",
        title="Artifacts",
        empty="No ticket has linked a file.",
        rows=artifacts.rows,
        is_a_board=True,
    ),
    View(
        id="mailbox",
        title="Mailbox",
        short="Mail",
        empty="No messages, and nobody is checked in.",
        rows=mail.rows,
    ),
    View(
        id="gates",
        title="Agents and gates",
        short="Agents",
        empty="No agent has called. {agent.start} on a ticket starts one.",
        rows=gate.rows,
    ),
    View(id="docs", title="Docs", empty="No docs found.", rows=docs.rows, checked=True),
    View(
        id="proposals",
        title="Proposals",
        empty="None. Agents use `ctx-tui proposal new`.",
        rows=proposals.rows,
    ),
)
_OTHERS = (
    View(
        id="tickets",
        title="Tickets",
        empty="No tickets. {ticket.new} creates one.",
        load=_rows_of("ticket_tree"),
        is_a_board=True,
    ),
    View(id="problems", title="Problems", empty="No problems.", rows=_rows_of("problems"), checked=True),
    View(
        id="policies",
        title="Policies",
        empty="No premise or policies. Press {policy.apply} and type one.",
        rows=_rows_of("policies"),
    ),
    View(
        id="claims",
        title="Claims",
        empty="No claims. Approving a proposal makes one.",
        rows=_rows_of("claims"),
        checked=True,
    ),
    View(
        id="search",
        title="Search",
        empty="Type to search code, docs, commits, tickets and claims.",
        indexed=True,
        prompt="Search: ",
        live=True,
    ),
    View(id="overview", title="Overview", load=_rows_of("overview"), indexed=True),
    View(id="map", title="Map", empty="There is no code here.", load=_rows_of("project_map"), indexed=True),
    View(
        id="timeline",
        title="Timeline",
        empty="Nothing has happened yet.",
        load=_rows_of("timeline"),
        takes_filter=True,
        indexed=True,
    ),
    View(
        id="pack",
        title="Pack",
        empty="Type a task, and enter builds a context pack for it.",
        load=_rows_of("packs"),
        indexed=True,
        prompt="Task: ",
    ),
    View(id="health", title="Health", load=_rows_of("health"), indexed=True),
    View(id="ledger", title="Ledger", empty="Nothing has been recorded yet.", load=_rows_of("ledger")),
    View(id="roles", title="Roles", empty="The registry lists no roles.", load=_rows_of("roles")),
    View(
        id="sources", title="Sources", empty="None. See `ctx-tui source preview`.", load=_rows_of("sources")
    ),
    View(
        id="believed",
        title="Claims at a date",
        empty="Type a date, such as 2026-03-04.",
        load=_rows_of("past_claims"),
        prompt="Date: ",
    ),
)
OUTLINE = View(id="outline", title="Outline", empty="It is empty.", load=_rows_of("outline"), is_listed=False)
VIEWS = {view.id: view for view in (*PANES, *_OTHERS)}
