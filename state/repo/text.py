"""Text as people really save it: any line ends, a BOM, UTF-16, or stray Windows bytes."""

import codecs
import re
from collections.abc import Sequence

MAX_TEXT = 4_000_000
MAX_LINES = 100_000
MAX_LINE = 20_000
"""The most that a board, ticket or doc may hold: characters, lines, and characters in a line."""

MARKDOWN_SUFFIXES = (".md", ".mdx", ".mdc", ".markdown")

_BOMS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]",
)
_INLINE_IMAGE = re.compile(r";base64,[A-Za-z0-9+/=]+")
_CONFLICT_MARKER = re.compile(r"(<{7}|>{7})( |$)")


def _split_bom(data: bytes) -> tuple[bytes, str, str]:
    """The BOM, the encoding, and text that encodes back to the very same bytes."""
    for bom, encoding in _BOMS:
        if data.startswith(bom):
            try:
                return bom, encoding, data[len(bom) :].decode(encoding, "surrogateescape")
            except UnicodeDecodeError:
                break
    return b"", "utf-8", data.decode("utf-8", "surrogateescape")


def _readable(text: str) -> str:
    """Read bytes that are not UTF-8 as Windows-1252."""
    if text.isascii():
        return text
    return _STRAY_BYTE.sub(lambda m: bytes([ord(m[0]) - 0xDC00]).decode("cp1252", "replace"), text)


def _with_stray_bytes(lines: Sequence[str], old: str) -> Sequence[str]:
    """Each character that was read from such a byte of `old` is that byte again, so no encodings mix."""
    strays: dict[str, list[str]] = {}
    for stray in _STRAY_BYTE.findall(old):
        strays.setdefault(_readable(stray), []).append(stray)
    if not strays:
        return lines
    return ["".join(strays[c].pop(0) if strays.get(c) else c for c in line) for line in lines]


def decode(data: bytes) -> str:
    """The text of a file, with every line end as LF."""
    text = _readable(_split_bom(data)[2])
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(data: bytes) -> list[str]:
    """The lines of a file. Unlike `str.splitlines`, a form feed or U+2028 ends no line."""
    text = decode(data)
    return text.removesuffix("\n").split("\n") if text else []


def is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def safe(text: str) -> str:
    """Replace what a terminal would obey with a visible stand-in. Line feeds stay."""

    def visible(match: re.Match[str]) -> str:
        code = ord(match[0])
        return chr(0x2400 + code) if code < 0x20 else "\ufffd"

    return _UNPRINTABLE.sub(visible, text).expandtabs(4)


def one_line(text: str) -> str:
    return " ".join(text.split())


def shorten(text: str, width: int) -> str:
    text = one_line(text)
    return text if len(text) <= width else text[: width - 1] + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def first_few(names: Sequence[str], most: int) -> str:
    """Such as `a, b and 3 more`."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def excess_size(lines: Sequence[str]) -> str:
    """How the text is too large to parse, or ""."""
    if len(lines) > MAX_LINES:
        return f"over {MAX_LINES:,} lines"
    return f"over {MAX_TEXT:,} characters" if sum(map(len, lines)) > MAX_TEXT else ""


def long_lines(lines: Sequence[str]) -> list[int]:
    """The indexes of lines too long to parse. Code fences and inline images need no parsing."""
    long = [n for n, line in enumerate(lines) if len(line) > MAX_LINE]
    fenced = fenced_lines(lines) if long else ()
    return [n for n in long if n not in fenced and len(_INLINE_IMAGE.sub("", lines[n])) > MAX_LINE]


def excess(lines: Sequence[str]) -> str:
    """The first limit that the text is past, or ""."""
    if size := excess_size(lines):
        return size
    return next((f"over {MAX_LINE:,} characters in line {n + 1}" for n in long_lines(lines)), "")


def conflict_line(lines: Sequence[str]) -> int | None:
    """The 1-based line of the first merge conflict marker. Markers quoted in a fence do not count."""
    fenced = fenced_lines(lines)
    found = (n for n, line in enumerate(lines) if _CONFLICT_MARKER.match(line) and n not in fenced)
    return next((n + 1 for n in found), None)


def fenced_lines(lines: Sequence[str]) -> set[int]:
    """The indexes of closed Markdown code fences. An unclosed fence hides nothing."""
    inside: set[int] = set()
    opened, fence = 0, ""
    for index, line in enumerate(lines):
        if "```" not in line and "~~~" not in line:
            continue
        if not fence:
            if match := re.match(r" {0,3}(`{3,}(?!.*`)|~{3,})", line):
                opened, fence = index, match[1]
        elif line.strip().startswith(fence) and not line.strip().strip(fence[0]):
            inside.update(range(opened, index + 1))
            fence = ""
    return inside


class Lines:
    """A text file to edit by line. Lines that are not replaced keep their exact bytes."""

    def __init__(self, data: bytes) -> None:
        self._bom, self._encoding, text = _split_bom(data)
        self._raw: list[str] = _LINE.findall(text)
        self.text = [_readable(line.rstrip("\r\n")) for line in self._raw]

    def splice(self, start: int, stop: int, new: Sequence[str]) -> None:
        """Replace lines `start` to `stop` (0-based, half-open), using the line end found there."""
        raw = _with_stray_bytes(new, "".join(self._raw[start:stop]))
        self._splice(start, stop, [(line, raw[n] + self._ending(start + n)) for n, line in enumerate(new)])

    def insert(self, index: int, new: Sequence[str]) -> None:
        self.splice(index, index, new)

    def copy_from(self, start: int, stop: int, source: "Lines", first: int, last: int) -> None:
        """Replace lines with lines of another version of the file, line ends included."""
        self._splice(start, stop, list(zip(source.text[first:last], source._raw[first:last], strict=True)))

    def encode(self) -> bytes:
        return self._bom + "".join(self._raw).encode(self._encoding, "surrogateescape")

    def _splice(self, start: int, stop: int, new: list[tuple[str, str]]) -> None:
        ending = self._ending(start)
        unterminated = bool(self._raw) and stop >= len(self._raw) and self._raw[-1][-1:] not in ("\n", "\r")
        self.text[start:stop] = [text for text, _ in new]
        self._raw[start:stop] = [raw for _, raw in new]
        for index in range(max(start - 1, 0), min(start + len(new), len(self._raw) - 1)):
            if not self._raw[index].endswith(("\n", "\r")):
                self._raw[index] += ending
        if unterminated and self._raw and self.text[-1]:
            self._raw[-1] = self._raw[-1].rstrip("\r\n")

    def _ending(self, index: int) -> str:
        for raw in reversed(self._raw[max(min(index, len(self._raw)) - 2, 0) : index + 1]):
            if ending := raw[len(raw.rstrip("\r\n")) :]:
                return ending
        return "\n"
