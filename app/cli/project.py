"""Commands about the repository as a whole."""

from dataclasses import asdict

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag, positive
from ctx_tui.state.actions import upkeep
from ctx_tui.state.doctor import examine
from ctx_tui.state.inbox import inbox
from ctx_tui.state.repo import change, ledger
from ctx_tui.state.repo.errors import CannotUndo, Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.times import age
from ctx_tui.state.report import snapshot_json
from ctx_tui.state.verdicts import full_snapshot


@command("demo", "try the app on a throwaway repository with scripted agents")
def demo(call: Call) -> int:
    from ctx_tui.app.demo.run import run_demo

    return run_demo(call.options.theme)


@command("init", "set up boards, roles, docs layer and config", writes=True)
def init(call: Call) -> None:
    def done(plan: Plan) -> str:
        next_steps = (
            "Commit them, then run `ctx-tui agent enable claude` (or codex, gemini, cursor) and `ctx-tui`."
        )
        places = ", ".join(sorted({plan.label(edit.path).partition("/")[0] for edit in plan.edits}))
        wrote = f"Wrote {count(len(plan.edits), 'file')}, in {places}."
        return f"{wrote}\n{next_steps}" if plan.edits else "Already set up."

    call.write(upkeep.init, done, remarks=False)


@command("upgrade", "update the files that we ship, keeping your edits", writes=True)
def upgrade(call: Call) -> None:
    call.write(upkeep.upgrade)


@command(
    "undo",
    "take back your last action",
    flag("--skip", "keep it, and move on to the one before"),
    writes=True,
)
def undo(call: Call) -> None:
    try:
        call.write(lambda context: change.plan_undo(context.workspace, context.actor, skip=call.options.skip))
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


@command("doctor", "check each link between the agents and the app")
def doctor(call: Call) -> int:
    checks, marks = list(examine(call.reader)), {True: "ok", None: "note", False: "FAIL"}
    rows = [
        (marks[check.ok], check.name, f"{check.detail}. {check.fix}" if check.fix else check.detail)
        for check in checks
    ]
    call.report({"checks": list(map(asdict, checks))}, lambda: say_table(rows))
    return int(any(check.ok is False for check in checks))


@command("ledger verify", "check that no entry was edited or lost")
def verify(call: Call) -> int:
    report = ledger.verify(call.reader.tree(call.reader.workspace.root))

    def tell() -> None:
        for finding in report.findings:
            say(f"{'warning' if finding.warning else 'error'}: {finding.message}")
        known = f", with {count(len(report.recorded), 'recorded fault')}" * bool(report.recorded)
        say(
            f"{count(len(report.entries), 'entry', 'entries')}: "
            f"{'the ledger verifies' if report.intact else 'DAMAGED'}{known}."
        )

    findings, recorded = (
        [{"entry": f.entry, "kind": f.kind, "message": f.message} for f in found]
        for found in (report.findings, report.recorded)
    )
    call.report(
        {"ok": report.intact, "entries": len(report.entries), "findings": findings, "recorded": recorded},
        tell,
    )
    return int(not report.intact)


@command(
    "ledger list",
    "list the record of changes, newest first",
    arg("--limit", "how many", type=positive, default=50),
)
def list_entries(call: Call) -> None:
    from ctx_tui.state.explore.library import Library
    from ctx_tui.state.explore.timeline import ledger_report

    call.answer(ledger_report(Library(call.reader), call.options.limit))


@command("ledger recover", "record the damage, and carry on from there", writes=True)
def recover(call: Call) -> None:
    call.write(upkeep.recover_ledger)
