"""Threads share one interpreter, so background work stands still while a key press is being answered."""

import threading
import time

_LONGEST_SECONDS = 0.05

_free = threading.Event()
_free.set()
_held_until = 0.0


def hold() -> None:
    global _held_until
    _held_until = time.monotonic() + _LONGEST_SECONDS
    _free.clear()


def release() -> None:
    _free.set()


def give_way() -> None:
    """Call it between small pieces of work."""
    if not _free.is_set() and threading.current_thread() is not threading.main_thread():
        _free.wait(_held_until - time.monotonic())
