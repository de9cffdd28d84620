"""Markdown: CommonMark with tables, the roles and directives of MyST, and MDX."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from ctx_tui.state.markup import rst, sphinx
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
_HTML_CODE = re.compile(r"<code>([^<]+)</code>")
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}\s*(.*)")
_NEEDS_THE_PARSER = re.compile(r"[\[<`]")
_PLAIN_CODE = re.compile(r"(?<![`}\\])`(?! )[^`\n]+`(?!`)")
"""No role, no escape, and nothing to trim."""
_ROLE = re.compile(r"\{([\w:-]+)\}$")
_MDX_COMMENT = re.compile(r"(?m)^\{/\*(?:[^*{]|\*(?!/\})|\{(?!/\*))*+\*/\}")
_EMOJI = re.compile(r"(?<!\S):\w+:")
_AUTODOC = re.compile(r"::: +([\w.]+\.\w+)")
_INDENTS_ITS_TEXT = ("!!! ", "??? ", "???+ ", '=== "')
"""The admonitions and tabs of MkDocs."""
_EXPLICIT_ANCHOR = re.compile(
    r"""\b(?:id|name)=["']?([^"'\s>]+)|\{:? ?(?:\.[\w-]+ )*#([^\s}]+)|^\(([^()\s]+)\)=""", re.MULTILINE
)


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


def anchors(lines: Sequence[str]) -> list[str]:
    """What may follow a `#` in a link to this doc."""
    unquoted = [line.lstrip("> \t").rstrip() for line in lines]  # which may take a fence for another's end
    by_line = {heading.end: heading.title for text in (unquoted, lines) for heading in headings(text)}
    titles = [title for _, title in sorted(by_line.items())]
    plain = [
        re.sub(
            r"<a [^<>]*></a> ?|<\w+ [^<>`]*/> ?|\]\([^()]*\)|\]\[[^\[\]]*\]"
            r"|</?[a-z][^<>`]*>(?![^`]*`)| *\{[^{}]*\}$",
            "",
            title,
        ).strip()
        for title in titles
    ]
    # A site may draw a closing `[tag]` as a badge, and leave it out of the anchor.
    untagged = [title.rpartition(" [")[0] for title in plain if title.endswith("]") and " [" in title]
    signatures = [title for title in titles if "][," in title]  # optional arguments, and no link
    pictured = [_EMOJI.sub("", title) for title in plain if _EMOJI.search(title)]
    return [
        *plain,
        *untagged,
        *pictured,
        *signatures,
        *map("".join, _EXPLICIT_ANCHOR.findall("\n".join(lines))),
    ]


