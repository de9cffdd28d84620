"""The command that opens many repositories at once."""

import sys
from collections import Counter

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.fleet import members, read_all
from ctx_tui.state.repo.text import count


@command(
    "fleet",
    "one live inbox across many repositories",
    arg("paths", "repositories, or folders that hold them", nargs="+", metavar="PATH"),
    flag("--ci", "print the roll-up; exit 1 if any is broken, has an error or has a doc in doubt"),
)
def fleet(call: Call) -> int:
    o = call.options
    listed = members(call.path(path) for path in o.paths)
    if not (o.json or o.ci) and sys.stdin.isatty() and sys.stdout.isatty():
        from ctx_tui.app.tui.screens.fleet import run_fleet

        return run_fleet(listed, o.theme)
    found, totals = list(read_all(listed)), Counter[str]()
    for member in found:
        totals.update(member.counts)

    def told(counts: dict[str, int]) -> str:
        return (
            f"{counts['waiting']} waiting, {count(counts['docs_in_doubt'], 'doc')} in doubt, "
            f"{count(counts['errors'], 'error')}"
        )

    def tell() -> None:
        say_table(("FAIL" if m.fails_ci else "ok", m.name, m.cause or told(m.counts)) for m in found)
        say(f"{count(len(found), 'repository', 'repositories')}: {told(totals)}, {totals['broken']} broken")

    call.report({"schema": 1, "repos": [member.to_json() for member in found], "totals": totals}, tell)
    return int(o.ci and any(member.fails_ci for member in found))
