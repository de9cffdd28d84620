"""What is indexed for what it is, and not as a file: tickets, claims, proposals, sources and components."""

import hashlib
import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.index.store import storable
from ctx_tui.state.index.words import searchable


class IndexedRecord(NamedTuple):
    kind: str
    key: str
    title: str
    text: str
    path: str
    trust: str


def update_records(db: sqlite3.Connection, records: Iterable[IndexedRecord], redacting: Redacting) -> None:
    wanted = {
        hashlib.sha256(storable("\0".join(record)).encode()).hexdigest()[:20]: record for record in records
    }
    known = dict(db.execute("SELECT version, id FROM records"))
    gone = [(key,) for version, key in known.items() if version not in wanted]
    with db:
        db.executemany("DELETE FROM records WHERE id = ?", gone)
        db.executemany("DELETE FROM record_text WHERE rowid = ?", gone)
        for version in sorted(wanted.keys() - known.keys()):
            record = IndexedRecord(*map(storable, wanted[version]))
            record = record._replace(title=redacting(record.title), text=redacting(record.text))
            key = db.execute(
                "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", (*record, version)
            ).lastrowid
            db.execute(
                "INSERT INTO record_text (rowid, title, text) VALUES (?, ?, ?)",
                (key, searchable(record.title), searchable(record.text)),
            )
