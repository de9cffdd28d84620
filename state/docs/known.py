"""The stale lines that the last scan found, kept for the hook, which may not wait for a scan.

The hook loads this after a tool call, so it imports almost nothing.
"""

import json
import os
import re

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.checksum import checksum

StaleLine = tuple[int, str, str, str, str, int]
"""Its number and text, the reason, the file that lost the name, the name, and that file's `traces` of it."""

_FOLDER = "cache"
_MOST_BYTES = 2_000_000


def _name(root: str) -> str:
    return f"stale-lines-{checksum(root)}.json"


def _text(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        data = file.read(_MOST_BYTES)
    return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace")


def traces(root: str, source: str, name: str) -> int:
    """How much is left of a name where it was declared. If this has grown, the name may be back."""
    path = os.path.join(root, source)
    word = rf"(?<!\w){re.escape(name.lstrip('-'))}(?!\w)"
    return len(re.findall(word, _text(path))) if os.path.exists(path) else -1


def _stored(primary: str, root: str) -> dict[str, list[StaleLine]] | None:
    try:
        with open(os.path.join(primary, locate.LOCAL, _FOLDER, _name(root)), "rb") as file:
            stored = json.load(file)
        if locate.is_same_clone(stored["clone"], locate.clone_token(primary)):
            return dict(stored["docs"])
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return None


def remember(primary: str, root: str, judged: dict[str, list[StaleLine]]) -> None:
    """Docs that were not judged keep what is known of them."""
    old = _stored(primary, root)
    new = {path: lines for path, lines in ((old or {}) | judged).items() if lines}
    if json.dumps(new) != json.dumps(old) and (new or old or root != primary):
        path = os.path.join(locate.local_folder(primary, _FOLDER), _name(root))
        locate.replace_file(path, json.dumps({"clone": locate.clone_token(primary), "docs": new}))


def known_stale(primary: str, root: str, docs: list[str]) -> list[tuple[str, int, str]]:
    """The doc, line and reason of those that still stand. A new worktree goes by the home checkout's scan."""
    stored = _stored(primary, root)
    stored = (_stored(primary, primary) or {}) if stored is None else stored
    found = []
    for doc in (doc for doc in dict.fromkeys(docs) if doc in stored):
        lines = [line.strip() for line in _text(os.path.join(root, doc)).split("\n")]
        for number, text, reason, source, name, left in stored[doc]:
            places = [place for place, line in enumerate(lines, 1) if line == text]
            if places and traces(root, source, name) <= left:
                found.append((doc, min(places, key=lambda place: abs(place - number)), reason))
    return found
