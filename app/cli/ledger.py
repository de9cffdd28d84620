"""Commands for the ledger."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.registry import arg, command, positive
from ctx_tui.state.actions.ledger import recover_ledger
from ctx_tui.state.repo.text import count


@command("ledger verify", "check that no entry was edited or lost")
def verify(call: Call) -> int:
    report = call.reader.ledger()

    def tell() -> None:
        for finding in report.findings:
            say(f"{'warning' if finding.warning else 'error'}: {finding.message}")
        for gap in report.explained:
            say(f"note: {gap.message}")
        known = f", with {count(len(report.recorded), 'recorded fault')}" if report.recorded else ""
        say(
            f"{count(len(report.entries), 'entry', 'entries')}: "
            f"{'the ledger verifies' if report.intact else 'DAMAGED'}{known}."
        )

    findings, recorded, explained = (
        [{"entry": f.entry, "kind": f.kind, "message": f.message} for f in found]
        for found in (report.findings, report.recorded, report.explained)
    )
    call.report(
        {
            "ok": report.intact,
            "entries": len(report.entries),
            "findings": findings,
            "recorded": recorded,
            "explained": explained,
        },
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
    call.write(recover_ledger)
