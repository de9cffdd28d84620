"""The two themes, and the styles that text is drawn in."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from rich.style import Style

DARK = {
    "background": "#14161f",
    "surface": "#1b1e2b",
    "panel": "#272c3f",
    "foreground": "#d5daea",
    "muted": "#8a92ad",
    "border": "#3a4160",
    "accent": "#8ab0ff",
    "info": "#6fd0dd",
    "good": "#8fd694",
    "warn": "#f0c674",
    "bad": "#ff8591",
    "added": "#1c3029",
    "removed": "#38212b",
    "added-word": "#2b5640",
    "removed-word": "#682f3d",
}
LIGHT = {
    "background": "#fafaf7",
    "surface": "#f0f0ec",
    "panel": "#dfe4f2",
    "foreground": "#24283b",
    "muted": "#626a83",
    "border": "#b8bdcd",
    "accent": "#2a56c6",
    "info": "#0b6e80",
    "good": "#1f7536",
    "warn": "#8f5a00",
    "bad": "#c0283c",
    "added": "#dff3e2",
    "removed": "#fbe3e5",
    "added-word": "#aee3b8",
    "removed-word": "#f5b8be",
}
TERMINAL = {"accent": "blue", "info": "cyan", "good": "green", "warn": "yellow", "bad": "red"}


_style = cache(Style)


class Look(NamedTuple):
    """Without colours, as under NO_COLOR, weight and words carry the meaning."""

    colours: Mapping[str, str]
    syntax_theme: str = ""

    def tone(self, name: str, *, bold: bool = False) -> Style:
        if name in self.colours:
            return _style(color=self.colours[name], bold=bold or None)
        return _style(
            bold=bold or name in ("bad", "accent") or None,
            dim=(name in ("muted", "border") and bool(self.colours)) or None,
        )

    def fill(self, name: str) -> Style:
        return _style(bgcolor=self.colours.get(name))

    @property
    def cursor(self) -> Style:
        return self.fill("panel") if "panel" in self.colours else Style(reverse=True)


PLAIN_LOOK = Look({})
DARK_LOOK = Look(DARK, "one-dark")
LIGHT_LOOK = Look(LIGHT, "friendly")
TERMINAL_LOOK = Look(TERMINAL, "ansi_dark")
