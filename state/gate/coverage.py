"""Find the worktrees in which an enabled host would start with none of our hooks."""

from collections.abc import Iterator, Sequence

from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.workspace import Worktree


def ungated(settings: Config, worktrees: Sequence[Worktree]) -> Iterator[Problem]:
    hosts = [
        HOSTS[name] for name in settings.hosts if name in HOSTS and settings.gate_mode is not GateMode.OFF
    ]
    for worktree in (worktree for worktree in worktrees if worktree.label):
        if lacking := [host for host in hosts if not _is_gated(host, str(worktree.root))]:
            names, files = ", ".join(host.name for host in lacking), [host.hook_files[0] for host in lacking]
            message = (
                f"In the worktree {worktree.label}, {names} would run UNGATED. Commit {', '.join(files)} "
                "and merge that into its branch, or copy them there."
            )
            yield Problem(files[0], 1, message, ProblemCode.UNGATED)


def _is_gated(host: Host, worktree: str) -> bool:
    lenders = [other for other in HOSTS.values() if other.lends_its_hooks and host.is_gated_by_lent_hooks]
    return (
        host.is_hooked_in(worktree)
        or host.has_plugin()
        or any(lender.has_hooks_in(worktree) for lender in lenders)
    )
