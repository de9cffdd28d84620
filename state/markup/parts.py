"""The parts of a document, whatever its format. Lines count from 1, both ends included."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True)
class DocHeading:
    title: str
    level: int
    start: int
    end: int


class SpanKind(StrEnum):
    TEXT = "text"
    CODE = "code"
    LINK = "link"
    """The target of a link or picture."""


@dataclass(frozen=True)
class InlineSpan:
    kind: SpanKind
    text: str
    is_label: bool = False
    """It is the visible text of a link."""


@dataclass(frozen=True)
class Passage:
    """A heading, paragraph, bullet or table row."""

    start: int
    end: int
    spans: tuple[InlineSpan, ...]
