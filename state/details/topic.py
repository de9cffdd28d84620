"""Items of the views that explore the project."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ctx_tui.state.details.blocks import Detail

if TYPE_CHECKING:
    from ctx_tui.state.packs.model import Pack


@dataclass(frozen=True)
class Topic:
    """Something to read. Its detail is worked out when the cursor reaches it."""

    detail: Callable[[], Detail]
    path: str = ""
    line: int = 1


@dataclass(frozen=True)
class Area(Topic):
    """A folder or file of the map."""


@dataclass(frozen=True, kw_only=True)
class PackPart(Topic):
    pack: "Pack"
