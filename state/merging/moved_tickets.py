"""Settle a ticket that one side moved to a shelf while the other changed it.

Git follows a move by likeness, so it loses a ticket that has grown much, or takes a new ticket for it.
We follow it by its name.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ctx_tui.state.boards.model import file_name
from ctx_tui.state.boards.read import ticket_paths
from ctx_tui.state.boards.states import Shelf
from ctx_tui.state.merging.files import Merged, merge_file
from ctx_tui.state.merging.history import MergedCommits, MergeHistory
from ctx_tui.state.merging.items import Unmergeable
from ctx_tui.state.merging.markers import is_marker
from ctx_tui.state.merging.settlement import Settlement
from ctx_tui.state.repo.text import conflict_line, split_lines
from ctx_tui.state.repo.tree import Checkout, CommitTree, Tree


class MovedTickets:
    def __init__(self, tree: Checkout, install: str, history: MergeHistory, commits: MergedCommits) -> None:
        self._tree, self._install, self._history, self._commits = tree, install, history, commits
        self._places = [
            {file_name(path): path for path in self._tickets_in(CommitTree(tree.git, commit))}
            if commit
            else {}
            for commit in commits
        ]

    def _tickets_in(self, tree: Tree) -> Iterator[str]:
        return ticket_paths(tree, self._install, tuple(Shelf))

    def _paths(self, name: str) -> list[str | None]:
        return [places.get(name) for places in self._places]

    def _versions(self, name: str) -> list[bytes | None]:
        return list(map(self._history.file_at, self._commits, self._paths(name)))

    @cached_property
    def _moved(self) -> list[str]:
        return [name for name in self._places[0] if len(set(self._paths(name))) > 1]

    def settlements(self) -> Iterator[Settlement]:
        """New tickets are looked at too: one may have been taken for a moved one, or followed its folder."""
        base, ours, theirs = self._places
        new = (ours.keys() | theirs.keys()) - base.keys() if self._moved else set()
        on_disk: dict[str, list[str]] = {}
        for path in self._tickets_in(self._tree):
            on_disk.setdefault(file_name(path), []).append(path)
        for name in sorted({*self._moved, *new} & on_disk.keys()):
            copies = on_disk[name]
            try:
                settlement = self._follow(name, copies)
            except Unmergeable as error:
                settlement = Settlement.refused(copies[0], error)
            if settlement:
                yield replace(
                    settlement, other_copies=tuple(path for path in copies if path != settlement.path)
                )

    def _follow(self, name: str, copies: list[str]) -> Settlement | None:
        """None if there is nothing to add to what Git, or a person, has made of it."""
        base_path, our_path, their_path = self._paths(name)
        target = their_path if our_path in (base_path, None) else our_path
        if target is None or (base_path and None in (our_path, their_path)):
            return None  # one side deleted it
        if their_path not in (base_path, None, target):
            if len(copies) == 1:
                return None
            raise Unmergeable(f"the sides moved it to {our_path} and to {their_path}. Keep one of them")
        base, ours, theirs = self._versions(name)
        merged = (
            merge_file(target, base, ours, theirs) if ours and theirs else Merged(ours or theirs or b"", 0)
        )
        is_in_place = copies == [target]
        lines = split_lines(self._tree.read(copies[0]) or b"")
        was_resolved = merged.conflicts and target in self._history.unmerged and not conflict_line(lines)
        if is_in_place and (was_resolved or (lines == split_lines(merged.data) and not merged.conflicts)):
            return None
        if all(self._is_unedited(path, name, merged) for path in copies):
            return Settlement.of(target, merged, self._tree.read(target) if is_in_place else None)
        if is_in_place:
            return None
        raise Unmergeable(f"it was edited since the merge. Join it with {target} by hand")

    @cached_property
    def _lines_of_moved(self) -> set[str]:
        return {
            line for name in self._moved for data in self._versions(name) for line in split_lines(data or b"")
        }

    def _is_unedited(self, path: str, name: str, merged: Merged) -> bool:
        own = {line for data in (*self._versions(name), merged.data) for line in split_lines(data or b"")}
        lines = split_lines(self._tree.read(path) or b"")
        return all(line in own or line in self._lines_of_moved or is_marker(line) for line in lines)
