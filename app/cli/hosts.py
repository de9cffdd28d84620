"""Commands for agent hosts."""

import os

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import hosts, plugins
from ctx_tui.state.actions.layer_access import slate_access
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import config
from ctx_tui.state.repo.config import AgentAccess
from ctx_tui.state.repo.locate import SLATE_ACCESS
from ctx_tui.state.repo.plan import Plan

_HOST = arg("host", "the agent's program", choices=(*HOSTS, "all"))


def _chosen_hosts(call: Call) -> list[str]:
    return list(HOSTS) if call.options.host == "all" else [call.options.host]


@command(
    "agent enable",
    "add our hooks, MCP server and instructions to a host",
    _HOST,
    flag("--local", "leave nothing to commit"),
    flag("--plugin", "rely on the host's plugin, and write none of its files"),
    writes=True,
)
def enable(call: Call) -> None:
    local, plugin = call.options.local, call.options.plugin
    call.write(lambda context: hosts.enable(context, _chosen_hosts(call), local=local, plugin=plugin))


@command("agent plugin", "write a host's plugin, and show how to install it", _HOST, writes=True)
def plugin(call: Call) -> None:
    from importlib.metadata import version

    def how_to_install(plan: Plan) -> str:
        commands = plan.result["install"]
        assert isinstance(commands, list)
        then = "Then, in each repository: ctx-tui agent enable HOST --plugin"
        return "\n".join(("Install it with:", *(f"  {line}" for line in commands), then))

    names = _chosen_hosts(call)
    call.write(
        lambda context: plugins.write_marketplace(context, names, version("context-tui")), how_to_install
    )


@command("agent disable", "restore a host's files", _HOST, writes=True)
def disable(call: Call) -> None:
    call.write(lambda context: hosts.disable(context, _chosen_hosts(call)))


@command(
    "agent access",
    "set the ceiling on agents' writes, or show it",
    arg("access", "read or full", choices=tuple(map(str, AgentAccess)), nargs="?"),
    writes=True,
)
def access(call: Call) -> None:
    if call.options.access:
        call.write(lambda context: hosts.set_access(context, AgentAccess(call.options.access)))
    else:
        ceilings, in_words = _ceilings(call)
        call.report(ceilings, lambda: say(in_words))


def _ceilings(call: Call) -> tuple[dict[str, AgentAccess], str]:
    """`access` is the stricter of ours and Slate's."""
    ours, slates = config.load(call.reader.primary).access, slate_access(call.reader)
    if ours is AgentAccess.READ or slates is AgentAccess.FULL:
        return {"access": ours, "outside_layer": ours}, ours
    in_words = f"{slates} for the docs layer, by {SLATE_ACCESS}; {ours} for the rest"
    return {"access": slates, "outside_layer": ours}, in_words


@command("agent status", "show which hosts are enabled, and the agents' access")
def agent_status(call: Call) -> None:
    settings = config.load(call.reader.primary)
    ceilings, in_words = _ceilings(call)
    rows = [
        ("hosts", ", ".join(settings.hosts) or "none"),
        ("gate", settings.gate_mode),
        ("access", in_words),
    ]
    clients = {name: name in settings.hosts for name in HOSTS}
    call.report({**ceilings, "mode": settings.gate_mode, "clients": clients}, lambda: say_table(rows))


@command("hook", "answer one hook call; a host runs this", arg("host", "the caller", choices=tuple(HOSTS)))
def hook(call: Call) -> int:
    from ctx_tui.app.hook import run_hook

    os.chdir(call.reader.workspace.start)
    return run_hook(HOSTS[call.options.host])


@command("mcp", "serve MCP on standard input and output")
def mcp(call: Call) -> None:
    from ctx_tui.app.mcp.server import build_server

    build_server(call.reader.workspace).run()
