"""Bring the index's commits up to date with the history of HEAD."""

import sqlite3
from collections.abc import Callable
from functools import cache

from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.index.store import meta, set_meta
from ctx_tui.state.index.words import searchable
from ctx_tui.state.repo.commits import changes_in
from ctx_tui.state.repo.git import Git

MAX_COMMITS = 5000

_BATCH = 1000
_BODY_CHARACTERS = 2000


def update_commits(
    db: sqlite3.Connection,
    git: Git,
    is_shared: Callable[[str], bool],
    redacting: Redacting,
    progress: Callable[[int, int], object],
) -> int:
    """Returns how many were read. A commit's age is its distance from HEAD, so no clock plays a part."""
    shallow = git.shallow_commits()
    history = f"{git.commit_id()} {sorted(shallow)}"
    if meta(db, "history") == history:
        return 0
    ages = {commit: age for age, commit in enumerate(git.recent_commits(MAX_COMMITS))}
    known = dict(db.execute("SELECT hash, id FROM commits"))
    # Where a shallow clone was cut, Git shows every file as added; a deeper fetch changes that.
    cut = {*shallow, *meta(db, "cut").split()}
    gone = [(key,) for commit, key in known.items() if commit not in ages or commit in cut]
    new = [commit for commit in ages if commit not in known or commit in cut]
    is_shared = cache(is_shared)
    with db:
        db.executemany("DELETE FROM commits WHERE id = ?", gone)
        db.executemany("DELETE FROM commit_text WHERE rowid = ?", gone)
        db.executemany("DELETE FROM touches WHERE commit_id = ?", gone)
        db.executemany(
            "UPDATE commits SET age = ? WHERE id = ?",
            [(ages[c], key) for c, key in known.items() if c in ages],
        )
        for start in range(0, len(new), _BATCH):
            progress(start, len(new))
            for commit in changes_in(git, new[start : start + _BATCH]):
                subject, _, body = redacting(f"{commit.subject}\n{commit.body}").partition("\n")
                subject, body = subject[:_BODY_CHARACTERS], body[:_BODY_CHARACTERS].strip()
                paths = [] if commit.id in shallow else list(filter(is_shared, commit.paths))
                key = db.execute(
                    "INSERT INTO commits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                    (commit.id, ages[commit.id], commit.time, commit.author, subject, body, len(paths)),
                ).lastrowid
                db.execute(
                    "INSERT INTO commit_text (rowid, subject, body) VALUES (?, ?, ?)",
                    (key, searchable(subject), searchable(body)),
                )
                db.executemany("INSERT INTO touches VALUES (?, ?)", [(key, path) for path in paths])
        set_meta(db, "history", history)
        set_meta(db, "cut", " ".join(shallow))
    return len(new)
