"""Commands for onboarding, gates and agent hosts."""

import os
from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag, repeated
from ctx_tui.state.actions import gate, hosts
from ctx_tui.state.actions.lookup import find_gate
from ctx_tui.state.boards.roles import read_registry, tokens_in
from ctx_tui.state.briefing import onboarding
from ctx_tui.state.gate.caller import agent_shell
from ctx_tui.state.gate.hosts import HOSTS
from ctx_tui.state.repo import config
from ctx_tui.state.report import gate_json

_ID = arg("id", "a request's id, or an agent's name")
_HOST = arg("host", "the agent's program", choices=(*HOSTS, "all"))
_TIMEOUT = arg("--timeout", "give up after this many seconds", type=float, metavar="S")


@command(
    "onboard",
    "print what an agent needs to start or resume",
    arg("--role", "default: engineer"),
    arg("--name", "your name, to get your ticket and mail"),
)
def onboard(call: Call) -> None:
    caller = call.context().caller
    name = call.options.name or (caller.agent if caller and caller.named else "")
    text = onboarding(call.reader, call.options.role or (caller and caller.role) or "engineer", name, caller)
    call.report({"text": text, "tokens": tokens_in(text)}, lambda: say(text))


@command("roles", "list the roles, with each one's chain and reading cost")
def roles(call: Call) -> int:
    root = call.reader.workspace.root
    registry = read_registry(call.reader.tree(root), call.reader.own_boards(root, routed_only=True))
    chains = {name: registry.chain(name) for name in registry.roles}
    listed = [
        {"role": n, "chain": [r.name for r in c], "tokens": sum(r.cost for r in c)} for n, c in chains.items()
    ]

    def tell() -> None:
        say_table(
            (n, f"{sum(r.cost for r in c):>7,} tokens", " > ".join(r.name for r in c))
            for n, c in chains.items()
        )
        for problem in registry.problems:
            say(f"{problem.path}:{problem.line}: {problem.message}")

    call.report({"roles": listed, "problems": list(map(asdict, registry.problems))}, tell)
    return int(any(not problem.warning for problem in registry.problems))


@command(
    "gate request",
    "ask to be certified; the attestation comes on standard input",
    arg("--name", "your name; leave it out to be given one"),
    arg("--role", "your role"),
    writes=True,
)
def request(call: Call) -> None:
    text, (_, host, session) = (
        call.input_text("-", "your attestation"),
        agent_shell(os.environ) or ("", "", ""),
    )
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
    state, agent, text = gate.wait(call.reader, call.options.id, call.options.timeout)
    call.report({"id": call.options.id, "state": state, "agent": agent, "message": text}, lambda: say(text))
    return int(state not in ("certified", "answered"))


@command(
    "gate ask",
    "put a question to the human; then use `gate wait`",
    arg("question", "with what is needed to answer it"),
    repeated("--option", "TEXT", "an answer to choose"),
    writes=True,
)
def ask(call: Call) -> None:
    call.write(
        lambda context: gate.ask(context, call.options.question, tuple(call.options.option)),
        lambda plan: f"Asked. Next: ctx-tui gate wait {plan.result['id']}",
    )


@command("gate list", "list the gates and open prompts")
def list_gates(call: Call) -> None:
    snapshot = call.reader.quick_snapshot(routed_only=True)
    rows = [(g.id, g.agent, g.state, g.host, g.presence(snapshot.at)) for g in snapshot.gates]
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
    flag("--deny", "refuse it"),
    writes=True,
)
def answer(call: Call) -> None:
    o = call.options
    verdict = "deny" if o.deny else "allow" * o.allow
    call.write(lambda c: gate.answer(c, gate.find_prompt(c.reader, o.id), verdict, o.text))


def _chosen_hosts(call: Call) -> list[str]:
    return list(HOSTS) if call.options.host == "all" else [call.options.host]


@command("agent enable", "add our hooks, MCP server and instructions to a host", _HOST, writes=True)
def enable(call: Call) -> None:
    call.write(lambda context: hosts.enable(context, _chosen_hosts(call)))


@command("agent disable", "restore a host's files", _HOST, writes=True)
def disable(call: Call) -> None:
    call.write(lambda context: hosts.disable(context, _chosen_hosts(call)))


@command(
    "agent access",
    "set the ceiling on agents' writes, or show it",
    arg("access", "read or full", choices=("read", "full"), nargs="?"),
    writes=True,
)
def access(call: Call) -> None:
    if call.options.access:
        call.write(lambda context: hosts.set_access(context, call.options.access))
    else:
        current = config.load(call.reader.primary).access
        call.report({"access": current}, lambda: say(current))


@command("agent status", "show which hosts are enabled, and the agents' access")
def agent_status(call: Call) -> None:
    settings = config.load(call.reader.primary)
    rows = [
        ("hosts", ", ".join(settings.hosts) or "none"),
        ("gate", settings.gate_mode),
        ("access", settings.access),
    ]
    clients = {name: name in settings.hosts for name in HOSTS}
    call.report(
        {"access": settings.access, "mode": settings.gate_mode, "clients": clients}, lambda: say_table(rows)
    )


@command("hook", "answer one hook call; a host runs this", arg("host", "the caller", choices=tuple(HOSTS)))
def hook(call: Call) -> int:
    from ctx_tui.app.hosts.hook import run_hook

    os.chdir(call.reader.workspace.start)
    return run_hook(call.options.host)


@command("mcp", "serve MCP on standard input and output")
def mcp(call: Call) -> None:
    from ctx_tui.app.mcp.server import build_server

    build_server(call.reader.workspace).run()
