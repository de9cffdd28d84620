"""Show each item of a clone once, however many worktrees hold a copy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeVar


class Keyed(Protocol):
    """A hashable dataclass whose equality ignores `worktree`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    @property
    def key(self) -> str: ...

    @property
    def worktree(self) -> str: ...


K = TypeVar("K", bound=Keyed)


def _by_key(items: Sequence[K]) -> dict[str, list[K]]:
    groups: dict[str, list[K]] = {}
    for item in items:
        groups.setdefault(item.key, []).append(item)
    return groups


def overlay(shown: Sequence[K], linked: Sequence[K], base: Sequence[K], label: str) -> tuple[K, ...]:
    """Apply what one worktree added, changed or removed since `base`.

    What it merely inherited is left out.
    """
    before, theirs, ours = set(base), set(linked), set(shown)
    inherited = {item.key for item in base}
    news = _by_key(
        [replace(item, worktree=label) for item in linked if item not in before and item not in ours]
    )
    merged: list[K] = []
    for item in shown:
        # A copy that changed on both sides is shown twice, so that neither change is hidden.
        untouched = item in before if item.key in inherited else item.key in news
        superseded = untouched and item not in theirs
        if item.worktree or not superseded:
            merged.append(item)
        merged += news.pop(item.key, ())
    return (*merged, *(item for items in news.values() for item in items))
