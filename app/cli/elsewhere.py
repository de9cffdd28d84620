"""Commands that open the app somewhere else: over many repositories, or in a browser."""

import sys
from collections import Counter

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.fleet import members, read_all
from ctx_tui.state.repo.errors import Refusal, UsageError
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
        from ctx_tui.app.tui.fleet import run_fleet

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


@command(
    "serve",
    "show the app in a browser, on this machine only",
    arg("--port", "by default, any that is free", type=int, default=0),
)
def serve(call: Call) -> None:
    if not 0 <= call.options.port <= 65535:
        raise UsageError("A port is a number from 0 to 65535.")
    call.refuse_agents("serve")
    try:
        from ctx_tui.app.web.server import serve_app
    except ImportError as error:
        raise Refusal(f"{error.name} is not installed. Install ctx-tui with its `[web]` extra.") from None

    def announce(url: str) -> None:
        call.report(
            {"url": url},
            lambda: say(f"Open {url}\nWhoever has this link can decide for you. Ctrl+C stops it."),
        )
        sys.stdout.flush()

    serve_app(call.reader.workspace.start, call.options.port, call.options.theme, announce)
