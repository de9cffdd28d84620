"""Threads share one interpreter, so background work stands still while the screen is being drawn."""

import sys
import threading
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TypeVar

T = TypeVar("T")

_FRAME_SECONDS = 0.03
_TURN = 2000

_held_until = 0.0


def take_short_turns() -> None:
    """Or a thread waits 5 ms for another after each file call, as the one that writes frames does."""
    sys.setswitchinterval(0.001)


def hold() -> None:
    global _held_until
    _held_until = time.monotonic() + _FRAME_SECONDS


def give_way() -> None:
    """Call it between small pieces of work."""
    if (
        left := _held_until - time.monotonic()
    ) > 0 and threading.current_thread() is not threading.main_thread():
        time.sleep(left)


def in_turns(items: Sequence[T]) -> Iterator[T]:
    """For a long loop over items that are each too small to give way after."""

    def turn(start: int) -> Sequence[T]:
        give_way()
        return items[start : start + _TURN]

    return chain.from_iterable(map(turn, range(0, len(items), _TURN)))
