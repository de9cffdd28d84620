"""What is wrong with the user's own keys."""

from collections.abc import Iterator
from itertools import combinations

from ctx_tui.app.tui.actions.registry import actions_of
from ctx_tui.app.tui.key_reference import FIELD_KEYS, SCREENS
from ctx_tui.app.tui.keymap import DEFAULT_KEYS, keys

_KEPT_BY_DIALOGS = ("enter", "escape", "tab", "space", "backspace")


def key_faults() -> list[str]:
    found = [*keys.faults, *_clashes(dict.fromkeys(FIELD_KEYS, ())), *_taken_from_typing()]
    for screen in SCREENS:
        applies_to: dict[str, tuple[type, ...]] = {move.id: () for move in screen.MOVES}
        found += _clashes(applies_to | {action.id: action.on for action in actions_of(screen.OFFERS)})
    return list(dict.fromkeys(found))


def _clashes(applies_to: dict[str, tuple[type, ...]]) -> Iterator[str]:
    """Ids may share a key if they never apply to the same item. No types means any item."""
    for (first, kinds), (second, others) in combinations(applies_to.items(), 2):
        meet = not kinds or not others or bool(set(kinds) & set(others))
        made_to_share = set(DEFAULT_KEYS[first].split()) & set(DEFAULT_KEYS[second].split())
        if meet and not made_to_share:
            for key in (key for key in keys.of(first) if key in keys.of(second)):
                yield f'[keys] gives {key} to both "{first}" and "{second}". Give one of them another key.'


def _taken_from_typing() -> Iterator[str]:
    for id in FIELD_KEYS:
        for key in keys.of(id):
            if len(key) == 1 or key in _KEPT_BY_DIALOGS:
                yield f'[keys] gives {key} to "{id}", but a text field needs that key. Use one with ctrl.'
