"""Share the dashboard's height among its panes, so that room goes to what has something to say."""

from collections.abc import Sequence

FOLDED = 1
"""Only the title."""

_BORDERS = 2
_FIRST_SHARE, _FOCUSED_SHARE = 3, 8
_LEADING = 2
"""The inbox and the agents, which come first when there is more room."""


def share_height(height: int, rows: Sequence[int], focused: int) -> list[int]:
    """Each pane's height, from how many rows it has. The focused one takes what is left."""
    heights = [FOLDED] * len(rows)
    others = [index for index in range(len(rows)) if index != focused and rows[index]]
    leading = [index for index in others if index < _LEADING]
    claims = [
        (focused, min(max(rows[focused], 2), _FOCUSED_SHARE)),
        *((index, 1) for index in others),
        *((index, _FOCUSED_SHARE) for index in leading),
        *((index, _FIRST_SHARE) for index in others),
        (focused, rows[focused]),
        *((index, rows[index]) for index in others),
    ]
    for index, wanted in claims:
        lines = wanted if index == focused else min(wanted, rows[index])
        grown = min(lines + _BORDERS, heights[index] + height - sum(heights))
        heights[index] = max(grown, heights[index]) if grown > _BORDERS else heights[index]
    heights[focused] += max(height - sum(heights), 0)
    return heights
