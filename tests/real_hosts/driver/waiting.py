"""Waiting for a condition."""

import time

PATIENCE = 40  # seconds; a host starts slowly on a loaded machine


def within(seconds, condition):
    """The condition's first true value, or its false one when the time is up."""
    deadline = time.monotonic() + seconds
    while not (value := condition()) and time.monotonic() < deadline:
        time.sleep(0.1)
    return value


def until(condition, what):
    __tracebackhide__ = True
    if not (value := within(PATIENCE, condition)):
        raise TimeoutError(f"gave up waiting for {what}")
    return value
