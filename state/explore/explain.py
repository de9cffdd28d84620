"""Explain a path, symbol, component or dependency: what it is, who uses it, and what was decided."""

import posixpath
import re
import sqlite3
from collections.abc import Iterator, Sequence

from ctx_tui.state.code.citation import parse_citation
from ctx_tui.state.code.languages import SymbolKind
from ctx_tui.state.code.resolve import Target, resolve, source_at
from ctx_tui.state.details.blocks import Block, Code, Detail, Fields, Heading, Text
from ctx_tui.state.details.labels import dotted
from ctx_tui.state.docs.layer import Page
from ctx_tui.state.explore.dependency import declarations_of, importers_of
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.explore.project_map import component_lines
from ctx_tui.state.explore.symbol_history import symbol_commits
from ctx_tui.state.explore.timeline import TimelineEvent, event_lines, latest_commits
from ctx_tui.state.index import file_kinds
from ctx_tui.state.index.components import components, under
from ctx_tui.state.index.declarations import is_marked_overload
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.index.store import storable
from ctx_tui.state.index.words import as_phrase
from ctx_tui.state.knowledge.project_pins import DEPENDENCY
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import count, shorten

_LISTED = 15
_COMMITS = 5
_CODE_LINES = 200
_FILES_READ = 60
_OF_FILE = "JOIN files ON id = file WHERE path = ?"


def targets_of(library: Library, name: str, start: str = "") -> list[Target]:
    """What the name could mean, the likeliest first. Withheld paths are not found."""
    name = storable(name).strip().removeprefix(f"{library.tree.root}/")
    citation = parse_citation(name)
    found = resolve(library.tree, citation, (start, "")) if citation else []
    found = found or (library.ask(lambda db: list(_named(db, name.rstrip("/")))) if name.strip("/") else [])
    ignored = library.tree.git.ignored([target.path for target in found])
    return [t for t in found if t.path not in ignored and not library.index.privacy.hides(t.path)]


def _named(db: sqlite3.Connection, name: str) -> Iterator[Target]:
    paths = [
        path for (path,) in db.execute("SELECT path FROM files WHERE instr(path, ?) ORDER BY 1", (name,))
    ]
    yield from (Target(path) for path in paths if f"/{path}".endswith(f"/{name}"))
    path, _, symbol = name.rpartition("::")
    rows = db.execute(
        """SELECT path, line, name FROM symbols JOIN files ON id = file WHERE name = ? AND ? IN ('', path)
        ORDER BY name != ? COLLATE BINARY, role != 'source', path LIMIT ?""",
        (symbol.removesuffix("()"), path, symbol, _LISTED),
    )
    yield from (Target(path, line, line, (found,)) for path, line, found in rows)
    folders = {f"/{path}".partition(f"/{name}/")[0][1:] for path in paths if f"/{name}/" in f"/{path}"}
    yield from (Target(posixpath.join(folder, name), folder=True) for folder in sorted(folders))
    yield from (Target(path) for path in paths if posixpath.basename(path).partition(".")[0] == name)


def explain(library: Library, name: str, start: str = "") -> Answer:
    """A name that a manifest declares is that dependency, unless it is a path as it stands."""
    package = storable(name).strip().removeprefix(DEPENDENCY)
    targets, declared = targets_of(library, name, start), declarations_of(library, package)
    if declared and not any(library.tree.kind(posixpath.join(base, name)) for base in (start, "")):
        return _explain_dependency(library, declared, targets)
    if not targets:
        raise Refusal(
            f"No indexed path, symbol, component or dependency is called {name}. Try `ctx-tui search`."
        )
    return explain_target(library, *targets)


def _explain_dependency(library: Library, declared: list[Json], others: list[Target]) -> Answer:
    name, manifest = declared[0]["name"], declared[0]["manifest"]
    users = importers_of(library, name)
    decided = [
        *_claims(library, Target(manifest, symbol=(name,))),
        *_mentions(library, name, rf"(?i:{re.escape(name)})"),
    ]
    places = tuple(
        (
            f"{d['manifest']}:{d['line']}",
            dotted(
                d["version"] or "any version", "optional, or to develop" if d["development"] else "to run"
            ),
        )
        for d in declared[:_LISTED]
    )
    blocks: list[Block] = [Text(dotted("dependency", Trust.OBSERVED), "muted"), Fields(places)]
    blocks += [Heading(f"Imported by {count(len(users), 'file')} (inferred from its name)"), _lines(users)]
    blocks += [*_decided_blocks(decided), *_also_blocks(others)]
    data = {
        "target": name,
        "kind": "dependency",
        "path": manifest,
        "trust": Trust.OBSERVED,
        "declared": declared,
    }
    links = {"used_by": users[:200], "decisions": decided, "commits": [], "also": list(map(_label, others))}
    return Answer(Detail(name, tuple(blocks)), data | links)


