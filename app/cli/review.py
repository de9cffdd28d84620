"""Commands for reviewing a change."""

import sys
from collections.abc import Sequence

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail
from ctx_tui.app.cli.registry import AUTHOR, arg, command, flag
from ctx_tui.state.actions import review as actions
from ctx_tui.state.actions import review_checks
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import repo_path
from ctx_tui.state.details.review import review_detail
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import safe
from ctx_tui.state.review import approval
from ctx_tui.state.review.running import JobWatcher
from ctx_tui.state.review.runs import Result
from ctx_tui.state.snapshot.review import Review, review_json, with_disturbed

TARGET = arg("target", "a ticket, an agent, a branch or a worktree")
_ANY_TARGET = arg(
    "target", "a ticket, an agent, a branch or a worktree; default: this checkout", nargs="?", default=""
)


def _path(context: Context, review: Review, given: str) -> str:
    """As the review lists it, or from the folder that the command was run in."""
    return given if given in review.whole.by_path else repo_path(context, given)


@command(
    "review show",
    "the whole change, what was run on it, its flags and comments",
    _ANY_TARGET,
    flag("--since-review", "only what changed since the last round"),
)
def show(call: Call) -> None:
    context = call.context()
    review = actions.find_review(context, call.options.target, since_round=call.options.since_review)
    if call.options.since_review and not review.round:
        call.warn("No round has been sent yet, so this is the whole change.")
    review = with_disturbed(call.reader, review)
    if not context.actor.human:
        review = actions.as_agents_see_it(review)
    call.skipped += review.problems if call.options.json else ()
    call.report(review_json(review), lambda: say_detail(review_detail(review, context.now)))


@command(
    "review mark",
    "mark files as reviewed, until they change",
    TARGET,
    arg("paths", "files of the change", nargs="+", metavar="PATH"),
    flag("--clear", "take the marks away"),
    writes=True,
)
def mark(call: Call) -> None:
    def plan(context: Context) -> Plan:
        review = actions.find_review(context, call.options.target)
        paths = [_path(context, review, path) for path in call.options.paths]
        return actions.mark(context, review, paths, reviewed=not call.options.clear)

    call.write(plan)


@command(
    "review comment",
    "write a comment, to go out with the next round",
    TARGET,
    arg("place", "PATH, PATH:LINE or PATH:FIRST-LAST", metavar="PATH:LINE"),
    arg("text", "the comment"),
    flag("--removed", "the lines are the old version's"),
    writes=True,
)
def comment(call: Call) -> None:
    o = call.options

    def plan(context: Context) -> Plan:
        review, (path, first, last) = actions.find_review(context, o.target), actions.split_place(o.place)
        blank = actions.blank_comment(
            context, review, _path(context, review, path), first, last, on_removed=o.removed
        )
        return actions.save_comment(context, blank, required(o.text, "The comment"))

    call.write(plan, lambda made: f"Saved {made.result['id']}. `ctx-tui review send {o.target}` sends it.")


@command(
    "review send",
    "send the comments as a round, and the ticket back",
    TARGET,
    arg("--note", "a word on the whole"),
    writes=True,
)
def send(call: Call) -> None:
    call.write(lambda c: actions.send(c, actions.find_review(c, call.options.target), call.options.note))


@command(
    "review reply",
    "answer a review comment",
    arg("id", "the comment's"),
    arg("text", "what you did, or why not"),
    AUTHOR,
    writes=True,
)
def reply(call: Call) -> None:
    call.write(lambda c: actions.reply(c, actions.find_comment(c, call.options.id), call.options.text))


@command(
    "review resolve",
    "close comments",
    arg("ids", "the comments'", nargs="+", metavar="ID"),
    flag("--reopen", "open them again"),
    writes=True,
)
def resolve(call: Call) -> None:
    o = call.options
    call.write(
        lambda c: actions.resolve(c, [actions.find_comment(c, name) for name in o.ids], resolved=not o.reopen)
    )


def watcher(call: Call) -> JobWatcher:
    """With --json, live output goes to standard error."""
    stream = sys.stderr if call.options.json else sys.stdout
    return JobWatcher(lambda line: print(safe(line), file=stream, flush=True))


def show_unapproved(call: Call, commands: Sequence[str]) -> list[str]:
    new = approval.unapproved(call.reader.workspace, commands)
    if new:
        listed = "".join(f"\n  {safe(each)}" for each in new)
        print(f"These will run with your rights, and are new to you in this clone:{listed}", file=sys.stderr)
    return new


@command("review check", "run the project's checks on a change", _ANY_TARGET, writes=True)
def check(call: Call) -> int:
    context = call.context()
    review = actions.find_review(context, call.options.target)
    commands = review_checks.commands_for(context, review)
    if call.options.check:
        call.report(
            {"commands": commands, "written": False},
            lambda: say("\n".join((*commands, "\nNothing was run."))),
        )
        return 0
    call.refuse_agents("review check")
    if new := show_unapproved(call, commands):
        if not call.has_consent("review check"):
            call.ask("Run them, now and whenever you ask for the checks?")
        approval.approve(context.workspace, new)
    runs = review_checks.run_checks(context, review, commands, watcher(call))
    results = [{"command": run.command, "result": run.result, "output": run.output} for run in runs]
    call.report({"checks": results}, lambda: say("\n".join(f"{run.result}: {run.command}" for run in runs)))
    return int(any(run.result is not Result.PASSED for run in runs))
