"""What every app of ours shares: its themes, its look, and the terminal's title."""

from typing import Any

from textual.app import App
from textual.theme import Theme

from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.widgets.look import DARK, DARK_LOOK, LIGHT, LIGHT_LOOK, PLAIN_LOOK, Look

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


class ThemedApp(App[str]):
    CSS_PATH = "app.tcss"

    def __init__(self, theme: str) -> None:
        super().__init__()
        for name, colours in (("dark", DARK), ("light", LIGHT)):
            self.register_theme(_theme(name, colours))
        self.theme = f"ctx-{theme}"
        self._blocking: set[str] | None = None

    @property
    def look(self) -> Look:
        return PLAIN_LOOK if self.no_color else DARK_LOOK if self.current_theme.dark else LIGHT_LOOK

    def announce(self, name: str, waiting: int, blocking: set[str]) -> None:
        """Ring for a new item that blocks an agent, and put the count in the title."""
        if self._blocking is None:
            self._write_to_terminal(_PUSH_TITLE)
        elif blocking - self._blocking:
            self.bell()
        self._blocking = blocking
        title = f"({waiting}) " * bool(waiting) + f"ctx-tui · {safe(one_line(name))}"
        if title != self.title:
            self.title = title
            self._write_to_terminal(f"\x1b]2;{title}\x1b\\")

    def exit(self, *args: Any, **kwargs: Any) -> None:
        self._write_to_terminal(_POP_TITLE)
        super().exit(*args, **kwargs)

    def _write_to_terminal(self, sequence: str) -> None:
        if self._driver is not None and not self.is_headless:
            self._driver.write(sequence)
