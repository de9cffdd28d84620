"""Commands for running agents."""

import os
import shlex
from pathlib import Path

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import agents
from ctx_tui.state.actions.lookup import find_gate, find_work
from ctx_tui.state.hosts.registry import HOSTS, NAME_VARIABLE
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader

_NAME = arg("name", "the agent")


@command(
    "agent start",
    "start an agent on a ticket, in a worktree and a tmux window of its own",
    arg("ticket", "its name, id or path"),
    arg("--host", "the agent's program", choices=tuple(HOSTS), required=True),
    arg("--name", "default: the ticket's agent, or a new name"),
    flag("--here", "run it in this terminal"),
    writes=True,
)
def start(call: Call) -> None:
    o = call.options
    plan = call.write(
        lambda c: agents.start(c, find_work(c, o.ticket), o.host, o.name, here=o.here), remarks=False
    )
    if o.here and not o.check:
        _become_host(call, Path(str(plan.result["worktree"])), str(plan.result["agent"]))


def _become_host(call: Call, root: Path, name: str) -> None:
    from ctx_tui.state.packs.first_prompt import first_prompt

    work = find_work(call.context(), call.options.ticket)
    call.reader = Reader(Workspace.open(root))
    prompt = first_prompt(call.reader, work, name, lambda: call.library)
    os.chdir(root)
    _become(HOSTS[call.options.host].start_command(prompt), {NAME_VARIABLE: name, "PWD": str(root)})


def _become(words: list[str], variables: dict[str, str]) -> None:
    try:
        os.execvpe(words[0], words, os.environ | variables)
    except OSError as error:
        raise Refusal(f"`{words[0]}` cannot be run: {error.strerror}. Check its installation.") from None


@command("agent jump", "go to an agent's tmux pane", _NAME)
def jump(call: Call) -> None:
    attach = agents.jump(call.reader, call.options.name)
    if attach and not call.options.json and os.isatty(0):
        _become(attach, {"TMUX": ""})
    call.report({"attach": attach}, lambda: say(f"Attach with: {shlex.join(attach)}") if attach else None)


@command("agent dismiss", "take an agent's finished turn out of the inbox", _NAME, writes=True)
def dismiss(call: Call) -> None:
    call.write(lambda context: agents.dismiss(context, find_gate(context, call.options.name)))
