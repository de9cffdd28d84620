"""The keys of a screen, by kind of item, for help and for the manual."""

from collections.abc import Sequence

from ctx_tui.app.tui.actions.registry import actions_of
from ctx_tui.app.tui.screens.base import ActionScreen
from ctx_tui.app.tui.screens.dashboard import Dashboard
from ctx_tui.app.tui.screens.review import ReviewScreen
from ctx_tui.state.details.kinds import noun_of

SCREENS: tuple[type[ActionScreen], ...] = (Dashboard, ReviewScreen)
FIELD_KEYS = {"field.newline": "Start a new line", "field.editor": "Write the text in your editor"}


def key_reference(screen: type[ActionScreen], subjects: Sequence[object] = ()) -> dict[str, dict[str, str]]:
    """Under each heading, each id with what it does. The keys for `subjects` come first."""
    groups: dict[str, dict[str, str]] = {}
    for action in sorted(actions_of(screen.OFFERS), key=lambda action: not action.on):
        heading = f"On {noun_of(action.on[0])}" if action.on else "Anywhere"
        groups.setdefault(heading, {})[action.id] = action.help
    fitting = (a for a in actions_of(screen.OFFERS) if any(isinstance(each, a.on) for each in subjects))
    first = (f"On {noun_of(action.on[0])}" for action in fitting)
    return {heading: groups[heading] for heading in (*first, *groups)} | {
        "Move and look": {move.id: move.help for move in screen.MOVES},
        "In a text field": FIELD_KEYS,
    }
