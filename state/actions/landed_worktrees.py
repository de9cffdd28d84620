"""Remove a worktree once its work has landed, at once or later."""

from dataclasses import dataclass, replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.gate.gates import Presence
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.review import landing_note, removal
from ctx_tui.state.review.landing_note import LandingNote
from ctx_tui.state.review.target import ReviewTarget, branch_of
from ctx_tui.state.snapshot.review_target import ReviewTargets


@dataclass(frozen=True)
class Removal:
    target: ReviewTarget
    note: LandingNote
    takes: str = ""
    """The worktree and its branch, in words. Empty if it stays."""
    why_it_stays: str = ""


def running_agents(context: Context, target: ReviewTarget) -> list[str]:
    gates = (gate for gate in context.reader.gates() if gate.agent in target.agents)
    return list(
        dict.fromkeys(gate.agent for gate in gates if gate.presence(context.now) is not Presence.GONE)
    )


def removal_of(context: Context, target: ReviewTarget, note: LandingNote) -> Removal:
    if (worktree := target.worktree) is None:
        return Removal(target, note, why_it_stays="It has no worktree.")
    try:
        if running := running_agents(context, target):
            raise Refusal(
                f"{running[0]} is still running in {worktree.root}, and could not go on without it. End "
                f"its session first, and then `ctx-tui land {target.label} --remove` removes the worktree."
            )
        removal.require_removable(context.workspace, worktree, note)
    except Refusal as error:
        return Removal(target, note, why_it_stays=str(error))
    if branch := removal.branch_that_goes(worktree, note):
        return Removal(target, note, f"{worktree.root} and the branch {branch}")
    branch = branch_of(worktree.root)
    return Removal(
        target, note, f"{worktree.root} (the branch {branch} stays)" if branch else str(worktree.root)
    )


def kept_worktrees(context: Context) -> list[Removal]:
    """Those that are still there after a landing, and have not been put to another use."""
    workspace = context.workspace
    latest = {(note.root, note.branch): note for note in landing_note.landed(workspace)}
    targets = ReviewTargets(workspace, context.boards, context.reader.gates())
    return [
        removal_of(context, targets.of_worktree(worktree), note)
        for worktree in workspace.worktrees()
        if worktree.label and (note := latest.get((str(worktree.root), branch_of(worktree.root))))
    ]


def remove(context: Context, shown: Removal) -> None:
    """All is looked at again, since an agent may have started there while the human was reading."""
    if (worktree := shown.target.worktree) is None:
        raise Refusal(shown.why_it_stays)
    here = ReviewTargets(context.workspace, context.boards, context.reader.gates()).of_worktree(worktree)
    now = removal_of(context, replace(shown.target, agents=(*shown.target.agents, *here.agents)), shown.note)
    if now.why_it_stays or now.takes != shown.takes:
        raise Refusal(now.why_it_stays or f"{worktree.root} is now on another branch, so it stays.")
    removal.remove(context.workspace, worktree, shown.note)
