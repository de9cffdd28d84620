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
from ctx_tui.state.graph.edges import Cardinality, Relation
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.vocabulary import require_word, spellings

_NODES = arg("nodes", "ids, or the ends of them", nargs="+", metavar="NODE")
_NODE = arg("nodes", "an id, or the end of one", nargs=1, metavar="NODE")
_SRC = arg("--src", "the folder that ids start from; by default src, else the root")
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
    _SRC,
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
    repeated("--edge", "RELATION:NODE", f"add an edge: {', '.join(Relation)}"),
    arg("--why", "the reason for those edges"),
    arg("--cardinality", "of those edges", choices=spellings(Cardinality)),
    repeated("--edge-phase", "NAME", "a phase in which those edges matter"),
    repeated("--remove-edge", "RELATION:NODE", "take an authored edge away"),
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
    fields = {name: value for name, value in given.items() if value}
    about_edges = {"why": o.why, "cardinality": o.cardinality, "phase": o.edge_phase}
    about_edges = {name: value for name, value in about_edges.items() if value}
    if about_edges and not o.edge:
        raise UsageError("--why, --cardinality and --edge-phase describe an edge. Add --edge.")
    if not (fields or o.edge or o.remove_edge):
        raise UsageError("Give --role, --responsibility, --owns, --phase, --edge or --remove-edge.")
    added = [
        edge | about_edges | {"relation": require_word(Relation, edge["relation"], "relation")}
        for edge in map(_edge, o.edge)
    ]
    removed = list(map(_edge, o.remove_edge))
    call.write(lambda c: graph.describe(c, _nodes(c, o.nodes)[0], fields, added, removed))


def _edge(text: str) -> Json:
    relation, _, to = (part.strip() for part in text.partition(":"))
    if not to:
        raise UsageError(f"{text} is not an edge. Write RELATION:NODE, as in uses:shop.Cart.")
    return {"to": to, "relation": relation}


@command(
    "graph migrate",
    "extract, and carry over what was authored in a graph of the retired JSON format",
    arg("file", "the old graph"),
    _SRC,
    writes=True,
)
def migrate(call: Call) -> None:
    o = call.options
    text = call.input_text(o.file, "the graph")
    call.write(lambda c: graph.migrate(c, o.file, text, repo_path(c, o.src) if o.src else None))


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
