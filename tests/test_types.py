import re

from mypy import api

from support.repo import PROJECT

TYPOS = """
from dataclasses import replace
from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Answers, Prose, Tick
from ctx_tui.app.tui.actions.tickets import not_open
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.hosts.event import HookEvent
from ctx_tui.state.boards.work import Work, waiting_for
from ctx_tui.state.boards.ticket import Note, Ticket
from ctx_tui.state.graph.descriptors import Node
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.policy.store import Policy
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.actions import mail
from ctx_tui.state.actions.context import Context
from ctx_tui.state.explore.health import HealthFinding
from ctx_tui.state.repo.plan import Plan

def write(context: Context, plan: Plan, found: HealthFinding) -> None:
    mail.send(context, "a", "b", "NOTISE")  # wrong
    context.draft().plan("ticket.nwe", "a")  # wrong
    print(plan.kind == "udno")  # wrong
    print(plan.edits[0].verb == "crate")  # wrong
    print(found.severity == "critcal")  # wrong

def work_on(work: Work, ticket: Ticket, note: Note) -> None:
    print(work.status == "reveiw")  # wrong
    print(ticket.status in ("done", "bloked"))  # wrong
    print(ticket.shelf == "complete")  # wrong
    print(note.type != "DECISON")  # wrong
    print(waiting_for(work) == "acept")  # wrong
    Problem("a", 1, "b", "damagd")  # wrong

def know(proposal: Proposal, claim: Standing, node: Node) -> None:
    print(proposal.status == "aproved")  # wrong
    replace(proposal, kind="fcat")  # wrong
    print(claim.status == "curent")  # wrong
    print(claim.claim.latest.action == "withdrawn")  # wrong
    print(node.state == "RETRIED")  # wrong
    Policy("prohbit", "x")  # wrong

def act(choice: Choice[Gate], answers: Answers) -> None:
    print(choice.item.agent, answers[Prose("Reason")].strip())
    print(choice.item.agnet)  # wrong
    print(answers["reason"])  # wrong
    print(answers[Tick("Delete")].strip())  # wrong
    Action[Gate](id="a", label="b", help="c", on=(Gate,), why_not=lambda gate, _: gate.reasn)  # wrong
    Action[Gate](id="a", label="b", help="c", on=(Gate,), why_not=not_open)  # wrong

def use(gate: Gate, event: HookEvent) -> None:
    print(gate.state is GateState.CERTIFIED, replace(gate, reason=""))
    print(gate.state == "certifed")  # wrong
    print(gate.state in ("pending", "certifed"))  # wrong
    print(gate.state is GateState.CERTIFED)  # wrong
    print(event.kind != "tol")  # wrong
    replace(gate, state="certifed")  # wrong
    replace(gate, atestation="")  # wrong
    gate.renewed("pendng", "")  # wrong
"""


def test_a_misspelt_state_or_field_fails_mypy(tmp_path, monkeypatch):
    (tmp_path / "typos.py").write_text(TYPOS)
    monkeypatch.chdir(PROJECT)
    report = api.run([str(tmp_path / "typos.py")])[0]
    planted = {number for number, line in enumerate(TYPOS.split("\n"), 1) if line.endswith("# wrong")}
    assert set(map(int, re.findall(r"typos.py:(\d+): error", report))) == planted, report
