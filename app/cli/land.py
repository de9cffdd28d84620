"""The command that lands a change."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.app.cli.review import TARGET, show_unapproved, watcher
from ctx_tui.state.actions import land as actions
from ctx_tui.state.actions import landed_worktrees
from ctx_tui.state.actions import review as review_actions
from ctx_tui.state.actions.land import Landed, LandingPreview
from ctx_tui.state.details.land import landing_detail
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.review import approval
from ctx_tui.state.review.landing import NeedsAgent
from ctx_tui.state.review.landing_note import recover
from ctx_tui.state.snapshot.review import review_json


@command(
    "land",
    "rebase a change, check it, put it on its branch and close its ticket",
    TARGET,
    arg("--onto", "the branch; default: the one that it left", metavar="BRANCH"),
    arg("--message", "for the commit"),
    arg("--summary", "for the ticket"),
    flag("--remove", "then remove the worktree and its branch, and close the window of its idle agent"),
    flag("--hand-back", "after a conflict or a failed check, ask the agent to fix it"),
    writes=True,
)
def land(call: Call) -> None:
    if call.options.check:
        shown = _preview(call)
        about = {
            "written": False,
            "message": shown.message,
            "will_run": shown.landing.checks,
            "remarks": shown.remarks,
        }
        call.report(review_json(shown.review) | about, lambda: _show(call, shown, "\nNothing was written."))
        return
    has_consent = call.has_consent("land")
    recover(call.reader.workspace)
    try:
        landed = _land(call, has_consent=has_consent)
    except NeedsAgent as stop:
        raise Refusal(f"{stop} {_hand_back(call, stop)}") from None
    is_removed, about_worktree = _remove(call, landed, has_consent=has_consent)
    about = {
        "title": landed.plan.title,
        "written": True,
        "remarks": landed.plan.remarks,
        "removed": is_removed,
    }
    lines = (
        f"{landed.outcome} Nothing was pushed. `ctx-tui undo` takes it back.",
        *landed.plan.remarks,
        *landed.told,
        "`ctx-tui board commit` commits the closed ticket and the boards." if landed.target.ticket else "",
        about_worktree,
    )
    call.report(
        {**about, "told": landed.told, **landed.plan.result}, lambda: say("\n  ".join(filter(None, lines)))
    )


def _preview(call: Call) -> LandingPreview:
    context = call.context()
    return actions.preview(
        context, review_actions.find_target(context, call.options.target), call.options.onto
    )


def _show(call: Call, shown: LandingPreview, end: str = "") -> None:
    message = call.options.message or shown.message
    say_detail(landing_detail(shown.review, shown.landing, message, shown.remarks, call.context().now))
    if call.options.remove:
        say("Its worktree and branch are then removed, and the window of its idle agent is closed.")
    if end:
        say(end)


def _land(call: Call, *, has_consent: bool) -> Landed:
    while True:
        shown = _preview(call)
        if not has_consent and not call.options.json:
            _show(call, shown)
        new = show_unapproved(call, () if shown.landing.is_integrated else shown.landing.checks)
        if not has_consent:
            call.ask("Go ahead?")
        approval.approve(call.reader.workspace, new)
        try:
            return actions.land(
                call.context(), shown, watcher(call), call.options.message, call.options.summary
            )
        except Conflict as error:
            if has_consent:
                raise Refusal(f"{error} Nothing has landed. Look at it again, then land it.") from None
            say(f"{error} Nothing has landed. This is how things stand now.")


def _hand_back(call: Call, stop: NeedsAgent) -> str:
    if not call.options.hand_back:
        return "With --hand-back, its agent is asked to fix that."
    context = call.context()
    review = review_actions.find_review(context, call.options.target)
    plan = change.commit(
        context.workspace, lambda: review_actions.send(context.renewed(), review, stop.request)
    )
    told = " ".join((f"Done: {plan.title}.", *(outcome.text for outcome in change.follow_up(plan))))
    return told if review.target.agents else "No agent is known for it, so tell its author."


def _remove(call: Call, landed: Landed, *, has_consent: bool) -> tuple[bool, str]:
    """Whether the worktree went, with what went or why it stays."""
    removal = landed_worktrees.removal_of(call.context(), landed.target, landed.note)
    if removal.why_it_stays:
        later = f" `ctx-tui land {landed.target.label} --remove` removes it later."
        return False, removal.why_it_stays + (later if landed.target.label else "")
    stays = f"{landed.note.root} stays."
    if not call.options.remove and has_consent:
        return False, f"{stays} Landing it again with --remove removes {removal.takes}."
    if not call.options.remove and not call.agrees(f"Remove {removal.takes}? {removal.cost}"):
        return False, stays
    try:
        landed_worktrees.remove(call.context(), removal)
    except Refusal as error:
        return False, str(error)
    return True, f"Removed {removal.takes}."
