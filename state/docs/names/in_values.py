"""The values that a doc states: minimum versions, the tags of images, and defaults."""

import re
from collections.abc import Iterator

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.mention import Mention

_LANGUAGES = {"python": "Python", "rust": "Rust", "msrv": "Rust", "rustc": "Rust", "go": "Go", "node": "Node"}
_NAMES_A_LANGUAGE = re.compile("|".join(_LANGUAGES))
_VERSION = re.compile(
    r"(?i)(?<![a-z\d])(?<!cargo-)(python|rustc?|msrv|go|node)(?:\.?js)?\b(?:\]\([^)]*\))?"
    r"(?:, and requires| installed)?[\s*`:(\[\]\\]{0,6}(?:versions? |is )?"
    r"(>=|≥|at least)?[ `*\[]{0,3}v?(\d+(?:\.\d+)?)(?:\.[\dx]+)*[`*_]{0,2}"
    r"(\+|(?: \(\w+\))? (?:or|and) (?:later|newer|higher|above|greater|up)"
    r"|(?: to | through | ?[-\u2013] ?)\d+\.\d+)?"
)
_STATES_A_MINIMUM = re.compile(r"(?i)minimum|at least|requires?\b|msrv|pinned")
_NEEDS = re.compile(
    r"(?i)minimum|at least|requir|msrv|need|support|install|must|to build|compatible|compiles|runs on"
)
_OF_A_RELEASE = re.compile(
    r"(?i)\d\.[\dx]+\+? (?:requires|supports)|\blast (?:\w+ ){0,2}(?:to |that )?support|\w==\d"
    r"|\b(?:not|un) ?supported|\bversions? \d[\d.x-]* (?:requires?|supports?)|\d\.x\W* releases"
)
"""The version is that of one release of ours, or is ruled out."""
_IMAGE = re.compile(r"(?<![\w/:.-])([a-z][\w/.-]*):(\d[\w.-]*\w)")
_DEFAULT = re.compile(r"""(?i)\bdefaults?(?: value)?[*_]{0,2}(?: to| is|:)[ *_]*[`"']*(-?[\w./-]*\w)""")
_SETTING = re.compile(r"[\s*+|#>-]*?[\[`*]*(?:-\w[`, /]+)?(?:[\w-]+\.)*(--[a-z][\w-]+|[A-Za-z][\w-]{3,})")
_LITERAL_CELL = re.compile(r"""\s*[`"']*(-?[\w./-]*\w)[`"']*\s*""")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s:-]*\|[\s|:-]*")


class Values:
    """Reads the passages of one doc in order, since a heading or a table's head may name what follows."""

    def __init__(self) -> None:
        self._setting = ""
        self._column = 0
        """Of the defaults, in the table being read. The first holds the settings."""

    def mentions(self, text: str, next_line: str) -> Iterator[Mention]:
        lower = text.lower()
        yield from _versions(text) if _NAMES_A_LANGUAGE.search(lower) else ()
        for image, tag in _IMAGE.findall(text) if ":" in text else ():
            yield Mention(NameKind.IMAGE, tag, image, f"{image}:{tag}")
        if text.startswith("#"):
            alone = _SETTING.fullmatch(text.rstrip("`"))
            self._setting = alone[1] if alone else ""
        if "|" not in text:
            self._column = 0
        elif _TABLE_RULE.fullmatch(next_line):
            heads = [cell.strip(" *") for cell in _cells(lower)]
            self._column = next((n for n, head in enumerate(heads) if head.startswith("default")), 0)
        elif self._column:
            yield from self._default_in_row(text)
        if "default" in lower:
            yield from self._default_in_prose(text)

    def _default_in_row(self, text: str) -> Iterator[Mention]:
        cells = _cells(text)
        setting = _SETTING.match(cells[0])
        value = _LITERAL_CELL.fullmatch(cells[self._column]) if cells[self._column :] else None
        if setting and value:
            row = "|".join((*cells[: self._column], value.string[: value.end(1)]))
            yield Mention(NameKind.DEFAULT, value[1], setting[1], row[setting.start(1) :])

    def _default_in_prose(self, text: str) -> Iterator[Mention]:
        defaults = list(_DEFAULT.finditer(text))
        if len(defaults) != 1:
            return
        lead = text[: defaults[0].start()]
        if code := re.search(r"`[^`]+`", lead):
            named = _SETTING.match(code[0])
            setting = named[1] if named else ""
        else:
            setting = self._setting
        if setting:
            yield Mention(NameKind.DEFAULT, defaults[0][1], setting, defaults[0][0])


def _cells(row: str) -> list[str]:
    return re.split(r"(?<!\\)\|", row.removeprefix("|"))


def _is_little_else(text: str, version: re.Match[str]) -> bool:
    """As in a list of what is needed."""
    return len(text) < 100 and len(text[: version.start()].split()) <= 3


def _versions(text: str) -> Iterator[Mention]:
    for match in _VERSION.finditer(text):
        lead = text[max(match.start() - 60, 0) : match.end()]
        around = lead + text[match.end() : match.end() + 60]
        is_whole = "." in match[3] or match[1].lower() == "node"
        if not is_whole or re.search(r"(?i)\byour\b|e\.g\.|example", lead) or _OF_A_RELEASE.search(around):
            continue
        is_bare_bound = (match[2] or match[4]) and _is_little_else(text, match) and not text.startswith("|")
        if is_bare_bound or (
            _NEEDS.search(around) if match[2] or match[4] else _STATES_A_MINIMUM.search(lead)
        ):
            # It may be what one feature or one case needs.
            is_an_aside = text[: match.start()].lower().endswith(("(", "for ", "you use ", "on ", "with "))
            language, spelled = _LANGUAGES[match[1].lower()], " ".join(match[0].split())
            yield Mention(NameKind.VERSION, match[3], language, spelled, is_an_aside)
