"""Search everything in the index, quickly enough to do it on each key."""

import posixpath
import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ctx_tui.state.code.manifests import EntryKind
from ctx_tui.state.index import file_kinds
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.index.store import storable
from ctx_tui.state.index.words import stem, typed_words

Fetch = Callable[[str, Sequence[object]], Awaitable[Iterable[Any]]]
"""Gives the rows of a statement."""

_KIND_OF_ROLE: dict[str, str] = {
    FileKind.DOC: "doc",
    FileKind.DECISION: "decision",
    FileKind.TICKET: "ticket",
}
_WORDS = 12
_PLACE = {
    "record": 0.9,
    "symbol": 1.0,
    "component": 0.8,
    "name": 0.85,
    "dependency": 0.7,
    "text": 0.6,
    "commit": 0.4,
}
"""How the best hit of each sort compares with the others'."""


@dataclass(frozen=True)
class Hit:
    kind: str
    title: str
    trust: str
    path: str = ""
    line: int = 0
    id: str = ""
    """Of a commit, claim, proposal or source."""
    snippet: str = ""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def _file_hit(path: str, role: str) -> Hit:
    kind = _KIND_OF_ROLE.get(role, "file")
    return Hit(kind, path, "observed" if kind == "file" else "documented", path)


async def search(fetch: Fetch, question: str, limit: int) -> list[Hit]:
    """Hits with every word, of which the last may be unfinished. Failing that, hits with any."""
    question, words = storable(question).strip(), typed_words(question)[:_WORDS]
    if not words:
        return []
    *whole, last = (f'"{word}"' for word in words)
    # Words are stored by their stems, and an unfinished word may already be longer than its stem.
    endings = [
        f"{last}*" if len(last) > 4 else last,
        f'"{words[-1][: max(len(words[-1]) - 4, 5)]}"*',
    ]
    queries = [" AND ".join((*whole, ending)) for ending in (endings if len(words[-1]) > 5 else endings[:1])]
    for query in (*queries, *([" OR ".join((*whole, last))] if whole else [])):
        if found := await _hits(fetch, question, words, query, limit):
            return found
    return []


async def _hits(fetch: Fetch, question: str, words: list[str], query: str, limit: int) -> list[Hit]:
    async def rows(sql: str, *values: object) -> list[Any]:
        return list(await fetch(f"{sql} LIMIT {limit}", values))

    def best_of(table: str, columns: str, joined: str, weights: str = "") -> str:
        ranked = f"SELECT rowid, bm25({table}{weights}) AS score FROM {table} WHERE {table} MATCH ?"
        return (
            f"SELECT {columns} FROM ({ranked} ORDER BY 2 LIMIT {limit}) AS m JOIN {joined} ON id = "
            "m.rowid ORDER BY score, 1"
        )

    named = await rows(best_of("file_path", "path, role", "files"), query)
    folders = dict.fromkeys(folder for path, _ in named for folder in _folders_named(path, words))
    records = await rows(
        best_of("record_text", "key, kind, title, trust, path, text", "records", ", 4"), query
    )
    commits = await rows(best_of("commit_text", "hash, subject, author", "commits", ", 4"), query)
    dependencies = await rows(
        "SELECT kind, name, detail, path, line FROM observations JOIN files ON id = file "
        "WHERE kind NOT IN ('summary', ?) AND instr(lower(name), ?) ORDER BY length(name), path",
        EntryKind.MALFORMED,
        question.lower(),
    )
    lists = {
        "record": [
            Hit(kind, title, trust, path, 0, key, text) for key, kind, title, trust, path, text in records
        ],
        "symbol": await _symbols(fetch, question, words, query, limit),
        "component": [Hit("component", f"{folder}/", "observed", folder) for folder in folders],
        "name": [_file_hit(*row) for row in named],
        "dependency": [
            Hit(kind, f"{name} {detail}".strip(), "observed", path, line)
            for kind, name, detail, path, line in dependencies
        ],
        "text": [_file_hit(*row) for row in await rows(best_of("file_text", "path, role", "files"), query)],
        "commit": [
            Hit("commit", subject, "observed", id=key, snippet=author) for key, subject, author in commits
        ],
    }
    scores: dict[Hit, float] = {}
    for sort, hits in lists.items():
        for place, hit in enumerate(hits):
            demoted = 0.6 if file_kinds.role_of(hit.path) in (FileKind.TEST, FileKind.EXAMPLE) else 1
            scores[hit] = scores.get(hit, 0) + _PLACE[sort] * demoted / (1 + place / 2)
    return sorted(scores, key=lambda hit: -scores[hit])[:limit]


async def _symbols(fetch: Fetch, question: str, words: list[str], query: str, limit: int) -> list[Hit]:
    """In `Cart.total`, what stands before the name is its type or its module."""
    columns = "SELECT name, owner, kind, path, line FROM symbols JOIN files ON id = file"
    *before, name = re.split(r"[.:#]+", question.removesuffix("()"))
    owner = before[-1].lower() if before else ""
    starting = await fetch(
        f"{columns} WHERE name BETWEEN ? AND ? AND (? != '' OR lower(owner) = ?) "
        "ORDER BY lower(owner) != ?, name LIMIT 200",
        (name, f"{name}\U0010ffff", name, owner or None, owner),
    )
    inside = await fetch(
        f"{columns} WHERE file IN (SELECT rowid FROM file_symbols WHERE file_symbols MATCH ? LIMIT 100)"
        f"{' AND instr(lower(owner || name), ?)' * len(words)} LIMIT 200",
        (query, *map(stem, words)),
    )

    def rank(row: tuple[str, str, str, str, int]) -> tuple[object, ...]:
        found, its_owner, _, path, _ = row
        module = posixpath.basename(path).partition(".")[0]
        is_elsewhere = bool(owner) and owner != (its_owner or module).lower()
        only_by_owner = not any(stem(word) in found.lower() for word in words)
        is_source = file_kinds.role_of(path) == FileKind.SOURCE
        return is_elsewhere, only_by_owner, not is_source, found != name, len(found), row

    rows = sorted({tuple(row) for row in (*starting, *inside)}, key=rank)
    return [
        Hit("symbol", qualified(its_owner, found), "observed", path, line, snippet=kind)
        for found, its_owner, kind, path, line in rows[:limit]
    ]


def qualified(owner: str, name: str) -> str:
    return f"{owner}.{name}" if owner else name


def _folders_named(path: str, words: list[str]) -> list[str]:
    parts = posixpath.dirname(path).split("/")
    folders = ("/".join(parts[: n + 1]) for n, part in enumerate(parts) if words[-1] in part.lower())
    return [folder for folder in folders if all(word in folder.lower() for word in words)]


def located(hit: Hit, lines: list[str], question: str) -> Hit:
    """The hit, at the line of its file that has most of the words."""
    stems = [stem(word) for word in typed_words(question)[:_WORDS]]
    folded = [line[:1000].lower() for line in lines]
    counts = [sum(word in line for word in stems) for line in folded]
    if not any(counts):
        return hit
    best = counts.index(max(counts))
    return replace(hit, line=best + 1, snippet=lines[best].strip()[:200])
