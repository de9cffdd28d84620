"""What the commits of a push did to the docs. The working tree is not what is pushed."""

from collections.abc import Iterator
from contextlib import nullcontext

from ctx_tui.state.docs.change import broken_since, judge_at
from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.docs.model import Doc
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.problems import Problem


def broken_by_push(
    judge: Judge, settings: Config, updates: str, problems: list[Problem], *, strict: bool = False
) -> Iterator[Doc]:
    """`updates` is what Git gives a pre-push hook. History that no remote has at all is judged whole."""
    git = judge.tree.git
    for commit, base in dict.fromkeys(_spans(git, updates)):
        is_checked_out = commit == git.commit_id() and not judge.names.now.changed()
        with nullcontext(judge) if is_checked_out else judge_at(git, commit) as pushed:
            paths = pushed.paths(settings)
            if base:
                yield from broken_since(pushed, paths, base, problems, strict=strict)
            else:
                yield from (
                    doc for doc in pushed.judge(paths, problems, strict=strict) if doc.needs_attention
                )


def _spans(git: Git, updates: str) -> Iterator[tuple[str, str]]:
    """Each commit that brings something new, with the last of its history that a remote has."""
    known = git.ask("rev-parse", "--remotes").split()
    for words in filter(None, map(str.split, updates.split("\n"))):
        if len(words) < 4:
            raise UsageError("--pushed reads the lines that Git gives a pre-push hook. Try --since REF.")
        # A deletion, and a tag of anything but a commit, have no commit.
        if commit := git.commit_id(words[-3]):
            base = git.fork_from(commit, [*filter(None, [git.commit_id(words[-1])]), *known])
            if base != commit:
                yield commit, base
