"""The pending proposals in Context Atlas's database. It is only ever read."""

import json
from contextlib import closing
from functools import lru_cache
from pathlib import Path

from ctx_tui.state.knowledge.proposals import FOLDER, Proposal
from ctx_tui.state.repo.problems import Problem, ProblemCode
from ctx_tui.state.repo.tree import Checkout

PATH = ".context-atlas/atlas.db"


def read_atlas_queue(tree: Checkout, problems: list[Problem]) -> tuple[Proposal, ...]:
    """Less those that were imported, which are decided here."""
    if tree.kind(PATH) != "file":
        return ()
    import sqlite3

    from ctx_tui.state.knowledge.atlas_names import proposal_id

    path = tree.root / PATH
    try:
        stats = [file.stat() for file in (path, Path(f"{path}-wal")) if file.exists()]
        pending = _pending(path, tuple((s.st_mtime_ns, s.st_size, s.st_ino) for s in stats if s.st_size))
    except (sqlite3.Error, OSError, ValueError, TypeError) as error:
        message = f"Atlas's proposals cannot be read ({error}). Check the database with Atlas's `validate`."
        problems.append(Problem(PATH, 1, message, ProblemCode.ATLAS, warning=True))
        return ()
    return tuple(p for p in pending if not tree.kind(f"{FOLDER}/{proposal_id(p.id)}.json"))


@lru_cache(maxsize=64)
def _pending(path: Path, version: object) -> tuple[Proposal, ...]:
    """Remembered by `version`: opening the database touches its side files, which would wake the watcher."""
    import sqlite3

    from ctx_tui.state.knowledge.atlas_names import kind_of

    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=1)) as db:
        locators = dict(db.execute("SELECT id, locator FROM evidence WHERE NOT sensitive"))
        rows = db.execute(
            "SELECT id, kind, title, summary, created_at, evidence_ids_json FROM proposals "
            "WHERE status = 'pending' ORDER BY created_at DESC"
        ).fetchall()
    proposals = []
    for key, kind, title, summary, created, evidence in (map(str, row) for row in rows):
        cited = ", ".join(str(locators.get(item, "[withheld]")) for item in json.loads(evidence))
        text = summary + (f"\n\nEvidence: {cited}" if cited else "")
        reason = f"it is in Atlas's database; decide it with Atlas's `approve` or `reject {key}`"
        proposals.append(
            Proposal(
                key,
                title,
                text,
                "Context Atlas",
                created,
                (),
                kind=kind_of(kind),
                read_only=reason,
            )
        )
    return tuple(proposals)
