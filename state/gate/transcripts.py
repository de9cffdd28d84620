"""What a host's transcript tells that its hooks do not. Its format may change, so all may be unknown."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from ctx_tui.state.hosts.event import CallFate
from ctx_tui.state.hosts.payload import Payload, text_in
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.times import parse_time

_TAIL_BYTES = 1_000_000


@dataclass(frozen=True)
class Standing:
    tokens: int = 0
    """In the context at the last request."""
    window: int = 0
    interrupted_at: datetime | None = None
    """If the human has stopped the turn since that request."""


def version(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns


def _latest_first(path: str, holding: str = "") -> Iterator[Payload]:
    lines: list[bytes] = []
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            lines = file.read().split(b"\n")
    for line in (line for line in reversed(lines) if holding.encode() in line):
        with suppress(ValueError, TypeError, RecursionError):  # cut off, or half-written
            yield dict(json.loads(line))


def standing(host: str, path: str) -> Standing:
    return _standing(host, path, version(path)) if path and host in HOSTS else Standing()


@lru_cache(maxsize=64)
def _standing(name: str, path: str, version: object) -> Standing:
    host, interrupted_at = HOSTS[name], None
    for line in _latest_first(path):
        if interrupted_at is None and host.is_interruption(line):
            interrupted_at = parse_time(text_in(line, "timestamp"))
        if fill := host.context_fill(line):
            return Standing(*fill, interrupted_at)
    return Standing(interrupted_at=interrupted_at)


def fates(host: str, path: str, use_id: str) -> frozenset[CallFate]:
    """All that is known to have become of one tool call."""
    return _fates(host, path, use_id, version(path)) if path and use_id and host in HOSTS else frozenset()


@lru_cache(maxsize=64)
def _fates(host: str, path: str, use_id: str, version: object) -> frozenset[CallFate]:
    return frozenset(
        filter(None, (HOSTS[host].call_fate(line, use_id) for line in _latest_first(path, use_id)))
    )