def _decided_blocks(decided: list[Json]) -> list[Block]:
    said = tuple(
        (d["trust"], dotted(d["text"], d["source"], ", ".join(d.get("evidence", ())))) for d in decided
    )
    return [Heading("Decided and written"), Fields(said) if said else Text("Nothing cites it.", "muted")]


def _also_blocks(others: Sequence[Target]) -> list[Block]:
    return [Heading("The name also fits"), _lines([_label(other) for other in others])] if others else []


def _last_changes(library: Library, target: Target) -> tuple[str, list[TimelineEvent]]:
    """A heading and its commits. Without a parser, a symbol's own lines are unknown."""
    source = source_at(library.tree, target.path) if target.symbol else None
    if source and source.find(target.symbol):
        return "Last changed", symbol_commits(library, target, _COMMITS)
    commits = latest_commits(library, target.path, _COMMITS)
    return "Its file last changed" if target.symbol else "Last changed", commits


def explain_target(library: Library, target: Target, *others: Target) -> Answer:
    kind = "component" if target.folder else "symbol" if target.symbol else "file"
    target = _whole_symbol(library, target)
    what, data = _component(library, target) if target.folder else _code(library, target)
    users = _users(library, target)
    decided = [*_claims(library, target), *_mentions_of(library, target)]
    heading, commits = _last_changes(library, target)
    blocks: list[Block] = [Text(dotted(kind, Trust.OBSERVED), "muted"), *what]
    blocks += [
        Heading(
            f"Used by {count(len(users), 'file')} "
            f"({'inferred from its name' if target.symbol else 'observed'})"
        ),
        _lines(users),
    ]
    blocks += _decided_blocks(decided)
    blocks += [Heading(f"{heading} (observed)"), event_lines(commits)] if commits else []
    blocks += _also_blocks(others)
    data |= {"target": _label(target), "kind": kind, "path": target.path, "trust": Trust.OBSERVED}
    data |= {"used_by": users[:200], "decisions": decided, "commits": [c.to_json() for c in commits]}
    return Answer(Detail(_label(target), tuple(blocks)), data | {"also": list(map(_label, others))})


def _label(target: Target) -> str:
    return (
        f"{target.path}::{'.'.join(target.symbol)}"
        if target.symbol
        else target.path + ("/" if target.folder else "")
    )


def _lines(names: list[str]) -> Text:
    return Text(
        "\n".join(names[:_LISTED]) + (f"\n… {len(names) - _LISTED} more" if len(names) > _LISTED else "")
    )


def _whole_symbol(library: Library, target: Target) -> Target:
    """The index knows where a symbol starts. Its owner and its end take parsing."""
    source = source_at(library.tree, target.path) if target.symbol else None
    around = (
        s for s in (source.symbols if source else ()) if s.is_definition and s.start <= target.start <= s.end
    )
    found = next((s for s in around if s.names[-1] == target.symbol[-1]), None)
    if source is None or found is None:
        return target
    if found.kind is SymbolKind.FUNCTION and is_marked_overload(source.lines, found.start):
        found = source.find(found.names)[-1]
    return Target(target.path, found.start, found.end, found.names)


def _component(library: Library, target: Target) -> tuple[list[Block], Json]:
    parts = library.ask(lambda db: components(db, target.path, 1, with_files=True))
    readme = "SELECT detail, path FROM observations JOIN files ON id = file WHERE lower(path) = lower(?)"
    stated = library.ask(lambda db: db.execute(readme, (f"{target.path}/README.md",)).fetchone())
    summary = [Text(f"{stated[0]} (documented, {stated[1]})")] if stated else []
    data = {"summary": stated[0] if stated else "", "parts": [part.to_json() for part in parts[:100]]}
    return [*summary, component_lines(parts[: _LISTED * 2])], data


def declared_in(library: Library, path: str) -> list[Json]:
    rows = library.rows(f"SELECT name, kind, line, owner FROM symbols {_OF_FILE} ORDER BY line", path)
    return [{"name": name, "kind": kind, "line": line, "owner": owner} for name, kind, line, owner in rows]


