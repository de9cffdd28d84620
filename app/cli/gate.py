"""Commands for gates and prompts."""

import os
from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag, repeated
from ctx_tui.state.actions import gate, prompts
from ctx_tui.state.actions.lookup import find_gate
from ctx_tui.state.gate.caller import agent_shell
from ctx_tui.state.gate.prompts import Verdict
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.snapshot.status_json import gate_json

_ID = arg("id", "a request's id, or an agent's name")
_TIMEOUT = arg("--timeout", "give up after this many seconds", type=float, metavar="S")


@command(
    "gate request",
    "ask to be certified; the attestation comes on standard input",
    arg("--name", "your name; leave it out to be given one"),
    arg("--role", "your role"),
    writes=True,
)
def request(call: Call) -> None:
    text, shell = call.input_text("-", "your attestation"), agent_shell(os.environ)
    host, session = (shell.host, shell.session) if shell else ("", "")
    call.write(
        lambda context: gate.request(context, call.options.name, call.options.role, text, host, session),
        lambda plan: f"{plan.title}. Next: ctx-tui gate wait {plan.result['id']}",
    )


@command(
    "gate wait",
    "wait for the human's answer; exit 0 only when certified or answered",
    arg("id", "of a request or a question"),
    _TIMEOUT,
)
def wait(call: Call) -> int:
    result = gate.wait(call.reader, call.options.id, call.options.timeout)
    call.report(asdict(result), lambda: say(result.message))
    return int(result.state not in (GateState.CERTIFIED, Verdict.ANSWERED))


@command(
    "gate ask",
    "put a question to the human; then use `gate wait`",
    arg("question", "with what is needed to answer it"),
    repeated("--option", "TEXT", "an answer to choose"),
    writes=True,
)
def ask(call: Call) -> None:
    call.write(
        lambda context: prompts.ask(context, call.options.question, tuple(call.options.option)),
        lambda plan: f"Asked. Next: ctx-tui gate wait {plan.result['id']}",
    )


@command("gate list", "list the gates and open prompts")
def list_gates(call: Call) -> None:
    snapshot = call.reader.quick_snapshot(routed_only=True)
    rows: list[tuple[str, ...]] = [
        (g.id, g.agent, g.state, g.host, g.presence(snapshot.at)) for g in snapshot.gates
    ]
    rows += [(p.id, p.agent, p.kind, "", p.title) for p in snapshot.prompts]
    listed = {
        "gates": [gate_json(g, snapshot) for g in snapshot.gates],
        "prompts": list(map(asdict, snapshot.prompts)),
    }
    call.report(listed, lambda: say_table(rows, "No agent has called."))


@command(
    "gate certify",
    "let an agent edit",
    _ID,
    arg("--name", "name the agent"),
    flag("--attestation-suffices", "after a compaction, a new attestation is enough"),
    writes=True,
)
def certify(call: Call) -> None:
    o = call.options
    call.write(
        lambda c: gate.certify(
            c, find_gate(c, o.id), o.name, attestation_suffices=o.attestation_suffices or None
        )
    )


@command(
    "gate revoke", "take a certification away", _ID, arg("--reason", "what the agent is told"), writes=True
)
@command("gate reject", "refuse a request", _ID, arg("--reason", "what the agent is told"), writes=True)
def withdraw(call: Call) -> None:
    call.write(lambda c: gate.withdraw(c, find_gate(c, call.options.id), call.options.reason))


@command(
    "gate answer",
    "answer a question or a permission prompt",
    arg("id", "as in `gate list`"),
    arg("text", "the answer, or why it is denied", nargs="?", default=""),
    flag("--allow", "grant the permission"),
    flag("--always", "grant it, and add the rule that the host offers"),
    flag("--deny", "refuse it"),
    writes=True,
)
def answer(call: Call) -> None:
    o = call.options
    given = {Verdict.DENY: o.deny, Verdict.ALWAYS: o.always, Verdict.ALLOW: o.allow}
    verdict = next((verdict for verdict, is_given in given.items() if is_given), Verdict.NONE)
    call.write(lambda c: prompts.answer(c, prompts.find_prompt(c.reader, o.id), verdict, o.text))


@command(
    "gate hand-back",
    "let the host show its own dialog for a prompt",
    arg("id", "as in `gate list`"),
    writes=True,
)
def hand_back(call: Call) -> None:
    call.write(
        lambda c: prompts.answer(c, prompts.find_prompt(c.reader, call.options.id), Verdict.HANDED_BACK)
    )
