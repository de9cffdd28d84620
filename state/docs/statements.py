"""Find the claims in Markdown: each heading, paragraph, bullet or table row that cites something."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from ctx_tui.state.code.citation import Citation, parse_citation, parse_link
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import excess, fenced_lines, one_line

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_NESTING = 40
"""A quotation counts one level, and a list two."""
MAX_BRACKETS = 50_000
"""Each may open a link, which is by far the slowest thing to parse."""

_BARE_PATH = re.compile(
    r"(?<![\w/:.-])(?:\.{0,2}[\w-][\w.-]*/|\.\./|\./)+[\w.-]*\w\.[A-Za-z]\w*(?::\d+(?:-\d+)?)?"
)
_HTML_LINK = re.compile(r"""\b(?:href|src)=["']([^"']+)""")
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

    def citations(self) -> Iterator[tuple[Citation, bool]]:
        for ref, is_link in self.refs:
            if citation := parse_link(ref) if is_link else parse_citation(ref):
                yield citation, is_link


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 1}).enable("table")


def find_claims(lines: Sequence[str]) -> list[Statement]:
    """Code fences hold examples, and are left out."""
    _require_within_limits(lines)
    found: dict[tuple[int, int], tuple[str, list[tuple[str, bool]]]] = {}
    section, in_heading = "", False
    for token in _parser().parse("\n".join(lines)):
        if token.map and token.nesting == 1 and token.level >= MAX_NESTING:  # the parser drops what is in it
            raise Refusal(f"the doc is nested too deeply in line {token.map[0] + 1}. Flatten it.")
        if token.type in ("inline", "html_block") and token.map:
            section = token.content if in_heading else section
            found.setdefault((token.map[0], token.map[1]), (section, []))[1].extend(_refs(token))
        in_heading = token.type == "heading_open"
    return [
        Statement(one_line(" ".join(lines[start:stop])), section, start + 1, stop, tuple(dict.fromkeys(refs)))
        for (start, stop), (section, refs) in found.items()
        if refs
    ]


def _require_within_limits(lines: Sequence[str]) -> None:
    past = excess(lines)
    if not past:
        fenced = fenced_lines(lines)
        brackets = sum(line.count("[") for n, line in enumerate(lines) if n not in fenced)
        past = f"over {MAX_BRACKETS:,} square brackets" if brackets > MAX_BRACKETS else ""
    if past:
        raise Refusal(f"the doc has {past}. Split it, or add it to docs.exclude.")


def _refs(block: "Token") -> Iterator[tuple[str, bool]]:
    in_link = False
    for token in block.children or [block]:
        if token.type in ("link_open", "image"):
            target = str(token.attrGet("href") or token.attrGet("src"))
            in_link = token.type == "link_open"
            if parse_link(target):
                yield target, True
        elif token.type == "link_close":
            in_link = False
        elif token.type.startswith("html") and not token.content.lstrip().startswith("<!--"):
            yield from ((target, True) for target in _HTML_LINK.findall(token.content) if parse_link(target))
        elif token.type == "code_inline":
            yield from ((ref, False) for ref in _in_code(token.content, in_link))
        elif token.type == "text" and "/" in token.content and not in_link:
            words = (word for word in token.content.split() if "/" in word and len(word) < 300)
            yield from ((path, False) for word in words for path in _BARE_PATH.findall(word))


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
