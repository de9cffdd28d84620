"""Lay a stored clone into a fresh repository, as if its agents had been at work a moment ago.

In `files.txt`, each file follows a line `==> PLACE/PATH <==`. The place is `committed`, or the checkout in
which it is not committed: `shop`, the primary, or `side`, a linked worktree. `reported.json` is what the
release itself said of them.
"""

import base64
import json
import re
import time
from datetime import datetime, timedelta
from types import SimpleNamespace


def _filled(text, repo, seconds):
    """Fill in the paths, and move each time on. Undo notes hold files in base64."""

    def inner(match):
        content = _filled(base64.b64decode(match[0]).decode(), repo, seconds)
        return base64.b64encode(content.encode()).decode()

    def stamp(match):
        return f"{datetime.fromisoformat(match[0]) + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%SZ}"

    text = re.sub(r'(?:(?<="before": ")|(?<="after": "))[^"]+', inner, text)
    text = re.sub(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", stamp, text)
    text = re.sub(r'(?<="at": )\d+', lambda match: str(int(match[0]) + seconds), text)
    text = text.replace("{{inode}}", str(repo.root.stat().st_ino))
    return text.replace("{{parent}}", str(repo.root.resolve().parent))


def lay(sample, repo):
    reported = json.loads((sample / "reported.json").read_text())
    seconds = int(time.time()) - reported["made_at"]
    files = re.findall(r"(?ms)^==> (\w+)/(\S+) <==\n(.*?)\n(?===> |\Z)", (sample / "files.txt").read_text())

    def write(checkout, wanted):
        for place, path, text in files:
            if place == wanted:  # the ledger is hashed, so its times stay
                checkout.write(
                    path, text if path.startswith(".ctx/ledger/") else _filled(text, repo, seconds)
                )

    write(repo, "committed")
    repo.commit()
    side = repo.worktree("side")
    write(repo, "shop")
    write(side, "side")
    status = json.loads(_filled(json.dumps(reported["status"]), repo, seconds))
    return SimpleNamespace(shop=repo, side=side, status=status, ledger=reported["ledger"])
