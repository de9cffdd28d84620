"""Commands that check, repair and migrate the boards."""

from dataclasses import asdict
from pathlib import Path

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.registry import arg, command, flag, positive
from ctx_tui.state.actions import boards, bookkeeping
from ctx_tui.state.actions.board_reset import reset_lanes
from ctx_tui.state.merging.markers import MARKER_SIZE
from ctx_tui.state.repo.problem_groups import grouped
from ctx_tui.state.repo.problems import location
from ctx_tui.state.repo.text import count
from ctx_tui.state.snapshot.checks import full_snapshot

_LISTED_PER_GROUP = 5


@command(
    "board check",
    "report broken invariants and rot; exit 1 if there are any",
    flag("--all", "list every problem of a kind"),
)
def check(call: Call) -> int:
    snapshot = full_snapshot(call.reader, with_docs=False)
    repairable = snapshot.verdicts.repairable if snapshot.verdicts else 0

    def tell() -> None:
        for group in grouped(snapshot.problems):
            listed = group.problems[: None if call.options.all else _LISTED_PER_GROUP]
            say(f"{group.title} ({len(group.problems)})")
            for problem in listed:
                say(f"  {location(problem)}: {problem.message}")
            if len(listed) < len(group.problems):
                say(f"  … {len(group.problems) - len(listed)} more; see --all")
        say(
            f"{count(len(snapshot.problems), 'problem')}."
            + (f" `ctx-tui board repair` fixes {repairable}." if repairable else "")
        )

    call.report({"problems": list(map(asdict, snapshot.problems)), "repairable": repairable}, tell)
    return int(bool(snapshot.problems))


@command(
    "board repair", "settle merge conflicts, and fix the problems that have one right answer", writes=True
)
def repair(call: Call) -> None:
    call.write(boards.repair_boards)


@command("board migrate", "move old boards into regions", writes=True)
def migrate(call: Call) -> None:
    call.write(boards.migrate_boards)


@command(
    "board reset",
    "empty the boards, and delete all tickets, artifacts, system docs and special instructions",
    flag("--purge-user-defined", "delete your own roles too"),
    writes=True,
)
def reset(call: Call) -> None:
    call.write(lambda context: reset_lanes(context, purge_roles=call.options.purge_user_defined))


@command(
    "board merge",
    "merge three versions of one of our files; Git runs this",
    arg("base", "the common ancestor; empty if there is none"),
    arg("ours", "our version, which the result replaces"),
    arg("theirs", "their version"),
    arg("--path", "the file's path in the repository", required=True),
    arg("--marker-size", "the length of conflict markers", type=positive, default=MARKER_SIZE),
)
def merge(call: Call) -> int:
    from ctx_tui.state.merging.driver import LEFT_CONFLICTS, merge_in_place

    o = call.options
    base, ours, theirs = (Path(call.path(name)) for name in (o.base, o.ours, o.theirs))
    objection = merge_in_place(o.path, base, ours, theirs, o.marker_size)
    call.report({"path": o.path, "settled": not objection}, lambda: say(objection) if objection else None)
    return LEFT_CONFLICTS if objection else 0


@command(
    "board commit",
    "commit the boards and records alone; what you have staged stays staged",
    arg("--message", f"default: {bookkeeping.MESSAGE}"),
    writes=True,
)
def commit(call: Call) -> None:
    call.write(lambda context: bookkeeping.commit(context, call.options.message), remarks=False)
