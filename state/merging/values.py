"""Three-way choices for one value. Each gives None for a true disagreement."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TypeVar

from ctx_tui.state.boards.model import NOBODY
from ctx_tui.state.repo.times import parse_time

T = TypeVar("T")


def changed_value(base: str | None, ours: str, theirs: str) -> str | None:
    """Where both sides made the item, a value that says nothing gives way."""
    if theirs in (ours, base) or (base is None and theirs.lower() in NOBODY):
        return ours
    return theirs if ours == base or (base is None and ours.lower() in NOBODY) else None


def picked_time(pick: Callable[[datetime, datetime], datetime], ours: str, theirs: str) -> str | None:
    left, right = parse_time(ours), parse_time(theirs)
    if left is None or right is None:
        return None
    return ours if pick(left, right) == left else theirs


def merged_members(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T]:
    """With what either side added, and without what either removed."""
    kept = [member for member in ours if member in theirs or member not in base]
    return kept + [member for member in theirs if member not in ours and member not in base]
