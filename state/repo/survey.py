"""Which files a checkout has, and which of them may have been written since Git's index last saw them.

Git compares each file's size, times and inode with its index, several times quicker than Python can.
That only says where to look: a file that it names may be unchanged. One that it skips is always named.
"""

import os
from bisect import bisect_left, insort
from collections.abc import Set
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from ctx_tui.state.repo.git import Git, literal, split_names
from ctx_tui.state.repo.signature import signature

_WHOLE_STAT = ("-c", "core.trustctime=true", "-c", "core.checkStat=default", "-c", "core.preloadIndex=true")
_UNTRACKED = ("ls-files", "-zo", "--exclude-standard")
_DIFFERING = (*_WHOLE_STAT, "diff-files", "-z", "--name-status", "--no-renames", "--ignore-submodules=dirty")
_MOST_PATHSPECS = 32
"""Git tries each on every entry of its index, so with more a whole look is quicker."""


@dataclass(frozen=True)
class Survey:
    untracked: list[str]
    tracked: list[str]
    """Those on disk. Both lists are in Git's order."""
    touched: frozenset[str]
    """Every path, on disk or gone, for which the index does not answer."""
    hides_some: bool
    """Whether Git is told not to look at some of those."""
    index: str
    """Names the index that answers for the rest. Empty if it was being written."""

    @cached_property
    def _touched_folders(self) -> set[str]:
        return {path.rpartition("/")[0] for path in self.touched}

    def files_in(self, folder: str) -> list[str]:
        """As the listing's `by_folder`, without a pass over all paths."""
        if not folder:
            return [path for path in (*self.untracked, *self.tracked) if "/" not in path]
        bounds, found = (os.fsencode(f"{folder}/"), os.fsencode(f"{folder}0")), []  # "0" follows "/"
        for paths in (self.untracked, self.tracked):
            start, end = (bisect_left(paths, bound, key=os.fsencode) for bound in bounds)
            found += [path for path in paths[start:end] if path.find("/", len(folder) + 1) < 0]
        return found

    def witness(self, folder: str) -> str:
        """Two surveys with the same witness, if it is not empty, saw the same files in this folder.

        Their content is the same too, if each was `is_watched_by_git` when it was read.
        """
        return "" if folder in self._touched_folders else self.index

    def after(self, git: Git, edited: Set[str], new: Set[str], gone: Set[str]) -> "Survey | None":
        """With only these files looked at again. None if a new survey would be quicker."""
        if len(new) > _MOST_PATHSPECS:
            return None
        entries = split_names(git.run(*_UNTRACKED, "-cv", "--", *literal(new))) if new else []
        tags = {entry[2:]: entry[0] for entry in entries if entry[2:] in new}
        touched = self.touched.union(edited, gone, tags)
        if not (gone or tags):
            return replace(self, touched=touched)
        untracked = [path for path in self.untracked if path not in gone]
        tracked = [path for path in self.tracked if path not in gone]
        for path, tag in tags.items():
            insort(untracked if tag == "?" else tracked, path, key=os.fsencode)
        touched -= {path for path in self.untracked if path in gone}
        hides_some = self.hides_some or any(tag not in "?H" for tag in tags.values())
        return Survey(untracked, tracked, touched, hides_some, self.index)

    def uncommitted(self, git: Git) -> set[str]:
        """The paths whose content is not HEAD's, as Git would commit it. Edits in a submodule are not."""
        doubted = self.touched.difference(self.untracked)
        if self.hides_some:
            from ctx_tui.state.repo.own_index import reveal, scratch_index

            with scratch_index(git, copy=True) as own:
                reveal(own)
                return {*self.untracked, *_status(own)}
        if len(doubted) > _MOST_PATHSPECS:
            return {*self.untracked, *_status(git)}
        return {*self.untracked, *git.staged(), *(_status(git, *literal(doubted)) if doubted else ())}


def _status(git: Git, *pathspecs: str) -> list[str]:
    output = git.run(*_WHOLE_STAT, "status", "--porcelain", "-z", "--no-renames", "-uno", "--", *pathspecs)
    return [entry[3:] for entry in split_names(output)]


class Surveying:
    """Three Gits start at once, and the caller may do something else until it needs the result."""

    def __init__(self, git: Git) -> None:
        self._git, self._index = git, _index_name(git)
        self._outputs = git.begin(("ls-files", "-zv"), _UNTRACKED, _DIFFERING)

    def result(self) -> Survey:
        entries, *others = self._outputs()
        tracked, unusual = _tracked(os.fsdecode(b"\0" + entries))
        untracked, fields = map(split_names, others)
        differing = dict(zip(fields[1::2], fields[::2], strict=True))
        deleted = (path for path, how in differing.items() if how == "D")
        missing = {path for path in (*unusual, *deleted) if not os.path.lexists(f"{self._git.root}/{path}")}
        hidden = [path for path, tag in unusual.items() if tag not in "sS" or path not in missing]
        return Survey(
            untracked,
            [path for path in tracked if path not in missing] if missing else tracked,
            frozenset((*untracked, *differing, *hidden)),
            bool(hidden),
            self._index if self._index == _index_name(self._git) else "",
        )


def _tracked(entries: str) -> tuple[list[str], dict[str, str]]:
    """The paths, and the tag of each that is assumed unchanged, kept off the disk, or in conflict."""
    usual = entries[:-1].split("\0H ")[1:]
    if len(usual) == entries.count("\0") - 1:
        return usual, {}
    tags = {entry[2:]: entry[0] for entry in entries.split("\0")[1:-1]}
    return list(tags), {path: tag for path, tag in tags.items() if tag != "H"}


def _index_name(git: Git) -> str:
    with suppress(OSError):
        return "-".join(f"{number:x}" for number in signature(os.stat(git.index_file)) or ())
    return ""
