"""What each pane lists."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import import_module

from ctx_tui.state.boards.work import Work, all_work, waiting_for
from ctx_tui.state.details.labels import FRESHNESS_TONES, Tone, dotted
from ctx_tui.state.docs.model import Freshness
from ctx_tui.state.gate.states import GateState, Presence
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo.choices import GateMode
from ctx_tui.state.repo.problems import grouped, location
from ctx_tui.state.snapshot.inbox import InboxItem, inbox, is_for_human
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

_TONES: dict[str, Tone] = {
    **dict.fromkeys(
        ("certify", "allow", "answer", "pending", "uncertified", "reaffirm", "unsettled"), "warn"
    ),
    **dict.fromkeys(("accept", "review", "decide", "reply"), "accent"),
    **dict.fromkeys(("approve", "in_progress"), "info"),
    **dict.fromkeys(("sync", "fix", "blocked", "rejected", "revoked", "conflicting"), "bad"),
    **dict.fromkeys(("certified", "approved", "done", "active", "current"), "good"),
}
_SHORT = {"in_progress": "working", "needs-verification": "verify", "current": "approved"}
_PROBLEMS_LISTED = 200


@dataclass(frozen=True)
class View:
    id: str
    key: str
    title: str
    short: str
    empty: str
    rows: Callable[[Snapshot], Iterable[Row]] | None = None
    load: "Loader | None" = None
    """For a view that reads more than the snapshot holds. It runs on a thread, while the view is open."""
    indexed: bool = False
    prompt: str = ""
    """What is typed is the view's place, and no filter."""
    live: bool = False
    """It is the search, which runs on the event loop at each key."""
    checked: bool = False
    """Some of its rows come from the verdicts."""

    @property
    def reads_more(self) -> bool:
        return self.live or self.load is not None

    def nothing_in(self, snapshot: Snapshot) -> str:
        return "Checking…" if self.checked and not snapshot.is_checked else self.empty

    def nothing_at(self, place: str) -> str:
        return f"Nothing for “{place}”. Press / to change it." if self.prompt and place else self.empty


Loader = Callable[[Reader, Snapshot, str], Iterable[Row]]


def _loader(name: str) -> Loader:
    """Imported on first use, to keep it out of the first paint."""
    module, _, function = name.partition(".")
    return lambda *arguments: getattr(import_module(f"ctx_tui.app.tui.{module}"), function)(*arguments)


def status_row(key: str, subject: object, status: str, title: str, note: str = "") -> Row:
    worktree = getattr(subject, "worktree", "")
    return Row(
        f"{key}@{worktree}",
        subject,
        _SHORT.get(status, status),
        _TONES.get(status, "muted"),
        title,
        note,
        None,
        worktree,
    )


def inbox_row(item: InboxItem) -> Row:
    work = item.subject if isinstance(item.subject, Work) else None
    note = (
        work.row["next"]
        if work and work.row and item.kind != "answer"
        else getattr(item.subject, "reason", "")
        or (item.subject.text if isinstance(item.subject, Proposal) else "")
    )
    return Row(
        item.id, item.subject, item.kind, _TONES[item.kind], item.title, note, item.since, item.worktree, True
    )


def _inbox(snapshot: Snapshot) -> Iterator[Row]:
    return map(inbox_row, inbox(snapshot))


def _work_row(work: Work) -> Row:
    row = status_row(work.name, work, work.status, work.name, ", ".join(work.agents))
    return replace(row, since=work.updated, waiting=bool(waiting_for(work)))


def _attention(snapshot: Snapshot) -> Iterator[Row]:
    yield from (_work_row(work) for work in all_work(snapshot.boards) if work.row)


def _artifacts(snapshot: Snapshot) -> Iterator[Row]:
    for artifact in snapshot.boards.artifacts:
        name = artifact.path.removeprefix("artifacts/")
        yield replace(
            status_row(artifact.key, artifact, artifact.disposition.partition("_")[0], name),
            since=artifact.at,
        )


def _mailbox(snapshot: Snapshot) -> Iterator[Row]:
    hooked = {
        gate.agent for gate in snapshot.gates if gate.activity.mode and gate.state is not GateState.ENDED
    }
    for message in snapshot.boards.messages:
        mine = is_for_human(message.recipient, snapshot)
        state = "reply" if mine else "queued" if message.recipient in hooked else "unread"
        row = status_row(
            message.key, message, state, f"{message.sender} → {message.recipient}", message["claim"]
        )
        yield replace(row, since=message.at, waiting=mine)
    for agent in snapshot.boards.roster:
        yield replace(status_row(agent.key, agent, agent.status, agent.key, agent["owner"]), since=agent.at)


def _gates(snapshot: Snapshot) -> Iterator[Row]:
    now = snapshot.at
    for gate in sorted(
        snapshot.gates, key=lambda g: (not g.awaits_human(now), g.presence(now) is Presence.GONE)
    ):
        hook = {None: "no hook", GateMode.OBSERVE: "observing"}.get(gate.activity.mode, "")
        note = dotted(
            hook, gate.presence(now).replace("unknown", ""), gate.host, gate.role, gate.activity.action
        )
        row = replace(
            status_row(gate.key, gate, gate.state, gate.agent, note),
            since=gate.activity.at or gate.changed_at,
        )
        yield replace(
            row,
            waiting=gate.awaits_human(now),
            tone="muted" if gate.presence(now) is Presence.GONE else row.tone,
        )


