"""Search, with each hit labelled by how far it can be trusted now."""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from ctx_tui.state.details.blocks import Detail, Fields, Text
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.index.search import Hit, located, search
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.repo.text import shorten


async def find(library: Library, question: str, claims: Sequence[Standing], limit: int) -> list[Hit]:
    """Reads no file, so that the app can call it from its event loop."""
    import aiosqlite

    try:
        async with aiosqlite.connect(library.index.store.address, uri=True) as db:
            hits = await search(db.execute_fetchall, question, limit)
    except sqlite3.DatabaseError as error:
        raise library.index.refusal_for(error) from error
    return _with_trust(hits, claims)


def _find_now(db: sqlite3.Connection, question: str, limit: int) -> list[Hit]:
    """With no event loop: in Codex's sandbox, one that waits for a thread is never woken."""

    async def fetch(sql: str, values: Sequence[object]) -> list[object]:
        return db.execute(sql, values).fetchall()

    try:
        search(fetch, question, limit).send(None)
    except StopIteration as finished:
        return list(finished.value)
    raise AssertionError("the search waited for something other than the database")


def _with_trust(hits: list[Hit], claims: Sequence[Standing]) -> list[Hit]:
    trust = {claim.id: claim.trust for claim in claims}
    return [replace(hit, trust=trust.get(hit.id, hit.trust)) for hit in hits]


def with_line(library: Library, hit: Hit, question: str) -> Hit:
    is_whole_file = hit.path and not (hit.line or hit.id) and hit.kind != "component"
    return located(hit, library.lines(hit.path), question) if is_whole_file else hit


def search_answer(library: Library, question: str, limit: int = 20) -> Answer:
    hits = _with_trust(library.ask(lambda db: _find_now(db, question, limit)), library.claims)
    hits = [with_line(library, replace(hit, snippet=shorten(hit.snippet, 300)), question) for hit in hits]
    rows = Fields(tuple((hit.kind, dotted(*_described(hit))) for hit in hits))
    detail = Detail(f"Search: {question}", (rows if hits else Text("Nothing matches.", "muted"),))
    return Answer(detail, {"query": question, "results": [hit.to_json() for hit in hits]})


def _described(hit: Hit) -> list[str]:
    place = hit.path + (f":{hit.line}" if hit.line else "")
    title = "" if hit.title.rstrip("/") == hit.path else hit.title
    return [title, hit.id[:14] or place, hit.trust, shorten(hit.snippet, 100)]
