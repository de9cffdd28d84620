"""Keeping the source graph described."""

from typing import Any

from ctx_tui.app.tui.actions.base import Action, Choice, never, outside_git
from ctx_tui.app.tui.actions.form import Answers, Form, Line, Prose, agent_field, asking, confirming
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import graph
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.topic import Area
from ctx_tui.state.graph.descriptors import Node, NodeState
from ctx_tui.state.graph.document import as_text
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.snapshot.model import Snapshot

_LISTS = {"responsibilities": "Answers for (a; b)", "owns_state": "Owns", "phases": "Phases"}


def _retired(node: Node, snapshot: Snapshot) -> str:
    return keys.spell("it is gone from the code; {graph.forget} forgets it") if node.is_retired else ""


def _describe(choice: Choice[Node]) -> Form:
    node = choice.item
    role = Prose("Purpose", as_text(node.authored.get("role", "")))
    lists = {
        name: Line(label, as_text(node.authored.get(name, "")), to_edit=True)
        for name, label in _LISTS.items()
    }

    def plan(context: Context, answers: Answers) -> Plan:
        changed: dict[str, Any] = {"role": answers[role].strip()} if role in answers.changed else {}
        for name, field in lists.items():
            if field in answers.changed:
                changed[name] = [part.strip() for part in answers[field].split(";") if part.strip()]
        return graph.vouch(context, [node], changed)

    return Form(plan, [role, *lists.values()], with_detail=True)


def _hand_off(choice: Choice[Area | Node]) -> Form:
    agent = agent_field(choice.snapshot, "Agent", optional=True)
    return asking(agent, lambda context, name: graph.hand_off(context, choice.item.path, name))


ACTIONS = (
    Action[Node](
        id="graph.vouch",
        label="vouch",
        help="Vouch for the descriptions of graph nodes",
        on=(Node,),
        form=lambda choice: confirming(lambda context: graph.vouch(context, choice.items), with_detail=True),
        why_not=_retired,
        offered=lambda node, _: node.state is NodeState.SEMANTICS_STALE,
        batch=True,
    ),
    Action[Node](
        id="graph.describe",
        label="describe",
        help="Describe a graph node",
        on=(Node,),
        form=_describe,
        why_not=_retired,
    ),
    Action[Node](
        id="graph.forget",
        label="forget",
        help="Forget retired nodes",
        on=(Node,),
        form=lambda choice: confirming(lambda context: graph.forget(context, choice.items), with_detail=True),
        why_not=lambda node, _: "" if node.is_retired else "it is still in the code",
        batch=True,
    ),
    Action[Area | Node](
        id="graph.ticket",
        label="ticket",
        help="Have an agent describe an area of the map",
        on=(Area, Node),
        form=_hand_off,
        offered=lambda subject, _: not (isinstance(subject, Node) and subject.is_retired),
    ),
    Action[object](
        id="graph.extract",
        label="extract",
        help="Extract the source graph",
        form=lambda _: confirming(graph.extract),
        why_not=outside_git,
        offered=never,
    ),
    Action[object](
        id="graph.document",
        label="assemble",
        help="Write the graph document",
        form=lambda _: confirming(graph.assemble),
        why_not=outside_git,
        offered=never,
    ),
)
