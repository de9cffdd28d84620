"""Read a host's transcript from its end."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from ctx_tui.state.hosts.payload import Payload

_TAIL_BYTES = 1_000_000


def latest_first(path: str, holding: str = "") -> Iterator[Payload]:
    lines: list[bytes] = []
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            lines = file.read().split(b"\n")
    for line in (line for line in reversed(lines) if holding.encode() in line):
        with suppress(ValueError, TypeError, RecursionError):  # cut off, or half-written
            yield dict(json.loads(line))
