"""Rank files for a task: gather signals about each candidate, and add them up by weight."""

import math
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.index.words import any_of, phrases, terms

# Fitted to replayed histories, but for `mentioned`: subjects seldom name a file, and a task that does means
# it.
WEIGHTS = {
    "text": 3.2,
    "path": 2.6,
    "symbol_phrase": 1.1,
    "defines": 1.4,
    "mentioned": 5.0,
    "similar_commits": 1.5,
    "recent": 1.9,
    "often_changed": 0.4,
    "size": 1.35,
    FileKind.SOURCE: 4.4,
    FileKind.EXAMPLE: 3.2,
    FileKind.TEST: 2.7,
}

_CANDIDATES = 100
_OF_EACH_ROLE = 15
_TERMS = 60
_SIMILAR_COMMITS = 30
_SWEEPING = 30
"""A commit that touches more files than this says nothing about any of them."""

Scores = dict[str, float]


class Ranked(NamedTuple):
    path: str
    role: str
    score: float


def rank(db: sqlite3.Connection, task: str) -> list[Ranked]:
    """The files that have something to do with the task, the most likely first."""
    found = (
        Ranked(path, role, round(sum(WEIGHTS.get(name, 0) * value for name, value in values.items()), 6))
        for path, (role, values) in signals(db, task).items()
    )
    return sorted(found, key=lambda ranked: (-ranked.score, ranked.path))


def signals(db: sqlite3.Connection, task: str) -> dict[str, tuple[str, Scores]]:
    """The role and the signals of each candidate."""
    words, pairs = any_of(terms(task)[:_TERMS]), any_of(phrases(task)[:_TERMS])
    rows = db.execute("SELECT id, path, role, lines FROM files WHERE skipped IN ('', 'large')").fetchall()
    paths, about = {row[0]: row[1] for row in rows}, {row[1]: row[2:] for row in rows}

    def matching(table: str, query: str) -> Scores:
        found = db.execute(f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ?", (query,))
        return _scaled({paths[key]: score for key, score in found if key in paths})

    matches = {
        "text": matching("file_text", words),
        "path": matching("file_path", words),
        "symbol_phrase": matching("file_symbols", pairs),
        "defines": _defining(db, task),
        "mentioned": _mentioned(task, about),
        "similar_commits": _scaled({p: s for p, s in _similar_commits(db, words).items() if p in about}),
    }
    by_role: dict[str, Scores] = defaultdict(lambda: defaultdict(float))
    for name, scores in matches.items():
        for path, score in scores.items():
            by_role[about[path][0]][path] += WEIGHTS[name] * score
    found = {}
    for role, scores in by_role.items():
        best = sorted(scores, key=lambda path: (-scores[path], path))
        for path in best[: _CANDIDATES * 3 if role == FileKind.SOURCE else _OF_EACH_ROLE]:
            priors = {role: 1.0, "size": math.log1p(min(about[path][1], 3000)) / 8, **_activity(db, path)}
            found[path] = role, priors | {name: each.get(path, 0.0) for name, each in matches.items()}
    return found


def _scaled(scores: Scores) -> Scores:
    top = max(scores.values(), default=0) or 1
    return {path: score / top for path, score in scores.items()}


def _activity(db: sqlite3.Connection, path: str) -> Scores:
    touches = "SELECT age FROM touches JOIN commits ON id = commit_id WHERE path = ? AND size <= ?"
    ages = [age for (age,) in db.execute(touches, (path, _SWEEPING))]
    return {
        name: math.log1p(math.fsum(math.exp(-age / commits) for age in ages))
        for name, commits in (("recent", 3), ("often_changed", 3000))
    }


def _defining(db: sqlite3.Connection, task: str) -> Scores:
    """Files that declare a word of the task. One that the task spells as code counts for more."""
    scores: Scores = defaultdict(float)
    for word in sorted(set(re.findall(r"\w{3,}", task)))[:_TERMS]:
        is_compound = re.search(r"_|[a-z][A-Z]|[A-Z]{2}[a-z]", word)
        as_code = is_compound or re.search(rf"[`.:#]{word}|{word}[`(]|{word}[.:#]+\w", task)
        rows = db.execute("SELECT DISTINCT path FROM symbols JOIN files ON id = file WHERE name = ?", (word,))
        paths = [path for (path,) in rows]
        for path in paths:
            scores[path] += (1 if as_code else 0.2) / math.sqrt(len(paths))
    return {path: math.log1p(score) for path, score in scores.items()}


def _mentioned(task: str, paths: Iterable[str]) -> Scores:
    names = tuple(
        f"/{name.removeprefix('./').lstrip('/')}" for name in re.findall(r"[\w./-]*\w\.[A-Za-z]+", task)
    )
    named = [path for path in paths if f"/{path}".endswith(names)] if names else []
    return {path: min(2 / len(named), 1) for path in named}


def _similar_commits(db: sqlite3.Connection, words: str) -> Scores:
    """What was changed when the subject read like this task."""
    rows = db.execute(
        """SELECT id, age, size, -bm25(commit_text, 1, 0.2) AS score FROM commit_text
        JOIN commits ON id = commit_text.rowid WHERE commit_text MATCH ? AND size BETWEEN 1 AND ?
        ORDER BY score DESC, age LIMIT ?""",
        (words, _SWEEPING, _SIMILAR_COMMITS),
    ).fetchall()
    scores: Scores = defaultdict(float)
    for key, age, size, score in rows:
        for (path,) in db.execute("SELECT path FROM touches WHERE commit_id = ?", (key,)):
            scores[path] += score**3 / math.sqrt(size) / (1 + age / 500)
    return scores
