"""Markdown: CommonMark with tables."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ctx_tui.state.markup.parts import DocHeading, InlineSpan, Passage, SpanKind
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import excess, fenced_lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

MAX_NESTING = 40
"""A quotation counts one level, and a list two."""
MAX_BRACKETS = 50_000
"""Each may open a link, which is by far the slowest thing to parse."""

_HASHES = re.compile(r" {0,3}(#{1,6})(?:[ \t]+(.*))?")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)[ \t]*")
_OPENS_ANOTHER_BLOCK = re.compile(r" {4}|\t| *(?:[>|<]|[-*+] |\d+[.)] |[-*_= ]+$)")
_HTML_LINK = re.compile(r"""\b(?:href|src)=["']([^"']+)""")


def headings(lines: Sequence[str]) -> list[DocHeading]:
    """Those outside lists and quotations. This reads lines, many times quicker than the parser."""
    found, hidden = [], hidden_lines(lines)
    paragraph = 0  # the index at which the current run of text began
    for index, line in enumerate(lines):
        if index in hidden or not line.strip():
            paragraph = index + 1
        elif match := _HASHES.fullmatch(line):
            title = (match[2] or "").strip()
            unclosed = title.rstrip("#")
            title = unclosed.strip() if unclosed[-1:] in ("", " ", "\t") else title
            found.append(DocHeading(title, len(match[1]), index + 1, index + 1))
            paragraph = index + 1
        elif _UNDERLINE.fullmatch(line):
            text = lines[paragraph:index]
            if text and not any(map(_OPENS_ANOTHER_BLOCK.match, text)):
                title = " ".join(part.strip() for part in text)
                found.append(DocHeading(title, 1 if "=" in line else 2, paragraph + 1, index + 1))
            paragraph = index + 1
    return found


def hidden_lines(lines: Sequence[str]) -> set[int]:
    """The indexes of code fences, frontmatter and comments that start a line."""
    hidden = fenced_lines(lines)
    if len(lines) > 1 and lines[0].rstrip() == "---" and lines[1].strip():
        close = next((n for n in range(1, len(lines)) if lines[n].rstrip() == "---"), -1)
        hidden.update(range(close + 1))
    opened = None
    for index, line in enumerate(lines):
        if opened is None and line.startswith("<!--") and index not in hidden:
            opened = index
        if opened is not None and "-->" in line:
            hidden.update(range(opened, index + 1))
            opened = None
    return hidden


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 1}).enable("table")


def passages(lines: Sequence[str]) -> list[Passage]:
    _require_within_limits(lines)
    found: dict[tuple[int, int], list[InlineSpan]] = {}
    for token in _parser().parse("\n".join(lines)):
        if token.map and token.nesting == 1 and token.level >= MAX_NESTING:  # the parser drops what is in it
            raise Refusal(f"the doc is nested too deeply in line {token.map[0] + 1}. Flatten it.")
        if token.type in ("inline", "html_block") and token.map:
            found.setdefault((token.map[0], token.map[1]), []).extend(_spans(token))
    return [Passage(start + 1, stop, tuple(spans)) for (start, stop), spans in found.items()]


def _require_within_limits(lines: Sequence[str]) -> None:
    past = excess(lines)
    if not past:
        fenced = fenced_lines(lines)
        brackets = sum(line.count("[") for n, line in enumerate(lines) if n not in fenced)
        past = f"over {MAX_BRACKETS:,} square brackets" if brackets > MAX_BRACKETS else ""
    if past:
        raise Refusal(f"the doc has {past}. Split it, or add it to docs.exclude.")


def _spans(block: "Token") -> Iterator[InlineSpan]:
    in_link = False
    for token in block.children or [block]:
        if token.type in ("link_open", "image"):
            in_link = token.type == "link_open"
            yield InlineSpan(SpanKind.LINK, str(token.attrGet("href") or token.attrGet("src") or ""))
        elif token.type == "link_close":
            in_link = False
        elif token.type.startswith("html") and not token.content.lstrip().startswith("<!--"):
            yield from (InlineSpan(SpanKind.LINK, target) for target in _HTML_LINK.findall(token.content))
        elif token.type == "code_inline":
            yield InlineSpan(SpanKind.CODE, token.content, in_link)
        elif token.type == "text":
            yield InlineSpan(SpanKind.TEXT, token.content, in_link)
