"""Actions on the repository as a whole."""

from dataclasses import replace

from ctx_tui.app.tui.actions.base import Action, Choice, never, outside_git
from ctx_tui.app.tui.actions.form import Answers, Form, Line, Tick, asking, confirming
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import boards, bookkeeping, hosts, setup
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.undo import plan_undo
from ctx_tui.state.hosts.detect import installed_hosts
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.portable import backup, export
from ctx_tui.state.repo.errors import CannotUndo, Refusal, Unfilled
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.problem_groups import ProblemGroup
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.snapshot.model import Snapshot


def _undo(context: Context) -> Plan:
    try:
        return plan_undo(context)
    except CannotUndo as error:
        offer = f"{error} Enter leaves it as it is, so that {keys.name('undo')} reaches the action before it."
        return replace(plan_undo(context, skip=True), remarks=(offer,))


def _repair(choice: Choice[object]) -> Form:
    worktree = getattr(choice.item_if_any, "worktree", "")
    return confirming(lambda context: boards.repair_boards(context, worktree))


def _enable(choice: Choice[object]) -> Form:
    found = [name for name in installed_hosts() if name not in choice.snapshot.config.hosts]
    wanted, local = Line("Hosts", " ".join(found), list(HOSTS)), Tick("Only for me: leave nothing to commit")

    def plan(context: Context, answers: Answers) -> Plan:
        names = list(dict.fromkeys(answers[wanted].lower().replace(",", " ").split()))
        if not names:
            raise Unfilled(f"Name a host: {', '.join(HOSTS)}.")
        if unknown := [name for name in names if name not in HOSTS]:
            raise Refusal(f"There is no host {unknown[0]}. Choose from {', '.join(HOSTS)}.")
        return hosts.enable(context, names, local=answers[local])

    return Form(plan, [wanted, local])


def _needs_hosts(subject: object, snapshot: Snapshot) -> bool:
    """With boards in use, it leaves the footer to the item under the cursor."""
    return not snapshot.config.hosts and (subject is None or not snapshot.boards.folder)


def _is_repairable(subject: object, snapshot: Snapshot) -> bool:
    return isinstance(subject, (Problem, ProblemGroup)) and bool(
        snapshot.verdicts and snapshot.verdicts.repairable
    )


ACTIONS = (
    Action[object](
        id="board.repair",
        label="repair",
        help="Fix the problems that have one right answer",
        form=_repair,
        offered=_is_repairable,
    ),
    Action[object](
        id="board.commit",
        label="commit boards",
        help="Commit the boards and records, and nothing else",
        form=lambda _: asking(Line("Message", bookkeeping.MESSAGE), bookkeeping.commit),
        why_not=outside_git,
        offered=never,
    ),
    Action[object](
        id="init",
        label="set up",
        help="Set up boards, roles, docs layer and config",
        form=lambda _: confirming(setup.init),
        why_not=outside_git,
        offered=lambda _, snapshot: not snapshot.boards.folder,
    ),
    Action[object](
        id="agent.enable",
        label="enable agents",
        help="Add our hooks to the agent hosts on this machine",
        form=_enable,
        why_not=outside_git,
        offered=_needs_hosts,
    ),
    Action[object](
        id="undo",
        label="undo",
        help="Take back your last action",
        form=lambda _: confirming(_undo),
        offered=never,
    ),
    Action[object](
        id="export",
        label="export",
        help="Export the knowledge",
        form=lambda _: asking(Line("File (optional)"), export.export),
        why_not=outside_git,
        offered=never,
    ),
    Action[object](
        id="backup.create",
        label="backup",
        help="Back up .ctx",
        form=lambda _: asking(Line("File (optional)"), backup.back_up),
        why_not=outside_git,
        offered=never,
    ),
    Action[object](
        id="board.migrate",
        label="migrate",
        help="Move old boards into regions",
        form=lambda _: confirming(boards.migrate_boards),
        offered=never,
    ),
    Action[object](
        id="upgrade",
        label="upgrade",
        help="Update the files that ctx-tui ships",
        form=lambda _: confirming(setup.upgrade),
        offered=never,
    ),
)
