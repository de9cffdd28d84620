"""Waiting for a condition."""

import time

PATIENCE = 90  # seconds; a host starts slowly on a loaded machine


def until(condition, what, seconds=PATIENCE):
    """The condition's first true value."""
    __tracebackhide__ = True
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)
    return value
