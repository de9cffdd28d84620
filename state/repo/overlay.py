"""Show each item of a clone once, however many worktrees hold a copy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Protocol, TypeVar


class Keyed(Protocol):
    """A dataclass whose equality ignores `worktree`."""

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
    before, theirs, ours = _by_key(base), _by_key(linked), _by_key(shown)
    news = {
        key: [replace(item, worktree=label) for item in fresh]
        for key, items in theirs.items()
        if (
            fresh := [
                item for item in items if item not in before.get(key, ()) and item not in ours.get(key, ())
            ]
        )
    }
    merged: list[K] = []
    for item in shown:
        # A copy that changed on both sides is shown twice, so that neither change is hidden.
        untouched = item in before[item.key] if item.key in before else item.key in news
        superseded = untouched and item not in theirs.get(item.key, ())
        if item.worktree or not superseded:
            merged.append(item)
        merged += news.pop(item.key, ())
    return (*merged, *(item for items in news.values() for item in items))
