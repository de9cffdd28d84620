"""What a screen declares, so that the app can turn its keys into moves and actions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.screen import Screen

from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.look import Look
from ctx_tui.widgets.row import Row


class Move(NamedTuple):
    """Changes what is shown, never a file."""

    id: str
    runs: str
    """A Textual action of the screen, or of the app if it starts with `app.`."""
    help: str
    in_palette: bool = False


SCROLLING = (
    Move("cursor.down", "step(1)", "Down"),
    Move("cursor.up", "step(-1)", "Up"),
    Move("cursor.top", "step(-1000000)", "To the top"),
    Move("cursor.bottom", "step(1000000)", "To the bottom"),
    Move("cursor.page-down", "page(1)", "A page down"),
    Move("cursor.page-up", "page(-1)", "A page up"),
    Move("detail.down", "scroll_detail(3)", "Scroll the detail down"),
    Move("detail.up", "scroll_detail(-3)", "Scroll the detail up"),
)
EVERYWHERE = (
    Move("app.help", "app.help", "Show the keys", in_palette=True),
    Move("app.palette", "app.palette", "Find any action by name"),
    Move("app.quit", "app.quit", "Quit", in_palette=True),
)


def key_of(event: events.Key) -> str:
    """As the key map spells it: the character itself, if the key types one."""
    is_plain = event.key.rpartition("+")[0] in ("", "shift") and event.key != "space"
    return event.character if event.character and event.is_printable and is_plain else event.key


def move_for(key: str, moves: Sequence[Move]) -> Move | None:
    return next((move for move in moves if key in keys.of(move.id)), None)


class ActionScreen(Screen[None]):
    """A screen with items that actions apply to. The app feeds it snapshots, and takes its keys in order."""

    MOVES: ClassVar[Sequence[Move]] = ()
    OFFERS: ClassVar[Sequence[str] | None] = None
    """The ids of its actions. None is those of the dashboard."""

    def __init__(self, snapshot: Snapshot, look: Look) -> None:
        super().__init__()
        self.snapshot, self.look = snapshot, look
        self.is_typing = False
        """While it is set, `take_typing` gets every key."""

    @property
    def chosen(self) -> Sequence[Row]:
        """The items that an action would apply to."""
        raise NotImplementedError

    @property
    def subjects(self) -> list[object]:
        return [row.subject for row in self.chosen]

    def take_typing(self, event: events.Key | events.Paste) -> None:
        raise NotImplementedError

    def take_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot

    def files_changed(self) -> None:
        """Some file has, which the snapshot may not show."""

    async def settled(self) -> None:
        """Returns once all that this screen was saving is saved."""

    def seek(self, is_wanted: Callable[[object], bool]) -> None:
        """Go to the first such item that waits on the human, if this screen can."""

    def after_writing(self) -> None:
        """A preview that was opened here has been confirmed."""
