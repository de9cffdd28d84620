"""Find the statements in a doc: each heading, paragraph, bullet or table row that cites something."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctx_tui.state.code.citation import Citation, parse_citation, parse_link
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.markup.parts import DocHeading, InlineSpan, Passage, SpanKind
from ctx_tui.state.repo.text import one_line

_BARE_PATH = re.compile(
    r"(?<![\w/:.-])(?:\.{0,2}[\w-][\w.-]*/|\.\./|\./)+[\w.-]*\w\.[A-Za-z]\w*(?::\d+(?:-\d+)?)?"
)
_FILES_WITHOUT_SUFFIX = ("Makefile", "Dockerfile", "Justfile", "justfile", "Rakefile", "Gemfile", "Procfile")


@dataclass(frozen=True)
class Statement:
    text: str
    section: str
    start: int
    end: int
    refs: tuple[tuple[str, bool], ...]
    """What it may cite, each with whether it is the target of a link."""

    @property
    def key(self) -> str:
        """Survives rewrapping, and moves within the doc."""
        return digest([self.text.lstrip("-*+0123456789.># ")])[:12]

    def covers(self, line: int) -> bool:
        return line in range(self.start, self.end + 1)

    def citations(self) -> Iterator[tuple[Citation, bool]]:
        for ref, is_link in self.refs:
            if citation := parse_link(ref) if is_link else parse_citation(ref):
                yield citation, is_link


def find_statements(
    lines: Sequence[str], headings: Sequence[DocHeading], passages: Sequence[Passage]
) -> list[Statement]:
    """Code fences hold examples, and are left out."""
    starts, found = [heading.start for heading in headings], []
    for passage in passages:
        if refs := tuple(dict.fromkeys(ref for span in passage.spans for ref in _refs(span))):
            above = bisect_right(starts, passage.start)
            text = one_line(" ".join(lines[passage.start - 1 : passage.end]))
            section = headings[above - 1].title if above else ""
            found.append(Statement(text, section, passage.start, passage.end, refs))
    return found


def _refs(span: InlineSpan) -> list[tuple[str, bool]]:
    if span.kind is SpanKind.LINK:
        return [(span.text, True)] if parse_link(span.text) else []
    if span.kind in (SpanKind.CODE, SpanKind.OBJECT):
        return [(ref, False) for ref in _in_code(span.text, span.is_label)]
    if span.is_label or span.kind is SpanKind.LABEL:
        return []
    words = (word for word in span.text.split() if "/" in word and len(word) < 300)
    return [(path, False) for word in words for path in _BARE_PATH.findall(word)]


def _in_code(code: str, in_link: bool) -> list[str]:
    citation = parse_citation(code)
    if citation and (citation.symbol or citation.or_symbol):
        return [code]
    if code.startswith("/") and "." not in code:  # a URL path, or a place on the reader's machine
        return []
    if in_link or len(code) > 500:  # a link's own target says more than its label
        return []
    is_path = citation and (
        re.search(r"[/\\]|\.[A-Za-z]", citation.path) or citation.path in _FILES_WITHOUT_SUFFIX
    )
    return ([code] if is_path else []) + (_BARE_PATH.findall(code) if " " in code else [])
