"""Extract the source graph, describe its nodes, vouch for them, and hand them to agents."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from pathlib import Path

from ctx_tui.state.actions import tickets
from ctx_tui.state.actions.context import Context
from ctx_tui.state.docs.section_index import IndexKind, write_index
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.graph import document, legacy
from ctx_tui.state.graph.descriptors import STAMP, Node, NodeState, dump, has_authored, written_by_people
from ctx_tui.state.graph.edges import edge_key, set_edges
from ctx_tui.state.graph.extract import SPAN
from ctx_tui.state.graph.graph import Graph
from ctx_tui.state.repo.errors import Conflict, Refusal, Unfilled
from ctx_tui.state.repo.plan import Draft, Plan, content_of
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.text import count, first_few
from ctx_tui.state.repo.tree import Checkout


def fresh_graph(context: Context, root: str | None = None) -> Graph:
    context.workspace.require_git()
    install = context.reader.own_boards(context.root(), routed_only=True).install
    return Graph(Checkout(context.root()), install, root)


def find_node(graph: Graph, name: str) -> Node:
    """By its id, or by the end of it."""
    nodes = list(graph.nodes())
    path, _, name = name.rpartition("::")
    nodes = [node for node in nodes if path in ("", node.path)]
    found = [node for node in nodes if node.id == name] or [n for n in nodes if n.id.endswith(f".{name}")]
    if len(found) != 1:
        choices = (
            f"could mean {' or '.join(n.path + '::' + n.id for n in found[:10])}" if found else "is no node"
        )
        raise Refusal(f"{name} {choices}. `ctx-tui graph status --all` lists them.")
    return found[0]


def extract(context: Context, root: str | None = None) -> Plan:
    graph, draft = fresh_graph(context, root), context.draft()
    descriptors = _extracted(context, graph, draft)
    _write_descriptors(graph, draft, descriptors)
    return draft.plan(PlanKind.GRAPH_EXTRACT, "Extract the source graph", descriptors=len(descriptors))


def migrate(context: Context, name: str, text: str, root: str | None = None) -> Plan:
    """Extract, and add what was authored in a graph of the retired format."""
    graph, draft = fresh_graph(context, root), context.draft()
    try:
        nodes, edges = Redacting().within(list(legacy.read_legacy(text)))
    except BadFile as error:
        raise Refusal(f"{name} {error}") from None
    descriptors = _extracted(context, graph, draft)
    carried = legacy.carry(nodes, edges, descriptors)
    _write_descriptors(graph, draft, descriptors)
    draft.remarks += [f"{line}." for line in carried.unmatched]
    if carried.unmatched:
        draft.remarks.append(f"Keep {name} until you have placed these by hand.")
    if carried.nodes:
        draft.remarks.append(
            "The descriptions count as stale until you check them and run `ctx-tui graph vouch`."
        )
    title = f"Carry {count(carried.nodes, 'description')} and {count(carried.edges, 'edge')} into the graph"
    return draft.plan(
        PlanKind.GRAPH_MIGRATE,
        title,
        described=carried.nodes,
        edges=carried.edges,
        unmatched=len(carried.unmatched),
    )


def _extracted(context: Context, graph: Graph, draft: Draft) -> dict[str, Json]:
    if (
        graph.stored
        and (own := fresh_graph(context).layout[0]) != graph.layout[0]
        and context.tree().kind(own or ".")
    ):
        raise Refusal(
            f"This graph's ids start from {own or '.'}, and another root would retire them. Leave out --src."
        )
    descriptors = {path: deepcopy(graph.current(path)[0]) for path in graph.stored}
    for source in graph.sources():
        path = graph.descriptor_for(source)
        if draft.read(draft.root / path) is None and (new := graph.extracted(source)):
            descriptors[path] = new
    if not any(descriptor["nodes"] for descriptor in descriptors.values()):
        raise Refusal(
            f"There is no code that we parse under {graph.layout[0] or '.'}. Name its folder with --src."
        )
    _follow_moves(descriptors)
    return descriptors


def _write_descriptors(graph: Graph, draft: Draft, descriptors: Mapping[str, Json]) -> None:
    for path, descriptor in descriptors.items():
        if not descriptor["nodes"] and not has_authored(descriptor):
            draft.delete(draft.root / path)
        elif descriptor != graph.stored.get(path):
            draft.write(draft.root / path, dump(descriptor), whole=True)
    draft.remarks += (f"{problem.path}: {problem.message}" for problem in graph.problems)


def _follow_moves(descriptors: Mapping[str, Json]) -> None:
    """A described class that now stands, unchanged, in exactly one other file takes its description along."""
    homes: dict[str, list[Json]] = {}
    for node in (node for descriptor in descriptors.values() for node in descriptor["nodes"].values()):
        homes.setdefault(str(node.get(SPAN)), []).append(node)
    for descriptor in descriptors.values():
        for key, retired in list(descriptor.get("nodes_retired", {}).items()):
            home = homes.get(str(retired.get(SPAN) or ""), [])
            if len(home) == 1 and not written_by_people(home[0]):
                home[0].update(written_by_people(descriptor["nodes_retired"].pop(key)))


def assemble(context: Context) -> Plan:
    draft, path = context.draft(), context.boards.path(document.PATH)
    write_document(context, draft, path)
    return draft.plan(PlanKind.GRAPH_DOCUMENT, f"Write {path} and its index", path=path)


def write_document(context: Context, draft: Draft, path: str) -> None:
    graph, old = fresh_graph(context), draft.read(draft.root / path)
    if not graph.stored:
        raise Refusal(f"There are no descriptors in {graph.folder}. Run `ctx-tui graph extract`.")
    if old and not document.is_graph_document(old):
        raise Refusal(f"{path} was not generated, and would be overwritten. Rename it first.")
    privacy = Privacy(context.tree())
    data, rows = document.graph_document(
        graph.current(name)[0] for name in graph.stored if not privacy.reason(graph.source_of(name))
    )
    draft.write(draft.root / path, data, whole=True)
    write_index(draft, path, data, IndexKind.GRAPH, rows, context.stamp)
    draft.remarks += (f"Left out {problem.path}: {problem.message}" for problem in graph.problems)


def _editing(context: Context, nodes: Sequence[Node], edit: Callable[[Json, Node], None]) -> Draft:
    graph, draft, edited = fresh_graph(context), context.draft(), dict[str, Json]()
    for node in nodes:
        if node not in graph.nodes_in(node.path):
            raise Conflict(f"{node.id} has changed since it was shown. Look at it again.")
        path = node.descriptor
        if path not in graph.stored and draft.read(draft.root / path) is not None:
            raise Refusal(f"{path} cannot be read, so it is left as it is. Fix it or restore it from Git.")
        descriptor, is_current = (
            graph.current(path) if path in graph.stored else (graph.extracted(node.path), True)
        )
        if not is_current or descriptor is None:
            raise Refusal(f"{node.path} does not parse. Fix it first.")
        edit(edited.setdefault(path, deepcopy(descriptor)), node)
        source = (draft.root / node.path).resolve()
        draft.checks.append(partial(_unchanged, source, content_of(source)))
    for path, descriptor in edited.items():
        draft.write(draft.root / path, dump(descriptor), whole=True)
    return draft


def _unchanged(path: Path, content: bytes | None) -> None:
    if content_of(path) != content:
        raise Conflict(f"{path.name} changed while you were looking.")


def _stamp(descriptor: Json, node: Node, fields: Mapping[str, object]) -> None:
    if node.state is NodeState.RETIRED:
        raise Refusal(f"{node.id} is gone from the code. Forget it, or restore the code.")
    if node.state is NodeState.UNSEMANTIC and not fields:
        raise Unfilled(f"{node.id} has no description to vouch for. Its purpose is needed.")
    descriptor["nodes"][node.id].update(
        {**Redacting().within(dict(fields)), STAMP: node.fields.get(SPAN, "")}
    )


def vouch(context: Context, nodes: Sequence[Node], fields: Mapping[str, object] | None = None) -> Plan:
    """Stamp descriptions as true of the code now, after setting any `fields`."""
    subject = nodes[0].id if len(nodes) == 1 else count(len(nodes), "node")
    draft = _editing(context, nodes, partial(_stamp, fields=fields or {}))
    title = f"{'Describe' if fields else 'Vouch for'} {subject}"
    return draft.plan(PlanKind.GRAPH_VOUCH, title, nodes=[node.id for node in nodes])


def describe(
    context: Context, node: Node, fields: Mapping[str, object], added: Sequence[Json], removed: Sequence[Json]
) -> Plan:
    """An edge has no `from` yet, and its `to` may be the end of an id. Edges alone vouch for nothing."""
    graph, own = (
        fresh_graph(context),
        {edge_key(edge): edge for edge in node.edges if edge["origin"] == "authored"},
    )
    new = [{"from": node.id, **edge, "to": find_node(graph, edge["to"]).id} for edge in added]
    gone = []
    for edge in removed:
        fitting = [
            old
            for (_, relation, to), old in own.items()
            if relation == edge["relation"] and f".{to}".endswith(f".{edge['to']}")
        ]
        if len(fitting) != 1:
            raise Refusal(
                f"{node.id} has {count(len(fitting), 'such edge')}. `ctx-tui graph show` lists its edges."
            )
        gone += fitting

    def edit(descriptor: Json, node: Node) -> None:
        if fields or node.is_retired:
            _stamp(descriptor, node, fields)
        set_edges(descriptor, Redacting().within(new), gone)

    return _editing(context, [node], edit).plan(PlanKind.GRAPH_VOUCH, f"Describe {node.id}", nodes=[node.id])


def forget(context: Context, nodes: Sequence[Node]) -> Plan:
    def edit(descriptor: Json, node: Node) -> None:
        if node.state is not NodeState.RETIRED:
            raise Refusal(f"{node.id} is still in the code. Only a retired node can be forgotten.")
        del descriptor["nodes_retired"][node.id]

    return _editing(context, nodes, edit).plan(
        PlanKind.GRAPH_FORGET, f"Forget {count(len(nodes), 'retired node')}"
    )


def hand_off(context: Context, area: str, agent: str = "") -> Plan:
    """One ticket for the undescribed and stale nodes of a file or folder."""
    settled = (NodeState.AUTHORED, NodeState.RETIRED)
    nodes = [node for node in fresh_graph(context).nodes(area) if node.state not in settled]
    if not nodes:
        raise Refusal(f"No node in {area or 'the graph'} needs a description.")
    listed = first_few([f"{node.id} ({node.state})" for node in nodes], 30)
    texts = {
        "objective": f"Read each of these, then record its purpose with `ctx-tui graph describe`: {listed}.",
        "execution_boundary": "Graph descriptors only.",
        "exit_gate": f"`ctx-tui graph status {area}` shows no UNSEMANTIC or SEMANTICS_STALE node.",
    }
    return tickets.new_once(context, f"Describe {area or 'the code'} in the graph", agent, texts)
