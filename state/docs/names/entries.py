"""A list or table of names. If the code has most of its other entries, it should have this one."""

import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import STAND_IN, Stray, is_distinctive, is_nowhere
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.settings import A_VENDORS
from ctx_tui.state.docs.names.slips import nearest_home, slips_of
from ctx_tui.state.docs.names.views import RepoView

_LISTED_KINDS = (NameKind.SYMBOL, NameKind.KEY, NameKind.VARIABLE, NameKind.FLAG)

_MARKED = re.compile(r"\s*(?:[-*+] |\| *|#+ )+[`*_\[@.]*(?:-\w[`, /]+)?")
"""What opens a bullet, a row or a heading."""
_UNMARKED = re.compile(r"(?:``|\s*(?:-\w, )?(?=--))(?:[\w.-]+)(?:``)?(?: [A-Z<\[]\S*| \w+)?(?:$|  )")
"""A term of reStructuredText, or a line of a program's help."""
_PEERS, _FEWEST_PEERS, _MOST = 8, 4, 0.7
_REACH = 100
"""How many entries on each side are looked at, which keeps a huge table quick."""


class Entries:
    """Those of one doc."""

    def __init__(
        self, lines: Sequence[str], mentions: Mapping[Mention, Sequence[int]], missing: Collection[Mention]
    ) -> None:
        self._lines = lines
        self._entries: dict[int, tuple[str, str]] = {}
        """By line, the markup that opens it and the name that follows."""
        self._found: set[str] = set()
        for mention in (each for each in mentions if each.kind in _LISTED_KINDS):
            if mention not in missing:
                self._found.add(mention.name)
            for line in mentions[mention]:
                if (opening := _opening(lines[line - 1], mention.name)) is not None:
                    self._entries[line] = opening, mention.name
        self._places = sorted(self._entries)

    def lists_as_ours(self, mention: Mention, line: int) -> bool:
        """Whether it is an entry there, is missing in every role, and the nearest other entries are not."""
        (opening, listed), name = self._entries.get(line, ("", "")), mention.name
        if listed != name or name in self._found or mention.kind not in _LISTED_KINDS:
            return False
        place = bisect_left(self._places, line)
        around = self._places[max(place - _REACH, 0) : place + _REACH]
        alike = (n for n in around if self._entries[n][0] == opening and self._entries[n][1] != name)
        nearest = sorted(alike, key=lambda n: abs(n - line))[:_PEERS]
        peers = {self._entries[n][1] for n in nearest if "#" in opening or self._are_in_one_section(n, line)}
        return len(peers) >= _FEWEST_PEERS and len(peers & self._found) >= _MOST * len(peers)

    def _are_in_one_section(self, *lines: int) -> bool:
        return not any(line.startswith("#") for line in self._lines[min(lines) : max(lines)])


def _opening(text: str, name: str) -> str | None:
    """None unless the name is what the line describes."""
    opening, _, rest = text.partition(name)
    is_entry = _MARKED.fullmatch(opening) or (_UNMARKED.match(text) and len(opening.strip()) <= 3)
    is_a_sentence = re.match(r"(?:\(\))?`+ [a-z]", rest)
    return re.sub(r"-\w[`, /]+| +", "", opening) if is_entry and not is_a_sentence else None


def stray_entry(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """One name of ours must be much like it, since a list may also have a library's or a server's names."""
    bare = mention.name.lstrip("-")
    if not is_distinctive(bare) or STAND_IN.search(bare) or not is_nowhere(view, bare.removeprefix("no-")):
        return None
    if A_VENDORS.match(bare) or RULE_OF[mention.kind].lingers(view, mention, ""):
        return None
    if re.search(rf"[(,] ?{re.escape(bare)}[,)]", view.file(doc).whole_text):
        return None  # the doc's own name for a parameter
    slips = slips_of(view, mention, doc)
    if len(slips) == 1 and not view.file(doc).spells(slips[0].successor):
        return slips[0]
    source = nearest_home(view, mention, doc)
    return Stray(source) if source else None
