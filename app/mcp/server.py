"""The MCP tools: thin calls into `state`. None of them certifies, approves or changes a policy."""

import asyncio
from typing import Literal

from mcp.server.mcpserver import MCPServer

from ctx_tui.app.mcp import explore, review
from ctx_tui.app.mcp.session import MAX_WAIT_SECONDS, READS, Json, Session
from ctx_tui.app.mcp.wire import RedactingServer
from ctx_tui.state import MCP_SERVER
from ctx_tui.state.actions import artifacts, gate, mail, prompts, proposals
from ctx_tui.state.actions import docs as doc_actions
from ctx_tui.state.actions import tickets as ticket_actions
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_work
from ctx_tui.state.boards.work import all_work
from ctx_tui.state.briefing import onboarding
from ctx_tui.state.details.docs import doc_detail
from ctx_tui.state.details.kinds import describe_fully
from ctx_tui.state.details.plain import plain_lines
from ctx_tui.state.docs.trust import verification
from ctx_tui.state.knowledge.period import Period
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.workspace import Workspace

_INSTRUCTIONS = (
    "Call onboard first. You cannot edit until the human certifies you: request_certification, then wait."
)


def build_server(workspace: Workspace) -> MCPServer:
    server, session = (
        RedactingServer(MCP_SERVER, instructions=_INSTRUCTIONS, log_level="WARNING"),
        Session(workspace),
    )
    for add_tools in (_gate_tools, _board_tools, _knowledge_tools, explore.add_tools, review.add_tools):
        add_tools(server, session)
    return server


def _gate_tools(server: MCPServer, session: Session) -> None:
    @server.tool(annotations=READS)
    def onboard(role: str = "", name: str = "") -> str:
        """Get your rules, ticket, mail and the attestation to send.

        Call it first, and after every compaction.
        """
        with session.call("onboard", role=role, name=name) as context:
            caller = context.caller
            known = caller.agent if caller and caller.named else ""
            return onboarding(
                context.reader, role or (caller and caller.role) or "engineer", name or known, caller
            )

    @server.tool()
    def request_certification(attestation: str, role: str = "", name: str = "") -> Json:
        """Send the attestation that onboard describes. Then call wait with the id."""
        given = {"attestation": attestation, "role": role, "name": name}
        result = session.write(
            "request_certification", lambda c: gate.request(c, name, role, attestation), **given
        )
        with session.call("onboard") as context:
            session.gate_key = next((g.key for g in context.reader.gates() if g.id == result["id"]), "")
        return result

    @server.tool(annotations=READS)
    async def wait(id: str, seconds: float = MAX_WAIT_SECONDS) -> Json:
        """Wait for the human's answer to a request or a question.

        While the state is pending, call it again.
        """
        return await session.wait(id, seconds)

    @server.tool()
    async def ask(question: str, options: list[str] | None = None, seconds: float = MAX_WAIT_SECONDS) -> Json:
        """Ask the human, and wait for the answer. If the state is pending, call wait with the id."""
        choices = tuple(options or ())
        asked = await asyncio.to_thread(
            session.write, "ask", lambda c: prompts.ask(c, question, choices), question=question
        )
        return await session.wait(asked["id"], seconds)


def _board_tools(server: MCPServer, session: Session) -> None:
    @server.tool(annotations=READS)
    def tickets(ticket: str = "") -> str:
        """List the open tickets, or show one with its notes. A ticket is named by its work item or path."""
        with session.call("tickets", ticket=ticket) as context:
            privacy = Privacy(context.tree())
            if not ticket:
                listed = (
                    f"{w.name} ({w.status}; {', '.join(w.agents) or 'unassigned'})"
                    for w in all_work(context.boards)
                    if not privacy.hides(context.boards.path(w.path))
                )
                return "\n".join(listed) or context.boards.moved or "There are no open tickets."
            work = find_work(context, ticket)
            if privacy.hides(context.boards.path(work.path)):
                raise Refusal("That ticket is ignored, so it is withheld.")
            return "\n".join(
                plain_lines(describe_fully(context.reader, context.reader.quick_snapshot(), work).blocks)
            )

    @server.tool()
    def new_ticket(title: str, objective: str = "", exit_gate: str = "") -> Json:
        """Create a task and its board row, assigned to you."""
        texts = {"objective": objective, "exit_gate": exit_gate}
        return session.write(
            "new_ticket", lambda c: ticket_actions.new(c, title, texts=texts), title=title, **texts
        )

    @server.tool()
    def note(ticket: str, type: str, claim: str, evidence: list[str] | None = None, next: str = "") -> Json:
        """Add a note. Types: FACT (needs evidence, as path:START-END), HYPOTHESIS, UNKNOWN, MEASURE, PLAN,
        RISK, TRADEOFF, DECISION, and DECISION_REQUEST or BLOCKER to reach the human."""

        def plan(c: Context) -> Plan:
            return ticket_actions.note(c, find_work(c, ticket), type, claim, evidence or (), next_step=next)

        return session.write("note", plan, ticket=ticket, type=type, claim=claim, next=next)

    @server.tool()
    def set_status(ticket: str, status: str, reason: str) -> Json:
        """Set a ticket to ready, in_progress, blocked or review. Only the human closes it."""

        def plan(c: Context) -> Plan:
            return ticket_actions.set_status(c, find_work(c, ticket), status, reason)

        return session.write("set_status", plan, ticket=ticket, status=status, reason=reason)

    @server.tool()
    def link_artifact(ticket: str, path: str, disposition: str = "") -> Json:
        """Tie a scratch file or folder to a ticket. Disposition: delete, retain or promote."""

        def plan(c: Context) -> Plan:
            return artifacts.link(c, find_work(c, ticket), path, disposition)

        return session.write("link_artifact", plan, ticket=ticket, path=path, disposition=disposition)

    @server.tool()
    def send_mail(to: str, text: str, ack: bool = False) -> Json:
        """Message another agent, or `owner` for the human."""
        return session.write("send_mail", lambda c: mail.send(c, to, text, ack=ack), to=to, text=text)

    @server.tool()
    def read_mail(name: str = "") -> Json:
        """Take your messages off the board. Copy what matters into your ticket."""
        return session.write("read_mail", lambda c: mail.read(c, c.actor.name)[0], name=name)


