"""Threads share one interpreter, so background work stands still while the screen is being drawn."""

import threading
import time

_FRAME_SECONDS = 0.025

_held_until = 0.0


def hold() -> None:
    global _held_until
    _held_until = time.monotonic() + _FRAME_SECONDS


def give_way() -> None:
    """Call it between small pieces of work."""
    if (
        left := _held_until - time.monotonic()
    ) > 0 and threading.current_thread() is not threading.main_thread():
        time.sleep(left)
