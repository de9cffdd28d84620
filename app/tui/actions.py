"""The keys that write. Bindings, footer, help, palette and the key reference come from this and `moves`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ctx_tui.app.tui.keymap import MOVES
from ctx_tui.state.boards.model import ArtifactRow, Message, RosterRow
from ctx_tui.state.boards.work import Work, waiting_for
from ctx_tui.state.code.pin import State
from ctx_tui.state.details.topic import Area, PackPart
from ctx_tui.state.docs.model import CheckedStatement, Doc, Freshness
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.graph.descriptors import Node, NodeState
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.repo.problems import Problem, ProblemGroup
from ctx_tui.state.snapshot.inbox import is_for_human
from ctx_tui.state.snapshot.model import Snapshot

Obstacle = Callable[[Any, Snapshot], str]
"""Why an action cannot be taken on a subject now. Empty if it can."""


@dataclass(frozen=True)
class Action:
    """Opens the preview of the form with the same id."""

    id: str
    key: str
    label: str
    help: str
    subjects: tuple[type, ...] = ()
    """Empty if it needs no item."""
    obstacle: Obstacle = lambda subject, snapshot: ""
    batch: bool = False
    offered: Callable[[Any, Snapshot], object] = lambda subject, snapshot: True
    """Whether the footer shows it, when it is available."""


def _never(subject: object, snapshot: Snapshot) -> bool:
    return False


def _writable(work: Work, snapshot: Snapshot) -> str:
    if work.ticket and work.ticket.agile:
        return "it carries Agile metadata, which an edit would invalidate"
    return snapshot.boards.read_only


def _open_work(work: Work, snapshot: Snapshot) -> str:
    return (
        f"it is in {work.ticket.shelf}/" if work.ticket and work.ticket.shelf else _writable(work, snapshot)
    )


def _open_ticket(work: Work, snapshot: Snapshot) -> str:
    return _open_work(work, snapshot) if work.ticket else "its ticket file is missing"


def _shelved(work: Work, snapshot: Snapshot) -> str:
    return _writable(work, snapshot) if work.ticket and work.ticket.shelf else "it is not closed or parked"


def _waits_for(*kinds: str) -> Callable[[Work, Snapshot], bool]:
    return lambda work, _: waiting_for(work) in kinds


def _state_in(*states: str) -> Obstacle:
    return lambda gate, _: "" if gate.state in states else f"it is {gate.state}"


def _rejectable(gate: Gate, snapshot: Snapshot) -> str:
    return f"it is {gate.state}" if gate.decided_by or gate.state is GateState.ENDED else ""


def _prompt_is(kind: str) -> Obstacle:
    reasons = {
        "notice": "only the agent's own terminal can answer",
        "question": "it is a question; r answers it",
    }
    return lambda prompt, _: (
        "" if prompt.kind == kind else reasons.get(prompt.kind, "a allows it and x denies it")
    )


def _undecided(proposal: Proposal, snapshot: Snapshot) -> str:
    return proposal.read_only if proposal.is_open else f"it is already {proposal.status}"


def _not_withdrawn(claim: Standing, snapshot: Snapshot) -> str:
    return "it is already withdrawn" if claim.status == ClaimStatus.WITHDRAWN else ""


def _in_the_code(node: Node, snapshot: Snapshot) -> str:
    return "it is gone from the code; x forgets it" if node.is_retired else ""


def _approvable(proposal: Proposal, snapshot: Snapshot) -> str:
    return _undecided(proposal, snapshot) or (
        snapshot.verdicts.evidence.get(proposal.id, "") if snapshot.verdicts else ""
    )


def suspects_of(subject: Doc | CheckedStatement) -> tuple[CheckedStatement, ...]:
    return subject.suspects if isinstance(subject, Doc) else (subject,)


def _vouchable(subject: Doc | CheckedStatement, snapshot: Snapshot) -> str:
    gone = (v.reason for claim in suspects_of(subject) for v in claim.suspect if v.state is State.GONE)
    if isinstance(subject, Doc) and subject.indexed:
        return "it is an index, which s rebuilds"
    return next(gone, "it cites nothing" if subject.status is Freshness.UNCHECKED else "")


def _has_moved(subject: Doc | CheckedStatement, snapshot: Snapshot) -> str:
    states = {verdict.state for claim in suspects_of(subject) for verdict in claim.suspect}
    return "" if states & {State.GONE, State.MOVED} else "nothing that it cites has moved"


def _has_facts(doc: Doc, snapshot: Snapshot) -> str:
    return (
        ""
        if doc.indexed or (doc.layer and doc.layer.generated)
        else "it has no generated facts; edit it with e, or vouch with v"
    )


def _in_git(subject: object, snapshot: Snapshot) -> str:
    return "" if snapshot.in_git else "this is not a Git repository; run `git init` first"


_DOCS = (Doc, CheckedStatement)
_CAN_CERTIFY = _state_in("pending", "uncertified", "revoked", "rejected")

ACTIONS = (
    Action("certify", "c", "certify", "Let an agent edit, and check it in", (Gate,), _CAN_CERTIFY),
    Action("reject", "x", "reject", "Refuse an agent's request", (Gate,), _rejectable),
    Action("revoke", "x", "revoke", "Take an agent's certification away", (Gate,), _state_in("certified")),
    Action("allow", "a", "allow", "Grant a permission prompt", (Prompt,), _prompt_is("permission")),
    Action("deny", "x", "deny", "Refuse a permission prompt", (Prompt,), _prompt_is("permission")),
    Action("answer_question", "r", "answer", "Answer an agent's question", (Prompt,), _prompt_is("question")),
    Action("accept", "a", "accept", "Close tickets", (Work,), _open_work, True, _waits_for("accept")),
    Action(
        "send_back",
        "x",
        "send back",
        "Return a ticket, with a reason",
        (Work,),
        _open_work,
        False,
        _waits_for("accept"),
    ),
    Action(
        "answer",
        "r",
        "answer",
        "Record a decision on a ticket",
        (Work,),
        _open_work,
        False,
        _waits_for("answer", "decide"),
    ),
    Action("approve", "a", "approve", "Approve proposals", (Proposal,), _approvable, True),
    Action("reject_proposal", "x", "reject", "Reject proposals", (Proposal,), _undecided, True),
    Action(
        "edit_proposal", "E", "edit and approve", "Edit a proposal, and approve it", (Proposal,), _undecided
    ),
    Action(
        "defer",
        "P",
        "defer",
        "Take proposals out of the inbox",
        (Proposal,),
        lambda p, s: _undecided(p, s) or ("it is already deferred" if p.status == "deferred" else ""),
        True,
    ),
    Action(
        "reaffirm",
        "a",
        "reaffirm",
        "Approve claims again, for the code as it is",
        (Standing,),
        batch=True,
        offered=lambda c, _: c.status != "current",
    ),
    Action("edit_claim", "E", "edit claim", "Edit a claim", (Standing,)),
    Action("withdraw", "x", "withdraw", "Withdraw claims", (Standing,), _not_withdrawn, True),
    Action(
        "vouch_node",
        "v",
        "vouch",
        "Vouch for the descriptions of graph nodes",
        (Node,),
        _in_the_code,
        True,
        lambda n, _: n.state == NodeState.SEMANTICS_STALE,
    ),
    Action("describe_node", "E", "describe", "Describe a graph node", (Node,), _in_the_code),
    Action(
        "forget_node",
        "x",
        "forget",
        "Forget retired nodes",
        (Node,),
        lambda n, _: "it is still in the code" if not n.is_retired else "",
        True,
    ),
    Action(
        "graph_ticket",
        "t",
        "ticket",
        "Have an agent describe an area of the map",
        (Area, Node),
        offered=lambda s, _: not getattr(s, "is_retired", False),
    ),
    Action("send_pack", "m", "send", "Send a pack to an agent", (PackPart,)),
    Action("save_pack", "B", "save", "Save a pack", (PackPart,)),
    Action(
        "sync",
        "s",
        "sync",
        "Rewrite a doc's generated facts, or a stale index",
        (Doc,),
        _has_facts,
        True,
        lambda doc, _: doc.needs_sync,
    ),
    Action(
        "vouch",
        "v",
        "vouch",
        "Vouch for a doc or one statement",
        _DOCS,
        _vouchable,
        False,
        lambda doc, _: suspects_of(doc) or not doc.needs_sync,
    ),
    Action("rewrite", "w", "rewrite", "Point citations at where their targets moved", _DOCS, _has_moved),
    Action(
        "hand_off",
        "t",
        "ticket",
        "Hand suspect statements to an agent",
        _DOCS,
        lambda d, _: "" if suspects_of(d) else "no statement is suspect",
    ),
    Action(
        "reply",
        "r",
        "reply",
        "Answer a message to you",
        (Message,),
        lambda m, s: "" if is_for_human(m.recipient, s) else f"it is for {m.recipient}; m writes a new one",
    ),
    Action("dismiss", "x", "dismiss", "Take a message off the board", (Message,)),
    Action("reopen", "o", "reopen", "Reopen a closed or parked ticket", (Work,), _shelved),
    Action(
        "message",
        "m",
        "message",
        "Write to an agent",
        offered=lambda s, _: isinstance(s, (Gate, Work, Message, RosterRow)),
    ),
    Action("assign", "A", "assign", "Give a ticket to an agent", (Work,), _open_work),
    Action("prioritise", "p", "priority", "Change a ticket's priority", (Work,), _open_ticket),
    Action("park", "P", "park", "Move a ticket to the backlog", (Work,), _open_ticket),
    Action("disposition", "d", "disposition", "Say what becomes of an artifact", (ArtifactRow,)),
    Action("remove_policy", "x", "remove", "Remove a policy or the premise", (Policy,)),
    Action(
        "directive",
        ":",
        "directive",
        "Set the premise or a policy",
        offered=lambda s, _: isinstance(s, Policy),
    ),
    Action(
        "sync_all",
        "S",
        "sync all",
        "Rewrite every doc's generated facts",
        (),
        _in_git,
        False,
        lambda s, snapshot: isinstance(s, Doc) and sum(d.needs_sync for d in snapshot.docs) > 1,
    ),
    Action(
        "repair",
        "f",
        "repair",
        "Fix the problems that have one right answer",
        offered=lambda s, snapshot: (
            isinstance(s, (Problem, ProblemGroup)) and snapshot.verdicts and snapshot.verdicts.repairable
        ),
    ),
    Action(
        "new_ticket",
        "n",
        "new ticket",
        "Create a ticket",
        offered=lambda s, snapshot: s is None and snapshot.boards.folder,
    ),
    Action(
        "init",
        "i",
        "set up",
        "Set up boards, roles, docs layer and config",
        (),
        _in_git,
        False,
        lambda _, snapshot: not snapshot.boards.folder,
    ),
    Action("undo", "u", "undo", "Take back your last action", offered=_never),
    Action("override", "", "override", "Allow packs for an hour despite what blocks them", offered=_never),
    Action("extract", "", "extract", "Extract the source graph", obstacle=_in_git, offered=_never),
    Action("assemble", "", "assemble", "Write the graph document", obstacle=_in_git, offered=_never),
    Action("export", "", "export", "Export the knowledge", obstacle=_in_git, offered=_never),
    Action("backup", "", "backup", "Back up .ctx", obstacle=_in_git, offered=_never),
    Action("migrate", "", "migrate", "Move old boards into regions", offered=_never),
    Action("upgrade", "", "upgrade", "Update the files that ctx-tui ships", offered=_never),
)

_GOES_TO = {"c": Gate, "s": Doc, "a": Prompt, "r": Prompt}
_NOUNS = {
    Gate: "an agent",
    Prompt: "a prompt",
    Work: "a ticket",
    Proposal: "a proposal",
    Doc: "a doc",
    Message: "a message",
    ArtifactRow: "an artifact",
    Policy: "a policy",
    Standing: "a claim",
    Node: "a graph node",
    Area: "part of the map",
    PackPart: "a pack",
}


def why_not(action: Action, subjects: Sequence[object], snapshot: Snapshot) -> str:
    if not action.subjects:
        return action.obstacle(None, snapshot)
    if not subjects or not all(isinstance(subject, action.subjects) for subject in subjects):
        return f"it needs {_NOUNS[action.subjects[0]]}" + (
            ", and only those selected" if len(subjects) > 1 else ""
        )
    if len(subjects) > 1 and not action.batch:
        return "it takes one item at a time; esc clears the selection"
    return next((reason for subject in subjects if (reason := action.obstacle(subject, snapshot))), "")


def choose(key: str, subjects: Sequence[object], snapshot: Snapshot) -> Action | str:
    """The action that a key means here, or why it means none."""
    bound = [action for action in ACTIONS if action.key == key]
    fitting = [a for a in bound if not a.subjects or (subjects and isinstance(subjects[0], a.subjects))]
    if not fitting and key == "c":
        return "Nobody is waiting to be certified. Pane 5 lists the agents."
    if not fitting:
        nouns = list(dict.fromkeys(_NOUNS[action.subjects[0]] for action in bound))
        return (
            f"{key} works on {' or '.join(filter(None, (', '.join(nouns[:-1]), nouns[-1])))}. "
            f"Move the cursor to one."
        )
    available = (action for action in fitting if not why_not(action, subjects, snapshot))
    return next(
        available, f"Cannot {fitting[0].label}: {why_not(fitting[0], subjects, snapshot).rstrip('.')}."
    )


def first_waiting(
    key: str, subjects: Sequence[object], inbox: Sequence[object], snapshot: Snapshot
) -> int | None:
    """Where a key means nothing on the item under the cursor, the inbox item that it goes to instead."""
    kinds = tuple(kind for action in ACTIONS if action.key == key for kind in action.subjects)
    if key not in _GOES_TO or len(subjects) > 1 or any(isinstance(subject, kinds) for subject in subjects):
        return None
    fitting = (n for n, subject in enumerate(inbox) if isinstance(subject, _GOES_TO[key]))
    return next((n for n in fitting if isinstance(choose(key, [inbox[n]], snapshot), Action)), None)


def on_offer(subjects: Sequence[object], snapshot: Snapshot) -> list[Action]:
    first = subjects[0] if subjects else None
    return [a for a in ACTIONS if a.key and not why_not(a, subjects, snapshot) and a.offered(first, snapshot)]


def key_reference() -> dict[str, list[tuple[str, str]]]:
    """Each group of keys with what they do."""
    meanings: dict[str, list[str]] = {}
    for action in ACTIONS:
        meanings.setdefault(action.key or "palette", []).append(action.help)
    return {
        "Decide": [
            (key, "; ".join([first, *(h[0].lower() + h[1:] for h in rest)]))
            for key, (first, *rest) in meanings.items()
        ],
        "Move and look": [(move.keys.replace(",", " ") or "palette", move.help) for move in MOVES],
    }
