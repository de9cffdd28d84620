"""The parts of a document, whatever its format. Lines count from 1, both ends included."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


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
    """The target of a link, a picture or an included file."""
    OBJECT = "object"
    """What a role or directive says is a function, class, module or the like."""
    LABEL = "label"
    """The target of a cross-reference, which any doc may define."""


class InlineSpan(NamedTuple):
    kind: SpanKind
    text: str
    is_label: bool = False
    """It is the visible text of a link."""
    is_described: bool = False
    """A directive documents this object here."""


@dataclass(frozen=True)
class Passage:
    """A heading, paragraph, bullet or table row; or a block of code, which has no spans."""

    start: int
    end: int
    spans: tuple[InlineSpan, ...] = ()
    language: str | None = None
    """For code, what it is said to be written in, which may be "". Its lines leave out any fence."""
