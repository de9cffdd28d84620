"""A disposable cache on disk. A damaged, foreign or outdated one is simply not used."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.workspace import Workspace


class Cache:
    """Values under a slot, each valid only for the version of its inputs that it was stored with."""

    def __init__(self, workspace: Workspace, name: str, worth_saving: int = 0) -> None:
        """Nothing is written until `worth_saving` units of work are held, so small repos get no files."""
        self._workspace, self._name, self._worth_saving = workspace, f"{name}.json", worth_saving
        self._entries: dict[str, list[Any]] = {}
        self._work = self._waiting = 0
        self._dirty = False
        with suppress(OSError, ValueError):
            checksum, _, body = (workspace.local / "cache" / self._name).read_text("utf-8").partition("\n")
            if checksum == self._checksum(body):
                self._entries, self._work = json.loads(body), worth_saving

    def get(self, slot: str, version: str) -> Any:
        entry = self._entries.get(slot)
        return entry[1] if entry and entry[0] == version else None

    def put(self, slot: str, version: str, value: object, work: int = 1, *, can_wait: bool = False) -> None:
        """What `can_wait` is written with something else, or once it adds up to `worth_saving`."""
        self._entries[slot] = [version, value]
        self._work += work
        self._waiting += work
        self._dirty |= not can_wait or self._waiting >= self._worth_saving

    def save(self) -> None:
        if self._dirty and self._work >= self._worth_saving:
            self._dirty, self._waiting = False, 0
            body = json.dumps(self._entries, separators=(",", ":"))
            with suppress(OSError):  # a read-only checkout works without it
                path = self._workspace.local_folder("cache") / self._name
                locate.replace_file(str(path), f"{self._checksum(body)}\n{body}")

    def _checksum(self, body: str) -> str:
        return hashlib.sha256(json.dumps(self._workspace.token).encode() + body.encode()).hexdigest()
