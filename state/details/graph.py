"""The detail of a node of the source graph."""

from collections.abc import Iterator

from ctx_tui.state.code.history import SEARCHED_COMMITS
from ctx_tui.state.code.languages import SymbolKind
from ctx_tui.state.code.pins import check, make_pin
from ctx_tui.state.code.resolve import Target, source_at
from ctx_tui.state.details.blocks import Block, Detail, Heading, Text, fields
from ctx_tui.state.details.cited import drift, excerpt
from ctx_tui.state.details.labels import Tone, dotted
from ctx_tui.state.graph.descriptors import STAMP, Node, NodeState
from ctx_tui.state.graph.document import as_text, edge_text
from ctx_tui.state.graph.extract import spans
from ctx_tui.state.repo.commits import commits_of
from ctx_tui.state.repo.tree import Checkout, CommitTree, Tree

NODE_TONES: dict[str, Tone] = {
    NodeState.AUTHORED: "good",
    NodeState.SEMANTICS_STALE: "warn",
    NodeState.RETIRED: "bad",
}


def node_detail(tree: Checkout, node: Node) -> Detail:
    blocks: list[Block] = [Text(dotted(node.state, node.reason), NODE_TONES.get(node.state, "muted"))]
    written, found = (
        "\n".join(edge_text(edge) for edge in node.edges if edge["origin"] == origin)
        for origin in ("authored", "derived")
    )
    if node.authored or written:
        blocks += [
            Heading("Described (documented)"),
            fields(*((k, as_text(v)) for k, v in node.authored.items()), ("edges", written)),
        ]
    derived = fields(
        (as_text(node.fields.get("kind", "node")), f"{node.path}:{node.line}"),
        ("methods", as_text(node.fields.get("public_methods", ""))),
        ("edges", found),
    )
    blocks += [Heading("Derived (observed)"), derived]
    changes = (
        list(_since_described(tree, node))
        if node.state in (NodeState.SEMANTICS_STALE, NodeState.RETIRED)
        else []
    )
    code = changes or (
        [] if node.state is NodeState.RETIRED else list(excerpt(tree, _target(tree, node, node.line), 200))
    )
    return Detail(
        node.id,
        (*blocks, *([Heading("Since it was described" if changes else "Code")] if code else []), *code),
    )


def _target(tree: Tree, node: Node, line: int) -> Target:
    source = source_at(tree, node.path) if node.fields.get("kind") != "module" else None
    named = (
        s
        for s in (source.symbols if source else ())
        if s.kind == SymbolKind.CLASS and s.names[-1] == node.label
    )
    found = next((symbol for symbol in named if symbol.start <= line <= symbol.end), None)
    return Target(node.path, found.start, found.end, found.names) if found else Target(node.path)


def _since_described(tree: Checkout, node: Node) -> Iterator[Block]:
    """Cite the class in the last commit whose text has the stamp, and it drifts like any citation."""
    for commit in commits_of(tree.git, node.path, SEARCHED_COMMITS) if node.fields.get(STAMP) else ():
        then = CommitTree(tree.git, commit.id)
        found = spans(node.path, then.read(node.path) or b"").get(node.label)
        if found and found[1] == node.fields[STAMP]:
            if pin := make_pin(then, f"{node.path}::{node.label}", _target(then, node, found[0])):
                verdict = check(tree, pin)
                yield from [Text("Only its comments or layout differ.", "info")] if verdict.holds else ()
                yield from drift(tree, verdict)
            return
