"""Run the project's checks for the human, and remind an agent that has not."""

from collections.abc import Sequence

from ctx_tui.state.actions.context import Context
from ctx_tui.state.boards.work import Work
from ctx_tui.state.repo import config, locate
from ctx_tui.state.repo.checksum import checksum
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.review import runs
from ctx_tui.state.review.approval import require_approval
from ctx_tui.state.review.change import read_change
from ctx_tui.state.review.running import JobWatcher, run_check
from ctx_tui.state.review.runs import Run
from ctx_tui.state.snapshot.review import Review
from ctx_tui.state.snapshot.review_target import ReviewTargets

_REMINDED = "review/reminded"


def commands_for(context: Context, review: Review) -> list[str]:
    """`review.checks` of the home checkout. Without any, the whole checks that were run here before."""
    if review.target.worktree is None:
        raise Refusal(f"{review.target.branch} is checked out nowhere. `ctx-tui land` checks it on the way.")
    seen = (proof.run for proof in reversed(review.proofs))
    repeatable = [
        run.command for run in seen if not (run.is_partial or run.folder or "REDACTED" in run.command)
    ]
    if commands := list(config.load(context.reader.primary).checks) or repeatable:
        return commands
    raise Refusal(f'No checks are known. Name them in {config.PATH}: under [review], checks = ["make test"].')


def run_checks(context: Context, review: Review, commands: Sequence[str], watcher: JobWatcher) -> list[Run]:
    require_approval(context.workspace, commands)
    target, store = review.target, review.whole.store
    return [
        run_check(store, each, target.branch, context.actor.name, target.bookkeeping, watcher)
        for each in commands
    ]


def reminder_for(context: Context, work: Work) -> str:
    """What an agent that asks for review has not proved. It is said once, until the human next decides."""
    workspace, home = context.workspace, context.reader.primary
    decisions = (
        sum(note.fields.get("author_role") == "owner" for note in work.ticket.notes) if work.ticket else 0
    )
    name = f"{checksum(work.path or work.name)}-{decisions}"
    if not workspace.in_git or (workspace.local / _REMINDED / name).exists():
        return ""
    targets = ReviewTargets(workspace, context.boards, context.reader.gates())
    target = targets.of_worktree(workspace.here) if workspace.here.label else targets.of_work(work)
    try:
        proofs = runs.proofs_of(read_change(workspace, target), runs.read_runs(workspace, home, []))
        missing = runs.unproven_checks(context.reader.settings([]).checks, proofs)
        if missing:
            locate.replace_file(str(workspace.local_folder(_REMINDED) / name), work.name)
    except (Refusal, OSError):  # what cannot be said just once is left to the human to see
        return ""
    if not missing:
        return ""
    listed = ", ".join(f"`{check}`" for check in missing)
    return (
        f"{work.name} is not ready for review: no pass of {listed} has been seen on the files as they are "
        "now. Run each without a pipe, fix what fails, then ask for review again. If they cannot pass, say "
        "why and ask again: this is said only once."
    )


def request_to_fix(failed: Sequence[Run]) -> str:
    ends = (f"`{run.command}` failed:\n{runs.last_lines(run.output)}".strip() for run in failed)
    return "\n\n".join(("The checks fail on your work. Fix that, and ask for review again.", *ends))
