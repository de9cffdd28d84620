"""reStructuredText, with the roles and directives of Sphinx.

It is read by line: docutils drops the text of directives that it does not know, and keeps no line for a role.
"""

import re
from collections.abc import Iterator, Sequence

from ctx_tui.state.markup import sphinx
from ctx_tui.state.markup.parts import DocHeading, InlineSpan, Passage, SpanKind
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import excess

_ADORNMENT = re.compile(r"""([-=~^"'`#*+:._<>])\1{2,}\s*""")
_DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]+\| )?([\w:-]+):: ?(.*)")
_TARGET = re.compile(r"\.\. +_`?([^:`]+)`?:\s*(\S*)")
_OPENS_AN_ITEM = re.compile(r"[-*+] |\d+\. |#\. |\||:[\w -]+: ")
_NO_FILE = re.compile(r"(?:_|<[\w.+-]+@[\w.-]+)>$")
"""The name of a target, or a mail address."""
_INLINE = re.compile(
    r"``(?P<literal>.{1,500}?)``|(?::(?P<role>[\w:-]{1,40}):)?`(?P<text>[^`]{1,500})`(?P<link>__?)?"
)


def headings(lines: Sequence[str]) -> list[DocHeading]:
    """A style of underline takes the next level when it is first met."""
    found: list[DocHeading] = []
    styles: dict[tuple[str, bool], int] = {}
    for index in range(1, len(lines)):
        title, above = lines[index - 1], lines[index - 2] if index > 1 else ""
        if not _ADORNMENT.fullmatch(lines[index]) or not title.strip() or _ADORNMENT.fullmatch(title):
            continue
        has_overline = above.rstrip() == lines[index].rstrip() and not (found and found[-1].end == index - 1)
        if has_overline or not title[0].isspace():
            level = styles.setdefault((lines[index][0], has_overline), len(styles) + 1)
            found.append(DocHeading(title.strip(), level, index - 1 if has_overline else index, index + 1))
    return found


def anchors(lines: Sequence[str]) -> list[str]:
    targets = (_TARGET.fullmatch(line.strip()) for line in lines)
    titles = [heading.title for heading in headings(lines)]
    # An id of docutils starts at the first letter.
    unnumbered = [re.sub(r"^[\W\d]+", "", title) for title in titles if title[:1].isdigit()]
    return [*titles, *unnumbered, *(match[1] for match in targets if match)]


def passages(lines: Sequence[str]) -> list[Passage]:
    if past := excess(lines):
        raise Refusal(f"the doc has {past}. Split it, or add it to docs.exclude.")
    found: list[Passage] = []
    index = 0
    while index < len(lines):
        text = lines[index].strip()
        if not text or _ADORNMENT.fullmatch(text):
            index += 1
        elif text == ".." or text.startswith(".. "):
            index = _explicit_markup(lines, index, found)
        else:
            index = _paragraph(lines, index, found)
    return found


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block_end(lines: Sequence[str], start: int, indent: int) -> int:
    """The index after the lines from `start` that are blank or lie deeper than `indent`."""
    outside = (n for n in range(start, len(lines)) if lines[n].strip() and _indent(lines[n]) <= indent)
    return next(outside, len(lines))


def _explicit_markup(lines: Sequence[str], index: int, found: list[Passage]) -> int:
    """Adds a directive, a target or a comment, and returns the index to go on from."""
    text, line = lines[index].strip(), index + 1
    directive = _DIRECTIVE.fullmatch(text)
    name, argument = directive.groups() if directive else ("", "")
    if directive and name != "toctree" and not sphinx.holds_code(name):
        found.append(Passage(line, line, (*sphinx.directive_spans(name, argument), *_spans(argument))))
        return line
    end = _block_end(lines, line, _indent(lines[index]))
    if name == "toctree":
        found += [Passage(n + 1, n + 1, tuple(sphinx.entry_spans(lines[n]))) for n in range(line, end)]
    elif directive:
        found.append(Passage(line + 1, end, language=sphinx.language_in(name, argument)))
    elif (target := _TARGET.fullmatch(text)) and target[2]:
        found.append(Passage(line, line, (InlineSpan(SpanKind.LINK, target[2]),)))
    return end


def _paragraph(lines: Sequence[str], start: int, found: list[Passage]) -> int:
    """Adds it, with the literal block that a closing `::` announces."""
    stop = start + 1
    while stop < len(lines) and (text := lines[stop].strip()):
        if _OPENS_AN_ITEM.match(text) or _ADORNMENT.fullmatch(text) or text.startswith((".. ", "+-", "+=")):
            break
        stop += 1
    text = " ".join(line.strip() for line in lines[start:stop])
    if text.startswith(">>> "):
        found.append(Passage(start + 1, stop, language="python"))
        return stop
    found.append(Passage(start + 1, stop, tuple(_spans(text))))
    if not text.endswith("::"):
        return stop
    bullet = _OPENS_AN_ITEM.match(lines[stop - 1].lstrip())
    end = _block_end(lines, stop, _indent(lines[stop - 1]) + (bullet.end() if bullet else 0))
    found.append(Passage(stop + 1, end, language=""))
    return end


def _spans(text: str) -> Iterator[InlineSpan]:
    position = 0
    for match in _INLINE.finditer(text):
        yield InlineSpan(SpanKind.TEXT, text[position : match.start()])
        position = match.end()
        if match["role"]:
            yield from sphinx.role_spans(match["role"], match["text"])
        elif not match["link"]:
            yield InlineSpan(SpanKind.CODE, match["literal"] or match["text"])
        elif match["text"].endswith(">") and not _NO_FILE.search(match["text"]):
            yield InlineSpan(SpanKind.LINK, sphinx.target_in(match["text"]))
    yield InlineSpan(SpanKind.TEXT, text[position:])
