"""`pack build`, and what the other commands for packs share with it. It loads nothing that writes."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.packs.model import ESTIMATE, Pack

TASK = arg("task", "what the agent is to do", nargs="+", metavar="TASK")
BUDGET = arg(
    "--budget", f"in tokens ({ESTIMATE}); `packs.budget` by default", type=int, default=None, metavar="N"
)


def built_pack(call: Call) -> Pack:
    library = call.library
    from ctx_tui.state.packs.build import build_pack

    return build_pack(library, " ".join(call.options.task), call.options.budget)


def print_pack(call: Call, pack: Pack) -> None:
    """As it is: the budget was counted on these very characters."""
    print(pack.json() if call.options.json else pack.markdown())


@command("pack build", "gather the code, tests, rules and claims that a task needs", TASK, BUDGET)
def build(call: Call) -> None:
    print_pack(call, built_pack(call))
