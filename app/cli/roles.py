"""Commands for onboarding and roles."""

from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.boards.roles import read_registry, tokens_in
from ctx_tui.state.briefing import onboarding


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
