"""Read a host's transcript from its end."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum

from ctx_tui.state.hosts.payload import Payload


class CallFate(StrEnum):
    """What a transcript says of a tool call that needed permission."""

    TOOK_OUR_ANSWER = "took our answer"
    STARTED = "started"
    ENDED = "ended"
    """It ran, or was refused."""


def latest_first(path: str, holding: str = "", tail_bytes: int = 1_000_000) -> Iterator[Payload]:
    lines: list[bytes] = []
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - tail_bytes, 0))
            lines = file.read().split(b"\n")
    for line in (line for line in reversed(lines) if holding.encode() in line):
        with suppress(ValueError, TypeError, RecursionError):  # cut off, or half-written
            yield dict(json.loads(line))
