"""Text that cites code: a path, a line range or a symbol."""

import re
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from ctx_tui.state.code.languages import BY_SUFFIX
from ctx_tui.state.repo.text import MARKDOWN_SUFFIXES

_NAME = r"(?:[^\W\d]|\$)[\w$]*"
_SYMBOL = re.compile(rf"({_NAME}(?:(?:\.|::|#){_NAME})+)(?:\(.*\))?")
_RANGE = re.compile(
    r"(.+?)(?::L?|#L)(\d{1,9})(?:C\d+)?(?:\s?[-–]\s?L?(\d{1,9})(?:C\d+)?)?(?::\d+|(?:,\s?\d+(?:-\d+)?)+)?"
)
_PATH_AND_SYMBOL = re.compile(rf"(.+\.\w+|\w+file)(?:::|:|#)({_NAME}(?:(?:\.|::){_NAME})*)(?:\(.*\))?")
_ONE_LINE = re.compile(r"[^:][:#]L\d+(?:C\d+)?$")
_URL = re.compile(r"[a-zA-Z][\w+.-]*://|mailto:|www\.")
_NOT_IN_PATHS = re.compile(r"[*?<>|\"{}\n]|^[-~$]|\.\.\.")
_DATA_SUFFIXES = ".md .mdx .toml .yml .yaml .txt .cfg .ini .png .svg .sh .html .css"
_FILE_SUFFIXES = frozenset(suffix[1:] for suffix in (*BY_SUFFIX, *_DATA_SUFFIXES.split()))


@dataclass(frozen=True)
class Citation:
    text: str
    path: str = ""
    start: int = 0
    end: int = 0
    symbol: tuple[str, ...] = ()
    """With a path, a symbol in that file. Without, a qualified name to look for."""
    or_symbol: tuple[str, ...] = ()
    """What `a.b` means if there is no file of that name."""


def _parts(name: str) -> tuple[str, ...]:
    return tuple(part for part in re.split(r"\.|::|#", name) if part not in ("crate", "prototype"))


def _path(text: str) -> str:
    return text.replace("\\", "/")


@lru_cache(maxsize=8192)
def parse_citation(text: str) -> Citation | None:
    """What `text` cites, if all of it can be read as a citation. Whether that exists is another matter."""
    text = text.strip()
    if not text or len(text) > 500 or _URL.match(text):
        return None
    if (match := _PATH_AND_SYMBOL.fullmatch(text)) and not _ONE_LINE.search(text):
        path = match[1]
        if "/" in path or path.rpartition(".")[2] in _FILE_SUFFIXES or path.endswith("file"):
            is_heading = path.lower().endswith((*MARKDOWN_SUFFIXES, ".html"))
            return Citation(text, _path(path), symbol=() if is_heading else _parts(match[2]))
    if not _RANGE.fullmatch(text) and (named := _as_name(text)):
        return named
    if _NOT_IN_PATHS.search(text):
        return None
    if match := _RANGE.fullmatch(text):
        last = re.findall(r"\d+", text)[-1] if "," in text[match.end(1) :] else match[3] or match[2]
        return Citation(text, _path(match[1]), int(match[2]), int(last))
    in_package = re.fullmatch(r"[\w./-]+/(\w+\.[A-Z]\w*(?:\.\w+)?)", text)  # Go's internal/pay.Fee
    return Citation(text, _path(text), or_symbol=_parts(in_package[1]) if in_package else ())


def _as_name(text: str) -> Citation | None:
    """`a.b`, `a::b`, `A#b`, `a.b:c`, `@a.b`, `(*A).b`, `A<T>::b`, `a::b!`, and a distinctive `name()`."""
    bare = re.sub(r"^@|(?<=\w)<[\w, ]+>|!(?=\(|$)", "", re.sub(r"\(\*?(\w+)\)(?=\.)", r"\1", text, count=1))
    bare = re.sub(r"(?<=\w):(?=[^\W\d])", ".", bare) if "." in bare else bare
    if call := re.fullmatch(rf"({_NAME})\(.*\)", bare):
        return Citation(text, symbol=(call[1],)) if re.search(r"[a-z](_[a-z]|[A-Z])", call[1]) else None
    match = _SYMBOL.fullmatch(bare)
    if match is None or not (parts := _parts(match[1])):
        return None
    if not re.fullmatch(r"[\w.]+", text):
        return Citation(text, symbol=parts)
    is_file_name = parts[-1] in _FILE_SUFFIXES and not (
        parts[0][0].isupper() and parts[-1] in ("go", "html", "css")
    )
    return Citation(text, text, or_symbol=() if is_file_name else parts)


def parse_link(target: str) -> Citation | None:
    """What a Markdown link's target cites."""
    path, _, anchor = unquote(target).partition("#")
    path = path.partition("?")[0]
    if not path or re.match(r"[a-zA-Z][\w+.-]*:(?!\d)|//", path):
        return None
    if re.match(r"L\d", anchor):
        return parse_citation(f"{path}#{anchor}")
    citation = parse_citation(path)
    return citation and Citation(path, citation.path or path, citation.start, citation.end)


def parse_evidence(item: str) -> Citation | None:
    """The pointer that an evidence item opens with. Commands, URLs and prose give None."""
    item = item.strip()
    if link := re.match(r"\[[^\]]*\]\(([^)]+)\)", item):
        return parse_link(link[1])
    quoted = re.match(r"`([^`]+)`(.*)", item, re.DOTALL)
    head, rest = (quoted[1], quoted[2]) if quoted else (*item.split(None, 1), "", "")[:2]
    citation = parse_citation(head.rstrip(".,;")) if " " not in head or _RANGE.fullmatch(head) else None
    if citation is None:
        return None
    looks_like_pointer = citation.start or citation.symbol or re.search(r"/|\w\.[A-Za-z]", citation.path)
    is_command = not citation.start and re.match(r"\s*(--?\w|[\w./])", rest)
    return citation if looks_like_pointer and not is_command else None
