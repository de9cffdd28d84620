"""Items of the views that explore the project."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from ctx_tui.state.details.blocks import Detail


@dataclass(frozen=True)
class Topic:
    """Something to read. Its detail is worked out when the cursor reaches it."""

    NOUN: ClassVar[str] = "a topic"

    detail: Callable[[], Detail]
    path: str = ""
    line: int = 1


@dataclass(frozen=True)
class Area(Topic):
    """A folder or file of the map."""

    NOUN = "part of the map"
