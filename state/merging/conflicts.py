"""Settle the conflicts that Git's own merge left in our files, as the driver would have."""

import os
from collections.abc import Sequence
from pathlib import Path

from ctx_tui.state.boards.model import Boards
from ctx_tui.state.merging.files import FROM_THE_ROOT, IN_THE_INSTALL, merge_file
from ctx_tui.state.merging.history import MergeHistory
from ctx_tui.state.merging.items import Unmergeable
from ctx_tui.state.merging.markers import is_marker, read_markers
from ctx_tui.state.merging.moved_tickets import MovedTickets
from ctx_tui.state.merging.settlement import Settlement
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.text import conflict_line, split_lines
from ctx_tui.state.repo.tree import Checkout


def settlements(tree: Checkout, boards: Boards) -> list[Settlement]:
    history = MergeHistory(tree)
    commits = history.in_progress
    moved = list(MovedTickets(tree, boards.install, history, commits).settlements()) if commits else []
    done = {path for settlement in moved for path in (settlement.path, *settlement.other_copies)}
    marked = (_settle(tree, history, path) for path in _our_files(tree, boards) if path not in done)
    return [*moved, *filter(None, marked)]


def _our_files(tree: Checkout, boards: Boards) -> list[str]:
    install = tree.root / boards.install
    found = [
        *(path for pattern in FROM_THE_ROOT for path in tree.root.glob(pattern)),
        *(path for pattern in IN_THE_INSTALL for path in install.glob(pattern)),
        install / boards.rules.artifact_board,
    ]
    return sorted({Path(os.path.relpath(path, tree.root)).as_posix() for path in found})


def _settle(tree: Checkout, history: MergeHistory, path: str) -> Settlement | None:
    try:
        data = tree.read(path) or b""
    except Refusal:
        return None  # the checks report it
    if not conflict_line(split_lines(data)):
        return None
    try:
        return Settlement.of(path, merge_file(path, *_sides(data, *history.versions(path))), data)
    except Unmergeable as error:
        return Settlement.refused(path, error)


def _sides(
    data: bytes, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[bytes | None, bytes, bytes]:
    """Git's own versions, unless the file has been edited since. Then they are read from the markers."""

    def like_the_file(lines: Sequence[str]) -> bytes:
        return with_text(data, "".join(f"{line}\n" for line in lines))

    lines = split_lines(data)
    if ours is not None and theirs is not None and _is_unedited(lines, base or b"", ours, theirs):
        return base, like_the_file(split_lines(ours)), like_the_file(split_lines(theirs))
    marked = read_markers(lines)
    if marked is None:
        raise Unmergeable("its conflict markers are nested, or do not pair up")
    if base is None and marked.shows_base:
        base = like_the_file(marked.base)
    return base, like_the_file(marked.ours), like_the_file(marked.theirs)


def _is_unedited(lines: Sequence[str], base: bytes, ours: bytes, theirs: bytes) -> bool:
    """Whether the file holds what a merge by lines keeps, and nothing new."""
    was, left, right = (set(split_lines(data)) for data in (base, ours, theirs))
    kept, new = (left & right) | ((left | right) - was), set(lines) - was - left - right
    return kept.issubset(lines) and all(map(is_marker, new))
