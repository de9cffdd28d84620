"""Commits as Git's log tells of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_tui.state.repo.git import Git, literal
from ctx_tui.state.repo.text import decode


@dataclass(frozen=True)
class Commit:
    id: str
    author: str
    date: str
    subject: str


@dataclass(frozen=True)
class CommitChanges:
    id: str
    author: str
    time: int
    subject: str
    body: str
    paths: tuple[str, ...]


def commits_of(git: Git, path: str, limit: int) -> list[Commit]:
    """The newest commits that touched `path`."""
    form = ("--no-commit-header", "--format=%H%x00%an%x00%aI%x00%s", "--encoding=UTF-8")
    output = git.run("rev-list", f"-{limit}", *form, "HEAD", "--", *literal([path]), allow=(128,))
    return [Commit(*line.split("\0", 3)) for line in decode(output).split("\n") if line.count("\0") >= 3]


def commit_that_changed(git: Git, commit: str, path: str, word: str) -> Commit:
    """`commit` itself, or the newest that it merged which changed how often `path` has `word`."""
    form = (
        "-1",
        "-s",
        "--format=%H%x00%an%x00%aI%x00%s",
        "--encoding=UTF-8",
        "--no-textconv",
        "--no-follow",
    )
    search = (
        *([f"-S{word}"] if word else []),
        "--no-merges",
        f"{commit}^..{commit}",
        "--",
        *literal([path]),
    )
    merged = git.run("log", *form, *search, allow=(128,)) if path else b""
    output = merged or git.run("log", *form, commit, "--")
    return Commit(*decode(output).rstrip("\n").split("\0", 3))


def changes_in(git: Git, commits: Sequence[str]) -> list[CommitChanges]:
    form = "--format=%x00/%H%x00%an%x00%at%x00%s%x00%b"  # no path starts with a slash
    options = ("--stdin", "-r", "-z", "--root", "--always", "--no-renames", "--name-only")
    stdin = "".join(f"{commit}\n" for commit in commits).encode()
    output = git.run("diff-tree", *options, "--encoding=UTF-8", form, stdin=stdin)
    fields, found, at = output.decode("utf-8", "replace").split("\0"), [], 1
    while at < len(fields):
        end = fields.index("", at + 5)
        commit, author, time, subject, body, *paths = fields[at:end]
        names = tuple(path.removeprefix("\n") for path in paths)
        found.append(CommitChanges(commit[1:], author, int(time or 0), subject, body, names))
        at = end + 1
    return found
