"""Slate's stamp: the anchor, time and digest in a doc's frontmatter. We keep it so that Slate agrees."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from ctx_tui.state.docs.layer import BY_PATH, LayerDoc, Page
from ctx_tui.state.repo.text import Lines
from ctx_tui.state.repo.tree import Checkout

_GLOB_PARTS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def watched(paths: Iterable[str], watches: Sequence[str]) -> list[str]:
    """The paths that match a watch, less the six docs, sorted."""
    if not watches:
        return []
    # A run of stars means what two do, and each further one would multiply the cost of matching.
    short = (re.sub(r"(\*\*/)+", "**/", re.sub(r"\*{3,}(?![*/])|\*\*+(?=\*\*/)", "**", w)) for w in watches)
    pieces = (re.split(r"(\*\*/|\*\*|\*|\?)", watch) for watch in short)
    pattern = re.compile(
        "|".join("".join(_GLOB_PARTS.get(p) or re.escape(p) for p in parts) for parts in pieces)
    )
    return sorted(path for path in paths if pattern.fullmatch(path) and path not in BY_PATH)


def digest(tree: Checkout, paths: Iterable[str], watches: Sequence[str]) -> str:
    total = hashlib.sha256()
    for path in watched(paths, watches):
        content = b"unreadable"
        if (real := tree.real(path)) and tree.kind(path) == "file":
            try:
                with open(real, "rb") as file:
                    content = hashlib.file_digest(file, "sha256").digest()
            except OSError:
                pass
        total.update(path.encode("utf-8", "surrogateescape") + b"\0" + content + b"\n")
    return total.hexdigest()[:16]


def set_keys(lines: Lines, values: Mapping[str, str | Sequence[str]]) -> None:
    """Set frontmatter keys, keeping every other line. `slate_watches` stays last."""
    if not Page(lines.text).body_start:
        lines.insert(0, ["---", "---", ""])
    for key, value in values.items():
        page = Page(lines.text)
        new = (
            [f"{key}: {value}"] if isinstance(value, str) else [f"{key}:", *(f"  - {item}" for item in value)]
        )
        if key in page.keys:
            lines.splice(page.keys[key][2].start, page.keys[key][2].stop, new)
        else:
            last = page.keys.get("slate_watches")
            lines.insert(last[2].start if last else page.body_start - 1, new)


def stamp(lines: Lines, doc: LayerDoc, anchor: str, content_digest: str, now: datetime) -> None:
    values = {"slate_doc": doc.name, "slate_generated": str(doc.generated).lower()}
    values |= {"slate_synced_commit": anchor} if anchor else {}
    values |= {"slate_synced_at": now.isoformat(timespec="seconds"), "slate_synced_digest": content_digest}
    set_keys(lines, values)
