"""The files that `init` puts in a repository, and the three-hash rule that keeps them up to date."""

import hashlib
from collections.abc import Iterator, Mapping
from enum import StrEnum
from functools import cache
from pathlib import Path

from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.text import decode

MANIFEST = ".ctx/manifest.json"
INSTRUCTION = "special_instructions/ctx_tui.md"
"""The one file that we add to an install that Context Compass made."""
OUR_BOARD_MARK = "<!-- BEGIN MANAGED: ctx-tui -->"

_FOLDER = Path(__file__).with_name("shipped")


class ShipOutcome(StrEnum):
    ADDED = "added"
    RESTORED = "restored"
    UPDATED = "updated"
    KEPT = "edited, kept"
    KEPT_THOUGH_OUTDATED = "edited, kept; ours has changed too"


@cache
def shipped_files() -> Mapping[str, bytes]:
    """By install-relative path."""
    files = sorted(path for path in _FOLDER.rglob("*") if path.is_file())
    return {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in files}


def _hash(data: bytes) -> str:
    return hashlib.sha256(decode(data).encode("utf-8", "replace")).hexdigest()


def read_manifest(draft: Draft) -> dict[str, str]:
    data = draft.read(draft.root / MANIFEST)
    try:
        return records.field(records.load(data), "files", dict) if data else {}
    except records.BadFile as error:
        raise Refusal(f"{MANIFEST} {error}") from None


def ship(draft: Draft, files: Mapping[str, bytes], *, update: bool) -> Iterator[tuple[str, ShipOutcome]]:
    """Write repo-relative `files`, and yield (path, outcome) for each that differs from the manifest."""
    manifest = read_manifest(draft)
    for path, new in files.items():
        current, shipped = draft.read(draft.root / path), manifest.get(path)
        if current is None:
            draft.write(draft.root / path, new)
            yield path, ShipOutcome.RESTORED if shipped else ShipOutcome.ADDED
        elif path.endswith("_board.md"):
            continue  # boards hold the project's data
        elif _hash(current) == _hash(new):
            pass
        elif _hash(current) == shipped:
            if not update:
                continue
            draft.write(draft.root / path, new)
            yield path, ShipOutcome.UPDATED
        else:
            yield (
                path,
                ShipOutcome.KEPT if shipped in (None, _hash(new)) else ShipOutcome.KEPT_THOUGH_OUTDATED,
            )
            continue
        manifest[path] = _hash(new)
    if manifest != read_manifest(draft):
        draft.write(draft.root / MANIFEST, records.dump({"files": dict(sorted(manifest.items()))}))
