"""Keep what a hook says within every host's limit. Past about 10,000 bytes, a model gets only a preview."""

import os

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.checksum import checksum

LIMIT = 9000
"""In bytes, which are never fewer than characters. It leaves room for our own opening and closing lines."""

_MORE = "ctx-tui has more for you, which follows with your next tool call."
_CONTINUED = "(continued)\n"
_LEAST_ROOM = 1000
_HOSTS_LIMIT = 9800


def for_an_agent(text: str) -> str:
    """With control characters made visible. Only a refusal that quotes a huge command can still be cut."""
    return _start_of(_visible(text), _HOSTS_LIMIT)


def _visible(text: str) -> str:
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    from ctx_tui.state.repo.text import safe

    return "\t".join(map(safe, text.replace("\r\n", "\n").split("\t")))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _start_of(text: str, size: int) -> str:
    return text.encode(errors="replace")[:size].decode(errors="ignore")


class Portion:
    """One reply's share of the news. What is not wholly in it stays undelivered."""

    def __init__(self, bookmark: str, occasion: str, beside: str) -> None:
        """The `bookmark` file says how much of a long text has gone. A new `occasion` starts it again."""
        self._bookmark, self._occasion, self._texts = bookmark, occasion, list[str]()
        self._room = max(LIMIT - _size(_visible(beside)), _LEAST_ROOM)
        self.is_full = False

    def take(self, text: str) -> bool:
        """Whether the last of it is in."""
        if self.is_full:
            return False
        name, text = checksum(self._occasion + text), _visible(text)
        marked, _, count = locate.first_line(self._bookmark).partition(" ")
        sent = int(count) if marked == name and count.isdecimal() else 0
        opening, rest = _CONTINUED if sent else "", text[sent:]
        if _size(rest) <= self._room:
            self._texts.append(opening + rest)
            self._room -= _size(opening + rest) + len("\n\n")
            if sent:
                os.unlink(self._bookmark)
            return True
        self.is_full = True
        if not self._texts:
            part = _start_of(rest, self._room)
            part = part[: max(part.rfind(gap, len(part) // 2) for gap in "\n ") + 1] or part
            locate.replace_file(self._bookmark, f"{name} {sent + len(part)}")
            self._texts.append(opening + part)
        return False

    def text(self) -> str:
        return "\n\n".join([*self._texts, _MORE] if self.is_full else self._texts)
