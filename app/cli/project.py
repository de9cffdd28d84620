"""Commands about the repository as a whole."""

from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import command, flag
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import setup
from ctx_tui.state.actions.undo import plan_undo
from ctx_tui.state.doctor import Check, examine
from ctx_tui.state.repo import locate, user
from ctx_tui.state.repo.errors import CannotUndo, Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.times import age
from ctx_tui.state.snapshot.checks import full_snapshot
from ctx_tui.state.snapshot.inbox import inbox
from ctx_tui.state.snapshot.status_json import snapshot_json


@command("demo", "try the app on a throwaway repository with scripted agents")
def demo(call: Call) -> int:
    from ctx_tui.app.demo.run import run_demo

    return run_demo(call.options.theme)


@command(
    "init",
    "set up boards, roles, docs layer and config",
    flag("--all-roles", "write out every role that we ship"),
    writes=True,
)
def init(call: Call) -> None:
    def done(plan: Plan) -> str:
        next_steps = "Next: `ctx-tui agent enable claude` (or another host), commit, and `ctx-tui`."
        git_folder = locate.common_dir(str(plan.root))
        files = [plan.label(edit.path) for edit in plan.edits if not edit.path.is_relative_to(git_folder)]
        if not files:
            return "Registered the merge driver in this clone." if plan.edits else "Already set up."
        places = ", ".join(sorted({name.partition("/")[0] for name in files}))
        return f"Wrote {count(len(files), 'file')}, in {places}.\n{next_steps}"

    call.write(lambda context: setup.init(context, all_roles=call.options.all_roles), done, remarks=False)


@command("upgrade", "update the files that we ship, keeping your edits", writes=True)
def upgrade(call: Call) -> None:
    call.write(setup.upgrade)


@command(
    "undo",
    "take back your last action",
    flag("--skip", "keep it, and move on to the one before"),
    writes=True,
)
def undo(call: Call) -> None:
    try:
        call.write(lambda context: plan_undo(context, skip=call.options.skip))
    except CannotUndo as error:
        raise Refusal(f"{error} `ctx-tui undo --skip` goes past it.") from None


@command("status", "what waits on you; with --json, the whole snapshot")
def status(call: Call) -> None:
    snapshot = full_snapshot(call.reader)

    def tell() -> None:
        items, boards = inbox(snapshot), snapshot.boards
        say(f"{snapshot.name} · {snapshot.branch or 'not a Git repository'}: {len(items)} waiting on you")
        say_table(("", i.kind, age(i.since, snapshot.at), shorten(i.title, 100), i.worktree) for i in items)
        doubted = sum(doc.needs_attention for doc in snapshot.docs)
        counts = (count(len(boards.attention), "active row"), count(len(boards.messages), "message"))
        say(
            f"{', '.join(counts)}, {count(len(snapshot.gates), 'gate')}, {doubted} of "
            f"{count(len(snapshot.docs), 'doc')} in doubt"
        )
        if snapshot.problems:
            say(f"{count(len(snapshot.problems), 'problem')}: see `ctx-tui board check`")
        if not boards.folder:
            say("There are no boards here. `ctx-tui init` sets them up.")

    call.report(snapshot_json(snapshot), tell)


def _key_checks() -> list[Check]:
    keys.load()
    if not keys.remapped and not keys.faults:
        return []
    from ctx_tui.app.tui.key_check import key_faults

    faults = [
        Check("keys", False, fault.rstrip("."), f"Edit {user.settings_path()}.") for fault in key_faults()
    ]
    return faults or [Check("keys", True, f"{len(keys.remapped)} remapped")]


@command("doctor", "check each link between the agents and the app")
def doctor(call: Call) -> int:
    checks, marks = [*examine(call.reader), *_key_checks()], {True: "ok", None: "note", False: "FAIL"}
    rows = [
        (
            marks[check.ok],
            check.name,
            f"{check.detail}. {check.fix}".replace("?. ", "? ") if check.fix else check.detail,
        )
        for check in checks
    ]
    call.report({"checks": list(map(asdict, checks))}, lambda: say_table(rows))
    return int(any(check.ok is False for check in checks))
