"""What a host's transcript tells that its hooks do not. Its format may change, so all may be unknown."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from ctx_tui.state.hosts.payload import text_in
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.hosts.transcript import CallFate, latest_first
from ctx_tui.state.repo.times import parse_time


@dataclass(frozen=True)
class LatestRequest:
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


def latest_request(host: str, path: str) -> LatestRequest:
    return _latest_request(host, path, version(path)) if path and host in HOSTS else LatestRequest()


@lru_cache(maxsize=64)
def _latest_request(name: str, path: str, version: object) -> LatestRequest:
    host, interrupted_at = HOSTS[name], None
    for line in latest_first(path):
        if interrupted_at is None and host.is_interruption(line):
            interrupted_at = parse_time(text_in(line, "timestamp"))
        if fill := host.context_fill(line):
            return LatestRequest(*fill, interrupted_at)
    return LatestRequest(interrupted_at=interrupted_at)


def fates(host: str, path: str, use_id: str) -> Mapping[CallFate, datetime | None]:
    """All that is known to have become of one tool call, and when."""
    return _fates(host, path, use_id, version(path)) if path and use_id and host in HOSTS else {}


@lru_cache(maxsize=64)
def _fates(host: str, path: str, use_id: str, version: object) -> Mapping[CallFate, datetime | None]:
    found = ((HOSTS[host].call_fate(line, use_id), line) for line in latest_first(path, use_id))
    return {fate: parse_time(text_in(line, "timestamp")) for fate, line in found if fate}