@cache
def _parser(*, indented_code: bool, html_blocks: bool) -> "MarkdownIt":
    """It leaves the inline text unparsed, as most of that holds no code and no link."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 1}).enable("table")
    parser.core.ruler.disable("inline")
    parser.block.ruler.disable([] if indented_code else ["code"])
    parser.block.ruler.disable([] if html_blocks else ["html_block"])
    return parser


def passages(lines: Sequence[str]) -> list[Passage]:
    _require_within_limits(lines)
    indents_text = any(line.lstrip().startswith(_INDENTS_ITS_TEXT) for line in lines)
    return _passages(_parser(indented_code=not indents_text, html_blocks=True), lines, 0, 0)


def mdx_passages(lines: Sequence[str]) -> list[Passage]:
    """In MDX, what a component holds is Markdown at any indent."""
    _require_within_limits(lines)
    shown = _MDX_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), "\n".join(lines)).split("\n")
    text = ["" if line.strip().startswith("<") and _is_bare_tag(line) else line for line in shown]
    return _passages(_parser(indented_code=False, html_blocks=False), text, 0, 0)


def _is_bare_tag(line: str) -> bool:
    return bool(re.fullmatch(r"\s*</?\w+>\s*", line))


def _passages(parser: "MarkdownIt", lines: Sequence[str], offset: int, depth: int) -> list[Passage]:
    """`offset` lines come before these, which lie in `depth` directives."""
    prose: dict[tuple[int, int], list[InlineSpan]] = {}
    found: list[Passage] = []
    definitions: dict[str, object] = {}
    for token in parser.parse("\n".join(lines), definitions):
        if token.map is None:
            continue
        start, stop = offset + token.map[0], offset + token.map[1]
        if (token.nesting == 1 and token.level >= MAX_NESTING) or depth >= MAX_NESTING:
            raise Refusal(f"the doc is nested too deeply in line {start + 1}. Flatten it.")
        if token.type == "inline":
            prose.setdefault((start, stop), []).extend(_inline_spans(parser, token.content, definitions))
        elif token.type == "html_block":
            prose.setdefault((start, stop), []).extend(_html_spans(token.content))
        elif token.type == "code_block":
            found.append(Passage(start + 1, stop, language=""))
        elif token.type == "fence":
            found += _fence(parser, token, start + 1, depth)
    found += [Passage(start + 1, stop, tuple(spans)) for (start, stop), spans in prose.items()]
    return sorted(found, key=lambda passage: passage.start)


def _fence(parser: "MarkdownIt", token: "Token", line: int, depth: int) -> list[Passage]:
    body = token.content.removesuffix("\n").split("\n")
    directive = _DIRECTIVE.match(token.info.strip())
    name, argument = directive.groups() if directive else ("code", token.info)
    if name == "eval-rst":
        return rst.passages([*[""] * line, *body])
    if sphinx.holds_code(name):
        return [Passage(line + 1, line + len(body), language=sphinx.language_in(name, argument))]
    opening = Passage(line, line, tuple(sphinx.directive_spans(name, argument)))
    if name == "toctree":
        return [Passage(n, n, tuple(sphinx.entry_spans(entry))) for n, entry in enumerate(body, line + 1)]
    return [opening, *_passages(parser, body, line, depth + 1)]


def _require_within_limits(lines: Sequence[str]) -> None:
    past = excess(lines)
    if not past:
        fenced = fenced_lines(lines)
        brackets = sum(line.count("[") for n, line in enumerate(lines) if n not in fenced)
        past = f"over {MAX_BRACKETS:,} square brackets" if brackets > MAX_BRACKETS else ""
    if past:
        raise Refusal(f"the doc has {past}. Split it, or add it to docs.exclude.")


def _html_spans(html: str) -> list[InlineSpan]:
    if html.lstrip().startswith("<!--"):
        return []
    html = re.sub(r"(?s)<!--.*?(?:-->|$)", "", html)
    links = [InlineSpan(SpanKind.LINK, target) for target in _HTML_LINK.findall(html)]
    return links + [InlineSpan(SpanKind.CODE, code) for code in _HTML_CODE.findall(html)]


def _inline_spans(parser: "MarkdownIt", text: str, definitions: dict[str, object]) -> Iterator[InlineSpan]:
    if autodoc := _AUTODOC.match(text):
        yield InlineSpan(SpanKind.OBJECT, autodoc[1])
        return
    if not _NEEDS_THE_PARSER.search(_PLAIN_CODE.sub(" ", text)):
        for place, piece in enumerate(text.split("`")):
            if piece:
                yield InlineSpan(SpanKind.CODE if place % 2 else SpanKind.TEXT, piece)
        return
    in_link, role = False, None
    for token in parser.inline.parse(text, parser, definitions, []):
        if token.type in ("link_open", "image"):
            in_link = token.type == "link_open"
            yield InlineSpan(SpanKind.LINK, str(token.attrGet("href") or token.attrGet("src") or ""))
        elif token.type == "link_close":
            in_link = False
        elif token.type == "html_inline":
            yield from _html_spans(token.content)
        elif token.type == "code_inline" and role:
            yield from sphinx.role_spans(role[1], token.content)
        elif token.type == "code_inline":
            yield InlineSpan(SpanKind.CODE, token.content, in_link)
        elif token.type == "text":
            yield InlineSpan(SpanKind.TEXT, token.content, in_link)
        role = _ROLE.search(token.content[-40:]) if token.type == "text" else None
