"""Tell an agent's command from the human's."""

from collections.abc import Mapping, Sequence

from ctx_tui.state.access import command_name
from ctx_tui.state.actions.context import Context, human
from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.caller import agent_shell, claim_call
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.repo.plan import Actor
from ctx_tui.state.snapshot.reader import Reader


def command_caller(
    reader: Reader, environment: Mapping[str, str], words: Sequence[str]
) -> tuple[Actor, Gate | None]:
    """The shell's session variable decides. Failing that, the hook that saw this command coming."""
    shell, primary = agent_shell(environment), reader.workspace.primary
    # With no sign of an agent, only a call announced just now counts: the human may retype a declined one.
    is_agents = shell or command_name(list(words)) == "gate request"
    announced = claim_call(primary, words) if is_agents else claim_call(primary, words, seconds=5)
    gates = {gate.key: gate for gate in reader.gates()}
    gate = (shell and gates.get(run_files.run_key(shell.host, shell.session))) or gates.get(announced)
    if gate or shell:
        return Actor(gate.agent if gate else shell.host if shell else "", human=False), gate
    return human(reader.workspace), None


def acting_as(context: Context, name: str) -> Context:
    """The same context under the name that the caller gives for itself."""
    if not name or name == context.actor.name:
        return context
    gate = context.caller or next(
        (gate for gate in reversed(context.reader.gates()) if gate.agent == name), None
    )
    return Context(context.reader, Actor(name, human=False), gate)
