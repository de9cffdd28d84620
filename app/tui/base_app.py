"""What every app of ours shares: its themes, the terminal's title, and leaving the terminal as it was."""

import asyncio
import os
import shutil
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from textual.app import App
from textual.events import Resize
from textual.geometry import Size
from textual.theme import Theme

from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.textual_patches import PatchedApp
from ctx_tui.state.repo import ui_priority
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.widgets.look import DARK, DARK_LOOK, LIGHT, LIGHT_LOOK, PLAIN_LOOK, Look

DIALOG_BREAKPOINTS = [(0, "-narrow"), (104, "-wide")]
"""With no room around it, a dialog takes the whole screen."""

OVERLAY_STYLES = Path(__file__).with_name("overlays.tcss")

_HANG_UP_SECONDS, _TERMINAL_CHECK_SECONDS = 10, 1
_PUSH_TITLE, _POP_TITLE = "\x1b[22;0t", "\x1b[23;0t"


def _theme(name: str, colours: dict[str, str]) -> Theme:
    return Theme(
        f"ctx-{name}",
        colours["accent"],
        warning=colours["warn"],
        error=colours["bad"],
        success=colours["good"],
        foreground=colours["foreground"],
        background=colours["background"],
        surface=colours["surface"],
        panel=colours["panel"],
        dark=name == "dark",
        variables={"frame": colours["border"], "faint": colours["muted"]},
    )


class BaseApp(PatchedApp):
    CSS_PATH = Path(__file__).with_name("app.tcss")

    def __init__(self, theme: str) -> None:
        super().__init__()
        keys.load()
        for name, colours in (("dark", DARK), ("light", LIGHT)):
            self.register_theme(_theme(name, colours))
        # Assigning the theme would have every stylesheet parsed a second time.
        self.set_reactive(App.theme, f"ctx-{theme}")
        self.stylesheet.set_variables(self.get_css_variables())
        self.update_classes({"-dark-mode": theme == "dark", "-light-mode": theme != "dark"}, update=False)
        self._announced: set[str] | None = None

    @property
    def look(self) -> Look:
        return PLAIN_LOOK if self.no_color else DARK_LOOK if self.current_theme.dark else LIGHT_LOOK

    def announce(self, name: str, waiting: int, urgent: Sequence[str]) -> list[str]:
        """The title gets the count. Returns the urgent items that are new since the app opened."""
        new = [] if self._announced is None else [key for key in urgent if key not in self._announced]
        if self._announced is None:
            self.write_to_terminal(_PUSH_TITLE)
        self._announced = {*(self._announced or ()), *urgent}
        title = (f"({waiting}) " if waiting else "") + f"ctx-tui · {safe(one_line(name))}"
        if title != self.title:
            self.title = title
            self.write_to_terminal(f"\x1b]2;{title}\x1b\\")
        return new

    def ring(self, title: str, text: str) -> None:
        from ctx_tui.app.tui.notifications import desktop_notification

        self.bell()
        self.write_to_terminal(desktop_notification(f"ctx-tui · {title}", text, os.environ))

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self.write_to_terminal(_POP_TITLE)
        super().exit(*args, **kwargs)

    def run_to_end(self) -> str | None:
        """The terminal is restored before this returns or raises."""
        ui_priority.take_short_turns()
        asyncio.run(_run_until_signalled(self))
        self.raise_any_failure()
        return self.return_value

    def on_resize(self, event: Resize) -> None:
        """Textual's signal handler can interrupt itself and report an older size last, so ask again.

        A size with pixels came from the terminal's own output, in order.
        """
        if event.pixel_size is None and not (self.is_headless or self.is_web):
            event.size = event.virtual_size = event.container_size = Size(*shutil.get_terminal_size())


async def _run_until_signalled(app: BaseApp) -> None:
    loop = asyncio.get_running_loop()

    def leave(number: int, _: object) -> None:
        if not os.isatty(1):
            _abandon_terminal()
        loop.call_soon_threadsafe(lambda: app.exit(return_code=128 + number))

    def leave_if_hung_up() -> None:
        """No SIGHUP comes to a process in another session, and Textual would read end-of-file for ever."""
        if os.isatty(0):
            loop.call_later(_TERMINAL_CHECK_SECONDS, leave_if_hung_up)
        else:
            leave(signal.SIGHUP, None)

    if os.isatty(0):
        leave_if_hung_up()
    earlier = {number: signal.signal(number, leave) for number in (signal.SIGTERM, signal.SIGHUP)}
    try:
        await app.run_async()
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _abandon_terminal() -> None:
    """Its window was closed. Textual can block for ever after a failed write, so an alarm stands by."""
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(nowhere, descriptor)
    signal.alarm(_HANG_UP_SECONDS)
