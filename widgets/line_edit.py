"""One line being typed, with a cursor. Unlike an input widget, it takes each key at once, in order."""

from typing import NamedTuple

from textual import events

from ctx_tui.state.repo.text import one_line


class LineEdit(NamedTuple):
    before: str = ""
    after: str = ""
    """The text from the cursor on."""

    @property
    def text(self) -> str:
        return self.before + self.after

    def taking(self, event: events.Key | events.Paste) -> "LineEdit":
        before, after = self.before, self.after
        if isinstance(event, events.Paste):
            return LineEdit(before + one_line(event.text), after)
        word_start = before.rstrip().rfind(" ") + 1
        rest_of_word = len(after) - len(after.lstrip()) + len(after.lstrip().partition(" ")[0])
        match event.key:
            case "left" | "ctrl+b":
                return self._at(max(len(before) - 1, 0))
            case "right" | "ctrl+f":
                return self._at(len(before) + 1)
            case "ctrl+left" | "alt+left" | "alt+b":
                return self._at(word_start)
            case "ctrl+right" | "alt+right" | "alt+f":
                return self._at(len(before) + rest_of_word)
            case "home" | "ctrl+a":
                return self._at(0)
            case "end" | "ctrl+e":
                return LineEdit(self.text)
            case "backspace":
                return LineEdit(before[:-1], after)
            case "delete" | "ctrl+d":
                return LineEdit(before, after[1:])
            case "ctrl+w" | "alt+backspace":
                return LineEdit(before[:word_start], after)
            case "ctrl+u":
                return LineEdit("", after)
            case "ctrl+k":
                return LineEdit(before)
            case "escape" | "ctrl+c":
                return LineEdit()
        return LineEdit(before + event.character, after) if event.is_printable and event.character else self

    def _at(self, index: int) -> "LineEdit":
        return LineEdit(self.text[:index], self.text[index:])


def ends_typing(event: events.Key | events.Paste) -> bool:
    return isinstance(event, events.Key) and event.key in ("enter", "escape", "ctrl+c")
