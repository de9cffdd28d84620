"""What a newcomer should know first."""

import sqlite3
from collections import Counter

from ctx_tui.state.code.manifests import EntryKind
from ctx_tui.state.details.blocks import Block, Detail, Fields, Heading, Text
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.explore.project_map import component_lines, dependencies, dependency_lines, listed
from ctx_tui.state.explore.timeline import event_lines, events
from ctx_tui.state.index.components import components
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.knowledge.states import ClaimStatus, StatementKind
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import count, shorten

_LISTED = 12


def summaries(library: Library, role: str) -> list[Json]:
    """The title and gist of each document with this role, those nearest the root first."""
    rows = library.rows(
        "SELECT path, name, detail FROM observations JOIN files ON id = file WHERE kind = 'summary' "
        "AND role = ?",
        role,
    )
    found = [
        {"path": path, "title": title, "text": text, "trust": Trust.DOCUMENTED}
        for path, title, text in rows
        if not path.startswith(".github/")
    ]
    return sorted(
        found, key=lambda doc: (doc["path"].count("/"), "readme" not in doc["path"].lower(), doc["path"])
    )


def purpose(library: Library) -> Json | None:
    """An approved overview, else what the README or a manifest says."""
    for claim in reversed(library.claims):
        if claim.status is ClaimStatus.CURRENT and claim.claim.latest.kind is StatementKind.OVERVIEW:
            return {"text": claim.claim.latest.text, "source": claim.id, "trust": claim.trust}
    stated = library.ask(
        lambda db: db.execute(
            """SELECT detail, path FROM observations JOIN files ON id = file WHERE detail != ''
            AND path NOT LIKE '%/%' AND (kind = 'package' OR kind = 'summary' AND path LIKE 'readme%')
            ORDER BY kind DESC, path"""
        ).fetchone()
    )
    return {"text": stated[0], "source": stated[1], "trust": Trust.DOCUMENTED} if stated else None


def overview(library: Library) -> Answer:
    name, about = library.reader.workspace.primary.name, purpose(library)
    parts, outside = library.ask(components), library.ask(dependencies)
    docs, decided = summaries(library, FileKind.DOC), summaries(library, FileKind.DECISION)
    languages = sum((part.languages for part in parts), Counter[str]())
    settled = [library.claim_json(claim) for claim in library.claims if claim.status is ClaimStatus.CURRENT]
    unsettled = sum(claim.trust is Trust.UNSETTLED for claim in library.claims)
    pending = sum(proposal.is_open for proposal in library.reader.proposals([]))
    central, recent = library.ask(most_imported), events(library, 10)
    sections: dict[str, Block | None] = {
        f"What it is ({about['trust']}, {about['source']})" if about else "What it is": (
            Text(about["text"]) if about else Text("Unknown: no README or manifest says.", "muted")
        ),
        "Components (observed)": component_lines(parts[:_LISTED]) if parts else None,
        "Where to start reading (inferred from imports)": _pairs(
            [(path, f"imported by {count(n, 'file')}") for path, n in central]
        ),
        "Claims (human-approved)": _pairs(
            [(c["kind"], f"{c['title']}: {shorten(c['text'], 200)}") for c in settled]
        ),
        "Decisions (documented)": _pairs(
            [(doc["path"].rpartition("/")[2], doc["title"]) for doc in decided[::-1]]
        ),
        "Docs (documented)": _pairs([(doc["path"], doc["title"]) for doc in docs]),
        "Dependencies (observed)": dependency_lines(outside, 15) if outside else None,
        "Lately (observed)": event_lines(recent) if recent else None,
    }
    unreadable = [problem.path for problem in library.unreadable] + _broken_manifests(library)
    left_out = dotted(
        count(unsettled, "unsettled claim") if unsettled else "",
        count(pending, "open proposal") if pending else "",
        f"{shorten(', '.join(unreadable), 200)}, which cannot be parsed" if unreadable else "",
    )
    blocks: list[Block] = [Text(dotted(listed(languages, 4), count(languages.total(), "code file")), "muted")]
    blocks += [block for title, body in sections.items() if body for block in (Heading(title), body)]
    data = {
        "name": name,
        "summary": about,
        "languages": dict(languages.most_common()),
        "components": [part.to_json() for part in parts[:50]],
        "start_with": [{"path": path, "importers": n, "trust": Trust.INFERRED} for path, n in central],
        "claims": settled,
        "decisions": decided[-50:],
        "docs": docs[:_LISTED],
        "dependencies": outside[:100],
        "events": [event.to_json() for event in recent],
        "unsettled_claims": unsettled,
        "open_proposals": pending,
        "unreadable": unreadable,
    }
    return Answer(Detail(name, (*blocks, Text(f"Left out: {left_out}." if left_out else "", "warn"))), data)


def _broken_manifests(library: Library) -> list[str]:
    query = "SELECT path FROM observations JOIN files ON id = file WHERE kind = ? ORDER BY path"
    return [path for (path,) in library.rows(query, EntryKind.MALFORMED)]


def _pairs(pairs: list[tuple[str, str]]) -> Fields | None:
    more = [("…", f"{len(pairs) - _LISTED} more")] if len(pairs) > _LISTED else []
    return Fields((*pairs[:_LISTED], *more)) if pairs else None


def most_imported(db: sqlite3.Connection) -> list[tuple[str, int]]:
    return db.execute(
        """SELECT target, count(DISTINCT file) FROM imports JOIN files ON id = file
        WHERE target != '' AND role = ? GROUP BY target ORDER BY 2 DESC, 1 LIMIT 5""",
        (FileKind.SOURCE,),
    ).fetchall()