def _code(library: Library, target: Target) -> tuple[list[Block], Json]:
    imports = library.rows(
        f"SELECT DISTINCT target FROM imports {_OF_FILE} AND target != '' ORDER BY 1", target.path
    )
    lines, symbols, uses = (
        library.lines(target.path),
        declared_in(library, target.path),
        [p for (p,) in imports],
    )
    first = target.start or 1
    last = target.end if target.end > first else first + 11
    shown = tuple(line[:500] for line in lines[first - 1 : min(last, first + _CODE_LINES - 1)])
    rest = (target.end or len(lines)) - (first - 1) - len(shown)
    blocks: list[Block] = [
        Code(target.path, first, shown),
        Text(f"… {count(rest, 'more line')}" if rest > 0 else "", "muted"),
    ]
    if not target.start:
        names = ", ".join(dict.fromkeys(symbol["name"] for symbol in symbols))
        blocks += [Heading("Declares"), Text(shorten(names, 1200))] if names else []
        blocks += [Heading("Imports"), _lines(uses)] if uses else []
    data = {
        "line": first,
        "end": target.end or len(lines),
        "lines": len(lines),
        "code": "\n".join(shown),
        "uses": uses,
    }
    return blocks, data | {"symbols": [] if target.start else symbols}


def _holding(db: sqlite3.Connection, name: str, *wanted: str) -> list[str]:
    """The files with one of these roles whose text has the words of the name in a row."""
    rows = db.execute(
        f"""SELECT path FROM file_text JOIN files ON id = file_text.rowid WHERE file_text MATCH ?
        AND role IN ({", ".join("?" * len(wanted))}) ORDER BY role != ?, path""",
        (as_phrase(name), *wanted, wanted[0]),
    )
    return [path for (path,) in rows]


def _users(library: Library, target: Target) -> list[str]:
    package = posixpath.dirname(target.path) or "." if target.path.endswith(".go") else target.path
    rows = library.rows(
        """SELECT DISTINCT path FROM imports JOIN files ON id = file
        WHERE target IN (?, ?) OR target BETWEEN ? AND ? ORDER BY role != 'source', path""",
        *(target.path, package, *under(target.path)),
    )
    importers = [path for (path,) in rows if not path.startswith(f"{target.path}/")]
    if not target.symbol:
        return importers
    name, known = target.symbol[-1], {*importers, target.path}
    holding = sorted(
        library.ask(lambda db: _holding(db, name, *file_kinds.CODE)), key=lambda p: p not in known
    )
    reached = r"(?<=[.:])" if target.symbol[1:] else r"(?<![\w$])"  # a member is reached through its owner
    use = re.compile(rf"{reached}{re.escape(name)}(?![\w$])")
    users = []
    for path in holding[:_FILES_READ]:
        own = range(target.start, target.end + 1) if path == target.path else ()
        uses = (n for n, line in enumerate(library.lines(path), 1) if n not in own and use.search(line))
        users += [f"{path}:{line}" for line in [next(uses, 0)] if line]
    return users


def _claims(library: Library, target: Target) -> Iterator[Json]:
    """An unsettled claim is named, and its words are left out."""
    for claim in (claim for claim in library.claims if claim.status is not ClaimStatus.WITHDRAWN):
        for pin in claim.claim.latest.evidence:
            inside = f"{pin.path}/".startswith(f"{target.path}/") or target.path.startswith(f"{pin.path}/")
            cited, own = f"{pin.symbol}.", f"{'.'.join(target.symbol)}."
            same_symbol = cited.startswith(own) or own.startswith(cited)
            overlaps = not pin.start or (pin.start <= target.end and target.start <= pin.end)
            if inside and (not target.symbol or (same_symbol if pin.symbol else overlaps)):
                about = library.claim_json(claim)
                text = (
                    f"{about['title']}: {about['text']}"
                    if claim.status is ClaimStatus.CURRENT
                    else f"A claim cites it, but {claim.reason}."
                )
                yield {"text": text, "source": claim.id, "trust": claim.trust, "evidence": about["evidence"]}
                break


def _mentions_of(library: Library, target: Target) -> Iterator[Json]:
    name = target.symbol[-1] if target.symbol else posixpath.basename(target.path)
    is_distinctive = re.search(r"[._]|.[A-Z]", name)
    spelled = (
        re.escape(name) if is_distinctive else rf"(?<=[`./:]){re.escape(name)}|{re.escape(name)}(?=[`(/])"
    )
    spelled = rf"(?<=[.:#]){re.escape(name)}" if target.symbol[1:] else spelled
    return _mentions(library, name, spelled, target.path)


def _mentions(library: Library, name: str, spelled: str, own_path: str = "") -> Iterator[Json]:
    mention = re.compile(rf"(?<!\w)(?:{spelled})(?!\w)")
    docs = library.ask(lambda db: _holding(db, name, FileKind.DECISION, FileKind.DOC, FileKind.TICKET))
    left = _LISTED // 2
    for path in (path for path in docs[:_FILES_READ] if path != own_path):
        found = next(
            (
                (n, line)
                for n, line in enumerate(Page(library.lines(path)).human_lines(), 1)
                if mention.search(line)
            ),
            None,
        )
        if found and (left := left - 1) >= 0:
            yield {"text": shorten(found[1], 200), "source": f"{path}:{found[0]}", "trust": Trust.DOCUMENTED}
