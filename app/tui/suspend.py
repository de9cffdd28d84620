"""Lend the terminal to another program."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from textual.app import App


@contextmanager
def suspended(app: App[Any], on_interrupt: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Meanwhile Ctrl+C is for that program, and does not end the app. Raises SuspendNotSupported."""
    failure, earlier = None, signal.signal(signal.SIGINT, lambda *_: on_interrupt())
    try:
        with app.suspend():
            try:
                yield
            except Exception as error:  # Textual resumes only if nothing is raised
                failure = error
    finally:
        signal.signal(signal.SIGINT, earlier)
    if failure:
        raise failure
