"""The MCP tools that answer questions about the project. They need no certification."""

from collections.abc import Callable
from typing import Literal

from mcp.server.mcpserver import MCPServer

from ctx_tui.app.mcp.session import READS, Json, Session
from ctx_tui.state.actions import section_indexes
from ctx_tui.state.explore.cited_by import evidence_of
from ctx_tui.state.explore.explain import explain as explain_target
from ctx_tui.state.explore.find import search_answer
from ctx_tui.state.explore.health import findings, health_report
from ctx_tui.state.explore.library import Library
from ctx_tui.state.explore.overview import overview
from ctx_tui.state.explore.project_map import project_map
from ctx_tui.state.explore.timeline import ledger_report, timeline
from ctx_tui.state.graph.graph import Graph
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.packs import saved
from ctx_tui.state.packs.build import build_pack
from ctx_tui.state.snapshot.checks import believed

_MOST = 200


def add_tools(server: MCPServer, session: Session) -> None:
    @server.tool(annotations=READS, structured_output=False)
    def pack(task: str = "", budget: int = 0, saved_id: str = "") -> str:
        """Get the code, tests, rules, approved claims and notes that a task needs, within a budget in tokens
        (0 is the project's default). Call it before you search by hand. With saved_id,
        get a pack that was sent to you."""
        with session.call("pack", task=task, saved_id=saved_id) as context:
            if saved_id:
                return saved.shareable(context.reader, saved_id).markdown()
            return build_pack(Library.current(context.reader), task, budget or None).markdown()

    @server.tool(annotations=READS)
    def search(query: str, limit: int = 20) -> Json:
        """Search code, symbols, docs, commits, tickets and claims. Each result says how far to trust it."""
        with session.call("search", query=query) as context:
            return search_answer(Library.current(context.reader), query, max(min(limit, _MOST), 1)).data

    @server.tool(annotations=READS)
    def explain(target: str) -> Json:
        """What a path, symbol, component or dependency is, who uses it, and what was decided about it."""
        with session.call("explain", target=target) as context:
            return explain_target(Library.current(context.reader), target).data

    @server.tool(annotations=READS)
    def project(
        view: Literal[
            "", "overview", "map", "timeline", "claims", "evidence", "graph", "packs", "ledger", "health"
        ] = "",
        about: str = "",
        limit: int = 50,
        valid_at: str = "",
    ) -> Json:
        """The project's overview (the default); its map or graph nodes (about: a folder); its timeline
        (about: words); approved claims (about: a date, for what was believed then; valid_at: a date that
        their period covers); evidence (about: a claim, a proposal or a citation); saved packs; the ledger; or
        health."""
        with session.call("project", view=view, about=about, valid_at=valid_at) as context:
            library, most = Library.current(context.reader), max(min(limit, _MOST), 1)
            views: dict[str, Callable[[], Json]] = {
                "overview": lambda: overview(library).data,
                "map": lambda: project_map(library, about.strip("/")).data,
                "timeline": lambda: timeline(library, most, words=about).data,
                "claims": lambda: _claims(library, about, valid_at),
                "evidence": lambda: evidence_of(context, about).data,
                "graph": lambda: {"nodes": _nodes(library, about.strip("/"))[:most]},
                "packs": lambda: {
                    "packs": [each.to_json() for each in saved.history(context.reader, [])[:most]]
                },
                "ledger": lambda: ledger_report(library, most).data,
                "health": lambda: health_report(findings(library, context.reader.docs([]))).data,
            }
            return views[view or "overview"]()

    @server.tool(annotations=READS)
    def slice(doc: str, section: str = "") -> Json:
        """Read one section of a large document by its index, or with no section list them. A stale index is
        refused."""
        with session.call("slice", doc=doc, section=section) as context:
            return section_indexes.slice_of(context, doc, section, shared=True)


def _nodes(library: Library, area: str) -> list[Json]:
    nodes = Graph(library.tree, library.boards.install).nodes(area)
    return [node.to_json() for node in nodes if not library.index.privacy.reason(node.path)]


def _claims(library: Library, date: str, valid_at: str) -> Json:
    if date or valid_at:
        then = believed(library.reader, date, valid_at)
        return {
            "claims": [
                {"id": r.claim, "trust": "historical", "title": r.title, "text": r.text, **r.period.to_json()}
                for r in then
            ]
        }
    unsettled = [claim.id for claim in library.claims if claim.trust is Trust.UNSETTLED]
    return {
        "claims": [library.claim_json(c) for c in library.claims if c.status is ClaimStatus.CURRENT],
        "unsettled": unsettled,
    }
