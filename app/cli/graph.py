"""Commands for the source graph."""

from collections import Counter

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import arg, command, flag, repeated
from ctx_tui.state.actions import graph
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import repo_path
from ctx_tui.state.details.graph import node_detail
from ctx_tui.state.graph.descriptors import Node, NodeState
from ctx_tui.state.repo.errors import UsageError

_NODES = arg("nodes", "ids, or the ends of them", nargs="+", metavar="NODE")
_NODE = arg("nodes", "an id, or the end of one", nargs=1, metavar="NODE")
_AREA = arg("area", "a file or folder", nargs="?", default="")


@command(
    "graph status",
    "the state of each node against the code now; also plain `graph`",
    _AREA,
    flag("--all", "list every node, and not only those in doubt"),
    flag("--ci", "exit 1 if any is stale or retired"),
)
def status(call: Call) -> int:
    o, context = call.options, call.context()
    found, area = graph.fresh_graph(context), o.area and repo_path(context, o.area)
    nodes = list(found.nodes(area))
    call.skipped += found.problems
    states, doubted = (
        Counter(node.state for node in nodes),
        [n for n in nodes if n.state in (NodeState.SEMANTICS_STALE, NodeState.RETIRED)],
    )

    def tell() -> None:
        say_table(
            (node.state, node.id, f"{node.path}:{node.line}")
            for node in (nodes if o.all or area else doubted)
        )
        say(", ".join(f"{states[state]} {state}" for state in NodeState))

    call.report(
        {"counts": {state: states[state] for state in NodeState}, "nodes": [n.to_json() for n in nodes]}, tell
    )

    return int(o.ci and bool(doubted or found.problems))


def _nodes(context: Context, names: list[str]) -> list[Node]:
    found = graph.fresh_graph(context)
    return [graph.find_node(found, name) for name in dict.fromkeys(names)]


@command("graph show", "show a node, and what changed since it was described", _NODE)
def show(call: Call) -> None:
    found = graph.fresh_graph(call.context())
    node = graph.find_node(found, call.options.nodes[0])
    call.skipped += found.problems
    call.report(node.to_json(), lambda: say_detail(node_detail(call.context().tree(), node)))


@command(
    "graph extract",
    "write the derived tier, keeping all that was authored",
    arg("--src", "the folder that ids start from; by default src, else the root"),
    writes=True,
)
def extract(call: Call) -> None:
    call.write(lambda c: graph.extract(c, repo_path(c, call.options.src) if call.options.src else None))


@command("graph document", "write the graph as one document, with its index", writes=True)
def document(call: Call) -> None:
    call.write(graph.assemble)


@command(
    "graph describe",
    "record what a node is for",
    _NODE,
    arg("--role", "its purpose"),
    repeated("--responsibility", "TEXT", "something that it answers for"),
    repeated("--owns", "STATE", "state that it owns"),
    repeated("--phase", "NAME", "a phase of the lifecycle in which it acts"),
    writes=True,
)
def describe(call: Call) -> None:
    o = call.options
    given = {
        "role": o.role and required(o.role, "The role"),
        "responsibilities": o.responsibility,
        "owns_state": o.owns,
        "phases": o.phase,
    }
    if not any(given.values()):
        raise UsageError("Give --role, --responsibility, --owns or --phase.")
    call.write(
        lambda c: graph.vouch(c, _nodes(c, o.nodes), {name: value for name, value in given.items() if value})
    )


@command("graph vouch", "vouch that descriptions match the code as it is now", _NODES, writes=True)
def vouch(call: Call) -> None:
    call.write(lambda context: graph.vouch(context, _nodes(context, call.options.nodes)))


@command("graph forget", "drop the descriptions of retired nodes", _NODES, writes=True)
def forget(call: Call) -> None:
    call.write(lambda context: graph.forget(context, _nodes(context, call.options.nodes)))


@command(
    "graph ticket",
    "hand an area's undescribed and stale nodes to an agent",
    _AREA,
    arg("--agent", "who is to do it"),
    writes=True,
)
def ticket(call: Call) -> None:
    call.write(
        lambda c: graph.hand_off(c, call.options.area and repo_path(c, call.options.area), call.options.agent)
    )
