"""The steps of landing, and of removing the worktrees that it leaves."""

import asyncio
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from ctx_tui.app.tui.actions.form import Field, Prose, Tick
from ctx_tui.app.tui.check_steps import HAND_BACK, hand_back, new_commands, offer_to_agent, tell
from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.screens.job import ENTER, ESCAPE, JobDialog, Question
from ctx_tui.app.tui.suspend import suspended
from ctx_tui.state.actions import land, landed_worktrees, ticket_review
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.blocks import Text
from ctx_tui.state.details.land import landing_detail
from ctx_tui.state.repo import times
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.repo.text import safe
from ctx_tui.state.review import approval
from ctx_tui.state.review.landing import NeedsAgent
from ctx_tui.state.review.landing_note import recover
from ctx_tui.state.review.running import Cancelled, JobWatcher
from ctx_tui.state.review.target import ReviewTarget
from ctx_tui.state.snapshot.review import Review

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp

_ACCEPT, _REMOVE = "a", "x"
REMOVAL_TITLE = "Remove landed worktrees"


async def _remove(app: "CtxApp", removal: landed_worktrees.Removal) -> None:
    await asyncio.to_thread(lambda: landed_worktrees.remove(Context.of_human(app.reader), removal))
    tell(app, f"✓ Removed {removal.takes}.")


async def remove_worktrees(app: "CtxApp", dialog: JobDialog) -> None:
    kept = await asyncio.to_thread(lambda: landed_worktrees.kept_worktrees(Context.of_human(app.reader)))
    ticks = {removal: Tick(removal.target.label, True) for removal in kept if removal.takes}
    blocks = [Text(f"{removal.takes} can be removed. {removal.cost}") for removal in ticks]
    blocks += [Text(removal.why_it_stays, "warn") for removal in kept if not removal.takes]
    question = Question(
        REMOVAL_TITLE,
        blocks or [Text("No worktree is left from a landing.", "muted")],
        {ENTER: "confirm", ESCAPE: "cancel"} if ticks else {},
        list(ticks.values()),
    )
    if await dialog.ask(question) != ENTER:
        return
    refusals = []
    for removal in (removal for removal, tick in ticks.items() if dialog.answers[tick]):
        try:
            await _remove(app, removal)
        except Refusal as refusal:
            refusals.append(str(refusal))
    if refusals:
        raise Refusal("\n".join(refusals))


class LandingSteps:
    def __init__(self, app: "CtxApp", target: ReviewTarget, seen: Review | None) -> None:
        """`seen` is the review that the human came from, if any."""
        self._app, self._target, self._seen, self._message = app, target, seen, ""
        self.title = f"Land {target.ticket or target.name}"
        self.has_landed = self.wants_only_to_accept = False

    async def run(self, dialog: JobDialog) -> None:
        warning = ""
        while True:
            try:
                await self._attempt(dialog, warning)
                return
            except Conflict as error:
                warning = f"{error} Nothing has landed. This is how things stand now."
                dialog.hide_output()
            except Cancelled:
                tell(self._app, "The landing was cancelled, and all is as it was.")
                return
            except Refusal as error:
                await self._refused(dialog, error)
                return

    def _preview(self) -> land.LandingPreview:
        recover(self._app.reader.workspace)
        return land.preview(Context.of_human(self._app.reader), self._target)

    async def _attempt(self, dialog: JobDialog, warning: str) -> None:
        shown = await asyncio.to_thread(self._preview)
        review, landing, workspace = shown.review, shown.landing, self._app.reader.workspace
        if self._seen and not warning and land.is_other_work(self._seen, review):
            warning = "The work has changed since the review screen showed it."
        new = approval.unapproved(workspace, () if landing.is_integrated else landing.checks)
        detail = landing_detail(review, landing, "", shown.remarks, times.now())
        message, only_accept = (
            Prose("Message", self._message or shown.message),
            Tick("Only accept; do not land"),
        )
        works = [review.work] if review.work else []
        deletions = {
            path: Tick(f"Delete {path}")
            for path in ticket_review.deletable(self._app.dashboard.snapshot.boards, works)
        }
        fields: list[Field[str] | Field[bool]] = [
            *([] if landing.is_integrated else [message]),
            *deletions.values(),
        ]
        fields += [only_accept] if works and not landing.is_integrated else []
        blocks = [Text(warning, "bad"), *new_commands(new), *detail.blocks]
        if (
            await dialog.ask(Question(detail.title, blocks, {ENTER: "confirm", ESCAPE: "cancel"}, fields))
            != ENTER
        ):
            return
        answers = dialog.answers
        self._message = "" if answers[message] == shown.message else answers[message]
        self.wants_only_to_accept = answers[only_accept]
        if self.wants_only_to_accept:
            return
        approval.approve(workspace, new)
        delete = [path for path, tick in deletions.items() if answers[tick]]

        def job(watcher: JobWatcher) -> land.Landed:
            return land.land(Context.of_human(self._app.reader), shown, watcher, self._message, delete=delete)

        if landing.signs and not self._app.is_headless:
            landed = self._in_the_terminal(job)
        else:
            landed = await dialog.follow(detail.title, job)
        self.has_landed = True
        await self._landed(dialog, landed, shown.remarks)

    def _in_the_terminal(self, job: Callable[[JobWatcher], land.Landed]) -> land.Landed:
        """Signing may ask for a passphrase. Ctrl+C cancels only until the branch moves, as esc does."""
        watcher = JobWatcher(lambda line: print(safe(line), flush=True))
        with suspended(self._app, watcher.cancelled.set):
            return job(watcher)

    async def _landed(self, dialog: JobDialog, landed: land.Landed, previewed: Collection[str]) -> None:
        context = await asyncio.to_thread(Context.of_human, self._app.reader)
        removal = await asyncio.to_thread(landed_worktrees.removal_of, context, landed.target, landed.note)
        undo = keys.spell("Nothing was pushed, and {undo} takes it back.")
        blocks = [
            Text(f"✓ {landed.outcome} {undo}", "good"),
            *(Text(each, "warn") for each in landed.plan.remarks if each not in previewed),
            *map(Text, landed.told),
        ]
        if landed.target.ticket:
            blocks.append(
                Text(keys.spell("{board.commit} commits the closed ticket and the boards."), "muted")
            )
        if landed.target.label:
            later = keys.spell("{worktree.remove} removes it later.")
            offer = f"{removal.takes} can now be removed. {removal.cost}"
            stays = f"Its worktree stays: {removal.why_it_stays}"
            blocks.append(Text(f"{offer if removal.takes else stays} {later}", "muted"))
        choices = {ENTER: "close", **({_REMOVE: "remove the worktree"} if removal.takes else {})}
        dialog.hide_output()  # the checks passed, and a small screen has no room for both
        if await dialog.ask(Question(landed.plan.title, blocks, choices)) == _REMOVE:
            await _remove(self._app, removal)

    async def _refused(self, dialog: JobDialog, error: Refusal) -> None:
        choices = offer_to_agent(self._target) if isinstance(error, NeedsAgent) else {}
        choices |= {_ACCEPT: "only accept"} if self._target.ticket and not self.has_landed else {}
        chosen = await dialog.ask(Question(self.title, [Text(str(error), "bad")], choices))
        self.wants_only_to_accept = chosen == _ACCEPT
        if chosen == HAND_BACK and isinstance(error, NeedsAgent):
            await hand_back(self._app, self._target, error.request)
