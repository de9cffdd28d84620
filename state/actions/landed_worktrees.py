"""Remove a worktree once its work has landed, at once or later."""

from dataclasses import dataclass, replace

from ctx_tui.state.actions import agents
from ctx_tui.state.actions.context import Context
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.observed import observed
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
    closes: tuple[Gate, ...] = ()
    """The idle agents whose windows go with it."""

    @property
    def cost(self) -> str:
        names = " and ".join(gate.agent for gate in self.closes)
        closing = f"That closes the window of {names}, which is idle. " if names else ""
        return f"{closing}No session can resume there afterwards."


def running_agents(context: Context, target: ReviewTarget) -> list[Gate]:
    gates = (observed(gate) for gate in context.reader.gates() if gate.agent in target.agents)
    return [gate for gate in gates if gate.presence(context.now) is not Presence.GONE]


def removal_of(context: Context, target: ReviewTarget, note: LandingNote) -> Removal:
    if (worktree := target.worktree) is None:
        return Removal(target, note, why_it_stays="It has no worktree.")
    running = tuple(running_agents(context, target))
    try:
        for gate in running:
            if gate.worktree != worktree.label or not agents.can_be_closed(context.reader, gate):
                raise Refusal(
                    f"{gate.agent} is still running in {worktree.root}, and could not go on without it. "
                    "End its session first."
                )
        removal.require_removable(context.workspace, worktree, note)
    except Refusal as error:
        return Removal(target, note, why_it_stays=str(error))
    if branch := removal.branch_that_goes(worktree, note):
        return Removal(target, note, f"{worktree.root} and the branch {branch}", closes=running)
    branch = branch_of(worktree.root)
    takes = f"{worktree.root} (the branch {branch} stays)" if branch else str(worktree.root)
    return Removal(target, note, takes, closes=running)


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
    if unseen := [gate for gate in now.closes if gate.key not in (each.key for each in shown.closes)]:
        raise Refusal(f"{unseen[0].agent} now runs in {worktree.root}, so it stays.")
    for gate in now.closes:
        agents.close(gate)
    removal.remove(context.workspace, worktree, shown.note)