def _docs(snapshot: Snapshot) -> Iterator[Row]:
    for doc in sorted(snapshot.docs, key=lambda doc: list(Freshness).index(doc.status)):
        row = status_row(doc.path, doc, doc.status, doc.path, doc.reason)
        yield replace(row, tone=FRESHNESS_TONES[doc.status], waiting=doc.status is Freshness.STALE)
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


def _claims(snapshot: Snapshot) -> Iterator[Row]:
    for claim in sorted(
        snapshot.claims, key=lambda claim: (not claim.needs_review, claim.status == ClaimStatus.WITHDRAWN)
    ):
        row = status_row(claim.id, claim, claim.status, claim.title, claim.reason or claim.claim.latest.text)
        yield replace(row, since=claim.since, waiting=claim.needs_review)


def _proposals(snapshot: Snapshot) -> Iterator[Row]:
    broken = snapshot.verdicts.evidence if snapshot.verdicts else {}
    for proposal in sorted(snapshot.proposals, key=lambda proposal: not proposal.is_open):
        row = status_row(
            proposal.id,
            proposal,
            proposal.status,
            proposal.title,
            broken.get(proposal.id, proposal.author) + (" · read-only" if proposal.read_only else ""),
        )
        yield replace(row, since=proposal.created, waiting=proposal.needs_review)


def _problems(snapshot: Snapshot) -> Iterator[Row]:
    for group in grouped(snapshot.problems):
        tone: Tone = "warn" if group.warning else "bad"
        yield Row(
            group.code,
            group,
            "rot" if group.warning else "broken",
            tone,
            f"{group.title} ({len(group.problems)})",
        )
        for problem in group.problems[:_PROBLEMS_LISTED]:
            yield Row(
                f"{problem.path} {problem.message}",
                problem,
                "",
                tone,
                f"└ {problem.message}",
                location(problem),
            )


def _policies(snapshot: Snapshot) -> Iterator[Row]:
    for policy in snapshot.policies:
        yield Row(
            policy.path,
            policy,
            "enforced" if policy.typed else "advice",
            "good" if policy.typed else "muted",
            " · ".join(policy.directives),
        )


PANES = (
    View("inbox", "1", "Waiting on you", "Waiting", "Nothing waits on you.", _inbox, checked=True),
    View("attention", "2", "Attention", "Attention", "No active work. n creates a ticket.", _attention),
    View("artifacts", "3", "Artifacts", "Artifacts", "No ticket has linked a file.", _artifacts),
    View("mailbox", "4", "Mailbox", "Mail", "No messages, and nobody is checked in.", _mailbox),
    View("gates", "5", "Gates", "Gates", "No agent has called. See `ctx-tui agent enable`.", _gates),
    View("docs", "6", "Docs", "Docs", "No docs found.", _docs, checked=True),
    View("proposals", "7", "Proposals", "Proposals", "None. Agents use `ctx-tui proposal new`.", _proposals),
)
EXTRA_VIEWS = (
    View(
        "tickets",
        "8",
        "Tickets",
        "Tickets",
        "No tickets. n creates one.",
        load=_loader("board_rows.tickets_rows"),
    ),
    View("problems", "9", "Problems", "Problems", "No problems.", _problems, checked=True),
    View("policies", "0", "Policies", "Policies", "No premise or policies. Press : and type one.", _policies),
    View(
        "claims", "C", "Claims", "Claims", "No claims. Approving a proposal makes one.", _claims, checked=True
    ),
    View(
        "search",
        "F",
        "Search",
        "",
        "Type to search code, docs, commits, tickets and claims.",
        indexed=True,
        prompt="Search: ",
        live=True,
    ),
    View("overview", "O", "Overview", "", "", load=_loader("explore_rows.overview_rows"), indexed=True),
    View(
        "map", "M", "Map", "", "There is no code here.", load=_loader("explore_rows.map_rows"), indexed=True
    ),
    View(
        "timeline",
        "T",
        "Timeline",
        "",
        "Nothing has happened yet.",
        load=_loader("explore_rows.timeline_rows"),
        indexed=True,
    ),
    View(
        "pack",
        "b",
        "Pack",
        "",
        "Type a task, and enter builds a context pack for it.",
        load=_loader("explore_rows.pack_rows"),
        indexed=True,
        prompt="Task: ",
    ),
    View("health", "H", "Health", "", "", load=_loader("explore_rows.health_rows"), indexed=True),
    View(
        "ledger",
        "L",
        "Ledger",
        "Ledger",
        "Nothing has been recorded yet.",
        load=_loader("board_rows.ledger_rows"),
    ),
    View(
        "roles", "", "Roles", "Roles", "The registry lists no roles.", load=_loader("board_rows.roles_rows")
    ),
    View(
        "sources",
        "",
        "Sources",
        "",
        "None. See `ctx-tui source preview`.",
        load=_loader("explore_rows.source_rows"),
    ),
    View(
        "believed",
        "",
        "Claims at a date",
        "",
        "Type a date, such as 2026-03-04.",
        load=_loader("explore_rows.believed_rows"),
        prompt="Date: ",
    ),
)
OUTLINE = View("outline", "", "Outline", "", "It is empty.", load=_loader("explore_rows.outline_rows"))
VIEWS = {view.id: view for view in (*PANES, *EXTRA_VIEWS)}


def unique(listed: Iterable[Row]) -> list[Row]:
    """Hand-written boards repeat themselves, and the cursor needs each id to be unique."""
    seen: dict[str, int] = {}
    rows = []
    for row in listed:
        seen[row.id] = seen.get(row.id, 0) + 1
        rows.append(row if seen[row.id] == 1 else replace(row, id=f"{row.id}#{seen[row.id]}"))
    return rows
