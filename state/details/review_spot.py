"""What the review screen's actions apply to."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ctx_tui.state.details.topic import Topic

if TYPE_CHECKING:
    from ctx_tui.state.review.comments import Placed
    from ctx_tui.state.snapshot.review import Review


@dataclass(frozen=True, kw_only=True)
class Spot(Topic):
    """The cursor's place, in the review as it is shown."""

    NOUN = "a change"

    review: Review = field(compare=False)


@dataclass(frozen=True, kw_only=True)
class CommentSpot(Spot):
    NOUN = "a comment"

    placed: Placed