def _knowledge_tools(server: MCPServer, session: Session) -> None:
    @server.tool(annotations=READS)
    def docs(view: Literal["", "status", "read", "diff", "watches"] = "", doc: str = "") -> Json:
        """How far each doc can be trusted (status, the default), the layer's text in read order (read), what
        broke (diff), or watches to add (watches). Rely only on docs that are fresh."""
        with session.call("docs", view=view, doc=doc) as context:
            judge, settings = doc_actions.fresh_judge(context), config.load(context.reader.primary)
            paths = judge.select(settings, [doc]) if doc else judge.paths(settings)
            paths = [path for path in paths if not Privacy(judge.tree).hides(path)]
            if view == "watches":
                return {"docs": doc_actions.add_watches(context, paths)[1]}
            listed = []
            for judged in judge.judge(paths, []):
                entry = verification(judge, judged) | {"reason": judged.reason}
                if view == "read" and (judged.layer or doc):
                    entry["contents"] = decode(judge.tree.read(judged.path) or b"")
                if view == "diff" and judged.needs_attention:
                    entry["diff"] = "\n".join(plain_lines(doc_detail(judge.tree, judged).blocks))
                listed.append(entry)
            return {"docs": listed}

    @server.tool()
    def sync_docs(add_watches: bool = False) -> Json:
        """Rewrite the docs' generated facts, or add the proposed watches. This vouches for no claim."""
        return session.write(
            "sync_docs", lambda c: doc_actions.add_watches(c, ())[0] if add_watches else doc_actions.sync(c)
        )

    @server.tool()
    def mark_doc(doc: str, line: int | None = None) -> Json:
        """Vouch for a doc, or for the claim at one line, once you have read it against the code. It is
        labelled as an agent's vouch."""

        def plan(c: Context) -> Plan:
            return doc_actions.mark(
                c, doc_actions.fresh_judge(c).select(config.load(c.reader.primary), [doc]), line
            )

        return session.write("mark_doc", plan, doc=doc)

    @server.tool()
    def update_focus(current_focus: str, landmines: str | None = None) -> Json:
        """Replace what the next agent reads first: the work in flight, and optionally its traps."""
        given = {"current_focus": current_focus, "landmines": landmines}
        return session.write(
            "update_focus", lambda c: doc_actions.update_focus(c, current_focus, landmines), **given
        )

    @server.tool()
    def append_decision(
        decision: str, rationale: str, trade_off: str = "", revisit_trigger: str = ""
    ) -> Json:
        """Add an entry to the decision log."""
        given = {
            "decision": decision,
            "rationale": rationale,
            "trade_off": trade_off,
            "revisit_trigger": revisit_trigger,
        }
        return session.write(
            "append_decision", lambda c: doc_actions.append_decision(c, *given.values()), **given
        )

    @server.tool()
    def propose(
        title: str,
        text: str,
        evidence: list[str],
        kind: str = "",
        replaces: str = "",
        valid_from: str = "",
        valid_until: str = "",
    ) -> Json:
        """Offer a lasting statement about the project for the human's review. Evidence: paths, path:START-
        END, symbols, folders, commits or dependencies. Kind: fact, overview, goal, decision, convention,
        constraint, interface or risk. Replaces: the id of a proposal or claim that this one corrects. The
        two dates limit when it holds."""
        given = {"title": title, "text": text, "kind": kind, "replaces": replaces}
        given |= {"valid_from": valid_from, "valid_until": valid_until}
        return session.write(
            "propose",
            lambda c: proposals.new(
                c, title, text, evidence, kind=kind, replaces=replaces, period=Period(valid_from, valid_until)
            ),
            **given,
        )
