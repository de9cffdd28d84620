"""Work that `git status` keeps quiet about: edits that the index hides, and what is inside submodules."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctx_tui.state.repo.git import SUBMODULE_MODE, Git
from ctx_tui.state.repo.own_index import OWN_INDEX, reveal, scratch_index
from ctx_tui.state.review.paths import is_code, is_litter


def full_status(root: Path, *options: str) -> list[str]:
    """The entries of `git status`, with hidden edits and whatever the settings say of submodules."""
    with scratch_index(Git(root), copy=True) as git:
        reveal(git)
        plain = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=none")
        return os.fsdecode(git.run(*OWN_INDEX, "status", *plain, *options)).split("\0")[:-1]


def is_checkout(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.lexists(folder / ".git")


def submodules_of(root: Path) -> list[Path]:
    """Also those that are not checked out."""
    entries = os.fsdecode(Git(root).run("ls-files", "-z", "--stage")).split("\0")
    return [root / entry.partition("\t")[2] for entry in entries if entry.startswith(SUBMODULE_MODE)]


def edits_in(submodule: Path) -> list[str]:
    """A line for each edited file and each new file of code, which changes whenever that is written."""
    edits = []
    for entry in full_status(submodule, "-uall"):
        path, line = submodule / entry[3:], entry
        if is_litter(entry[3:]) or (entry[0] == "?" and not is_code(entry)):
            continue
        if is_checkout(path):
            line += f" {Git(path).commit_id()} {edits_in(path)}"
        else:
            with suppress(OSError):
                line += f" {path.lstat().st_size} {path.lstat().st_mtime_ns}"
        edits.append(line)
    return edits


def is_unpushed(submodule: Path, commit: str) -> bool:
    return is_checkout(submodule) and bool(Git(submodule).ask("rev-list", "-1", commit, "--not", "--remotes"))


def repositories_under(modules: Path) -> Iterator[Path]:
    """The Git directories of submodules, nested or no longer checked out."""
    for folder in modules.iterdir() if modules.is_dir() else ():
        is_repository = (folder / "HEAD").is_file() and (folder / "objects").is_dir()
        yield from [folder] if is_repository else []
        yield from repositories_under(folder / "modules" if is_repository else folder)


def commits_in(repository: Path, *limits: str) -> set[str]:
    """Those that its HEAD, its refs or its stash reach."""
    git = Git(repository, dict.fromkeys(("GIT_DIR", "GIT_WORK_TREE"), str(repository)))
    return set(git.run("rev-list", "--all", *limits).decode().split())
