"""The names in a paragraph, bullet or table row."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote

from ctx_tui.state.code.citation import parse_citation
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.in_commands import FLAG, in_command_line
from ctx_tui.state.docs.names.in_examples import BARE_PATH, VARIABLE
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import is_distinctive
from ctx_tui.state.markup.parts import InlineSpan, Passage, SpanKind

EXAMPLE = re.compile(
    r"(?i)\b(?:e\.g\.|for example|such as|like(?= `)|example \w+:)(?:[^.]|\.(?! )){0,200}|\byour(?: \S+){1,4}"
)
_SYMBOL_IN_FILE = re.compile(
    r"`(?:\w+(?:\.|::))*([\w-]{4,})(?:\(\))?`\**(?: \w+){0,2}? \(?in \[?`([\w./-]+\.\w{1,4})`"
)
_FORGE_URL = re.compile(
    r"https://(?:github|raw\.githubusercontent)\.com/([\w.-]+/[\w.-]+)/(?:blob/|tree/|raw/|refs/heads/)?"
    r"(?:main|master|dev|develop|trunk|HEAD)/+([^#?]+)"
)
_AUTOREF = re.compile(r"\]\[(\w+(?:\.\w+){2,})\]")
"""A link to an object, for mkdocstrings."""
_SUFFIXLESS_FILE = re.compile(r"[A-Za-z]+file|[A-Z]{7,}")
_A_VERSION = re.compile(r"v?[\d.]+")
_QUALIFIED = re.compile(r"[@&.]?((?:[A-Za-z_]\w*(?:\.|::|#))*)([A-Za-z_]\w*)(?:<.*>)?!?(\(.*\))?;?")
_FROM_A_PACKAGE = re.compile(r"(?:\w+ )?(?:from|provided by) (?:the )?\[?`(@?[\w/-]+)`")
_LINK_TO_SOURCE = re.compile(r"\(https://github\.com/([\w.-]+/[\w.-]+)/blob/")
_QUOTED_PATH = re.compile(r"""(["'])(\w+(?:\.\w+){2,})\1""")
_KEY = re.compile(r"""\[*["']?([A-Za-z][\w-]*(?:\.[A-Za-z][\w-]*)*)["']?(?:\]+|\.[{<*].*|\s*[:=].*)?""")
_NO_KEY = re.compile(r"[^a-z]+|[A-Z][a-z]*(?:-[A-Z]\w*)+")
"""A variable, or a header of HTTP."""


def in_prose(passage: Passage, text: str, types: Mapping[str, str]) -> Iterator[Mention]:
    """`types` gives the class of each variable in the doc's examples."""
    examples = " ".join(EXAMPLE.findall(text)) if "`" in text else ""
    for span in (*passage.spans, *(InlineSpan(SpanKind.OBJECT, name) for name in _AUTOREF.findall(text))):
        if span.kind is SpanKind.CODE and (package := _package_given(span.text, text)):
            yield Mention(NameKind.SYMBOL, span.text.removesuffix("()"), package)
        elif span.kind is SpanKind.LINK:
            yield from in_link(span.text)
        elif span.kind is SpanKind.LABEL:
            yield Mention(NameKind.LABEL, span.text)
        elif span.kind is SpanKind.TEXT:
            yield from _in_text(span)
        elif len(span.text) < 300:
            holder = span.text.removeprefix("await ").partition(".")[0]
            yield from _names_in_code(span, span.text in examples, types.get(holder, ""))
    yield from (Mention(NameKind.DEFINITION, *pair) for pair in _SYMBOL_IN_FILE.findall(text))
    for link, label in pairwise(passage.spans):
        is_inward = link.kind is SpanKind.LINK and "://" not in link.text
        if is_inward and label.is_label and "/" in label.text and link.text.endswith(label.text):
            yield Mention(NameKind.PATH, label.text)


def _package_given(name: str, text: str) -> str:
    """As in "`Router` from `starlette`", or by a link to its source."""
    if source := _LINK_TO_SOURCE.match(text.partition(f"[`{name}`]")[2]):
        return source[1] if re.fullmatch(r"\w+\(\)", name) else ""
    rest = text.partition(f"`{name}` ")[2]
    package = _FROM_A_PACKAGE.match(rest) if rest and is_distinctive(name) else None
    return package[1] if package and name.isidentifier() else ""


def in_link(target: str) -> Iterator[Mention]:
    if url := _FORGE_URL.match(target):
        yield Mention(NameKind.LINK, unquote(url[2]).rstrip("/"), url[1], url[2].rstrip("/"))
    elif not re.match(r"[a-zA-Z][\w+.-]*:(?!\d)|//", target):
        spelled, _, anchor = target.partition("#")
        page = re.sub(r"\?.*|:\d+(?:-\d+)?$", "", unquote(spelled))
        if page:
            yield Mention(NameKind.LINK, page)
        # To a site, `./` may be this page or its folder's. A brace opens a template.
        if anchor and page != "./" and "{" not in anchor:
            yield Mention(NameKind.ANCHOR, unquote(anchor), page, f"#{unquote(anchor)}")


def _in_text(span: InlineSpan) -> Iterator[Mention]:
    words = [
        word for word in span.text.split() if len(word) < 300 and not word.isalpha() and "://" not in word
    ]
    if (alone := re.fullmatch(r"\.?(\w+)(?:\(.*\))?", span.text.strip())) and not span.is_label:
        names = [alone[1]] if is_distinctive(alone[1]) else []  # a heading, an item or a cell
        yield from (Mention(NameKind.SYMBOL, name, is_example=True) for name in names)
    for word in words if not span.is_label else ():
        if "/" in word:
            paths = (path for path in BARE_PATH.findall(word) if "." in path[1:] or path.endswith("/"))
            yield from (Mention(NameKind.PATH, path) for path in paths)
        if "_" in word:
            bare = word.replace("*", "") if word.startswith("*") else word
            yield from (Mention(NameKind.VARIABLE, name) for name in VARIABLE.findall(bare))
        if (call := re.fullmatch(r"(\w+)\(\)[.,:]?", word)) and is_distinctive(call[1]):
            yield Mention(NameKind.SYMBOL, call[1], is_example=True)
        if "--" in word:
            yield from (Mention(NameKind.FLAG, flag) for flag in FLAG.findall(word))


@lru_cache(maxsize=4096)
def _names_in_code(span: InlineSpan, is_example: bool, holder_type: str) -> tuple[Mention, ...]:
    return tuple(_in_code(span, is_example, holder_type))


def _in_code(span: InlineSpan, is_example: bool, holder_type: str) -> Iterator[Mention]:
    """`holder_type` is the class of the variable that the code opens with, if known."""
    code = re.sub(
        r"^(?:(?:async|await|def|fn|func|function|class|new) )+(?=[\w.]+(?:\(|$))", "", span.text.strip()
    )
    code = quoted[2] if (quoted := _QUOTED_PATH.fullmatch(code)) else code
    if span.kind is SpanKind.CODE and not span.is_label:
        yield from _paths(code, is_example)
    yield from (Mention(NameKind.VARIABLE, name) for name in VARIABLE.findall(code))
    if imported := re.fullmatch(r"from (\w[\w.]*) import (\w+)", code):
        yield Mention(NameKind.IMPORT, imported[1], spelling=f"from {imported[1]}")
        yield Mention(NameKind.IMPORT, imported[2], imported[1])
    elif code.startswith("-"):
        yield from (Mention(NameKind.FLAG, flag) for flag in FLAG.findall(code))
    elif " " in code:
        yield from in_command_line(code)
    if re.fullmatch(r"[a-z][\w-]+(?::[a-z][\w-]+)+", code):
        yield Mention(NameKind.KEY, code)
    citation = parse_citation(code)
    if citation and citation.path and citation.symbol:
        yield Mention(NameKind.SYMBOL, citation.symbol[-1])
        yield Mention(NameKind.DEFINITION, citation.symbol[-1], citation.path)
    elif (named := _QUALIFIED.fullmatch(code)) and (
        not citation or not citation.path or citation.or_symbol or not named[1]
    ):
        for symbol in _symbols(named, span.kind is SpanKind.OBJECT, holder_type):
            yield symbol._replace(is_claimed=span.is_described and not named[1])
    if (key := _KEY.fullmatch(code)) and span.kind is SpanKind.CODE and not _NO_KEY.fullmatch(key[1]):
        if "." in key[1] and (key[1] != code or not citation or citation.or_symbol or "-" in code):
            yield Mention(NameKind.KEY, key[1])
        if is_distinctive(last := key[1].rpartition(".")[2]):
            yield Mention(NameKind.KEY, last)
            if key[1] != code and last.isidentifier():
                yield Mention(NameKind.SYMBOL, last)
        elif last == key[1] and len(last) > 4 and last.islower():
            yield Mention(NameKind.KEY, last, spelling=f"`{last}")


def _paths(code: str, is_example: bool) -> Iterator[Mention]:
    """Whatever its punctuation: it counts only if it existed."""
    path = re.sub(
        r"(?<=\w)(?::L?\d[\d,:L -]*|#\S+|::?[A-Za-z_][\w.:]*(?:\(\))?)$|/\*[*/.\w]*$", "", code
    ).replace("\\", "/")
    is_spelled_so = "/" in path or "." in path or _SUFFIXLESS_FILE.fullmatch(path)
    is_elsewhere = "://" in path or (path.startswith("/") and "." not in path)  # a URL, or the reader's disk
    if is_spelled_so and not is_elsewhere and not _A_VERSION.fullmatch(path):
        yield Mention(NameKind.PATH, path, is_example=is_example and "/" not in path.removeprefix("src/"))
    if " " in code:
        yield from (Mention(NameKind.PATH, part, is_example=True) for part in BARE_PATH.findall(code))


def _symbols(named: re.Match[str], is_object: bool, holder_type: str) -> Iterator[Mention]:
    owners, name, arguments = re.findall(r"\w+", named[1]), named[2], named[3]
    if owners:
        owner = holder_type if len(owners) == 1 else ""
        yield Mention(NameKind.MEMBER, name, owner or ".".join(owners), named[1] + name)
        if owners[-1][0].isupper() and is_distinctive(owners[-1]):
            yield Mention(NameKind.SYMBOL, owners[-1])
        if all(part.islower() for part in (*owners, name)) and "." in named[1] and not arguments:
            yield Mention(NameKind.IMPORT, named[1] + name)
    if is_distinctive(name):
        if not owners or not owners[-1][0].isupper():  # that type may be another package's
            yield Mention(NameKind.SYMBOL, name, owners[0] if is_object and owners[1:] else "")
    elif is_object or (not owners and (arguments or (name.istitle() and len(name) > 3))):
        yield Mention(NameKind.SYMBOL, name, spelling=f"{name}(" if arguments else f"{name}`")
    is_anyones = owners and not is_distinctive(name)  # such as `Box.create`
    for keyword in re.findall(r"[(,] *(\w+)=", "" if is_anyones else arguments or ""):
        yield Mention(NameKind.PARAMETER, keyword, name, f"{keyword}=")
