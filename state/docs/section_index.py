"""`<stem>_index.md`: the line ranges of a document, with a proof of which bytes they are for."""

import hashlib
import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from ctx_tui.state.docs.sections import Section, indexed_lines, line_ending, matching, sections_of
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import decode, one_line
from ctx_tui.state.repo.tree import Tree

SUFFIX = "_index.md"


class IndexKind(StrEnum):
    """By the name of the index's second column."""

    AUTHORED = "lvl"
    GRAPH = "source"
    BUNDLE = "path"


_COLUMNS = {
    IndexKind.AUTHORED: "lvl | name",
    IndexKind.GRAPH: "source | nodes | edges",
    IndexKind.BUNDLE: "path | span | bytes",
}
_STAMP = re.compile(r"\| generated_at \|.*")


@dataclass(frozen=True)
class SectionIndex:
    document: str
    kind: IndexKind
    proof: dict[str, str]
    sections: tuple[Section, ...]


def index_path(document: str) -> str:
    return posixpath.splitext(document)[0] + SUFFIX


def parse_index(path: str, data: bytes) -> SectionIndex | None:
    """None for a file that is only named like one. Its tables may have been through a formatter."""
    lines = decode(data).split("\n")
    rows = [
        [cell.strip() for cell in line.strip().strip("|").split("|")]
        for line in lines
        if line.startswith("|")
    ]
    proof = {row[0].replace("\\", "").lower(): row[1].strip("`") for row in rows if len(row) == 2}
    if "content_sha256" not in proof and "index_version" not in proof:
        return None
    kind = next(
        (IndexKind(row[1]) for row in rows if row[0] == "lines" and row[1:] and row[1] in _COLUMNS),
        IndexKind.AUTHORED,
    )
    sections = []
    for row in rows:
        if (span := re.fullmatch(r"(\d{1,9})-(\d{1,9})", row[0])) and row[2:]:
            name = " | ".join(row[2:]) if kind == IndexKind.AUTHORED else row[1].strip("`")
            sections.append(Section(name, int(span[1]), int(span[2])))
    name = (
        posixpath.basename(proof.get("document", "")) or posixpath.basename(path).removesuffix(SUFFIX) + ".md"
    )
    return SectionIndex(posixpath.join(posixpath.dirname(path), name), kind, proof, tuple(sections))


def read_index(tree: Tree, path: str) -> SectionIndex | None:
    return tree.parsed(path, parse_index) if path.endswith(SUFFIX) else None


def proof_of(path: str, data: bytes) -> dict[str, str]:
    ending = line_ending(data)
    return {
        "line_count": str(data.removesuffix(ending).count(ending) + 1 if data else 0),
        "line_ending": "lf" if ending == b"\n" else "crlf",
        "content_sha256": hashlib.sha256(data).hexdigest(),
    }


def staleness(index: SectionIndex, proof: dict[str, str] | None) -> str:
    """Why the index must not be used for a document with this proof. Empty if it may."""
    if proof is None:
        return f"its document, {index.document}, is gone"
    wrong = [name for name, value in proof.items() if index.proof.get(name, "").lower() != value]
    return f"{index.document} has changed since it was indexed ({', '.join(wrong)})" if wrong else ""


def write_index(
    draft: Draft, document: str, data: bytes, kind: IndexKind, rows: Sequence[str], stamp: str
) -> None:
    """Nothing is written if only the date would change."""
    name, proof = posixpath.basename(document), proof_of(document, data)
    fields = {
        "document": f"`{name}`",
        "index_version": "1.1.0" if kind == IndexKind.AUTHORED else "1.0.0",
        "generated_at": stamp,
        **proof,
        "content_sha256": f"`{proof['content_sha256']}`",
        "files" if kind == IndexKind.BUNDLE else "sections": len(rows),
    }
    text = "\n".join(
        (
            f"# {posixpath.splitext(name)[0]}_index\n",
            f"Generated line ranges of `{name}`, counted from 1, both ends included. They hold only "
            "while the",
            "count, ending and hash below match. `ctx-tui index slice` checks that, and `index "
            "build` renews them.\n",
            "## Staleness proof\n\n| field | value |\n| --- | --- |",
            *(f"| {field} | {value} |" for field, value in fields.items()),
            f"\n## {'Files' if kind == IndexKind.BUNDLE else 'Sections'}\n\n| lines | {_COLUMNS[kind]} |",
            "| --- " * (_COLUMNS[kind].count("|") + 2) + "|",
            *(f"| {row} |" for row in rows),
            "",
        )
    )
    path = index_path(document)
    old, new = draft.read(draft.root / path), text.encode("utf-8", "replace")
    if old and parse_index(path, old) is None:
        raise Refusal(f"{path} exists and is not a section index. Rename it, then try again.")
    if not old or parse_index(path, _undated(old)) != parse_index(path, _undated(new)):
        draft.write(draft.root / path, new, whole=True)


def _undated(data: bytes) -> bytes:
    return _STAMP.sub("", decode(data)).encode("utf-8", "replace")


def index_authored(draft: Draft, document: str, stamp: str) -> None:
    data = draft.read(draft.root / document)
    if data is None:
        raise Refusal(f"{document} is gone. Restore it, or delete its index.")
    if b"\0" in data:
        raise Refusal(f"{document} is not UTF-8 text, so its lines cannot be counted. Save it as UTF-8.")
    if b"\r\n" in data and data.count(b"\n") != data.count(b"\r\n"):
        draft.remarks.append(
            f"{document} mixes line ends, and only CRLF counts as one. Save it with one kind."
        )
    sections = _sections(document, indexed_lines(data))
    if not sections:
        raise Refusal(f"{document} has no sections. Give it headings below its title.")
    write_index(
        draft,
        document,
        data,
        IndexKind.AUTHORED,
        [f"{s.start}-{s.end} | {s.level} | {one_line(s.name)}" for s in sections],
        stamp,
    )


def _sections(document: str, lines: Sequence[str]) -> list[Section]:
    try:
        return sections_of(lines)
    except BadFile as error:
        raise Refusal(f"{document} {error}") from None


def proved_sections(tree: Tree, document: str) -> tuple[list[Section], list[str]]:
    """A document's sections and its lines, from the same bytes that the proof was checked against."""
    data, index = tree.read(document), read_index(tree, index_path(document))
    rebuild = f"Run `ctx-tui index build {document}`."
    if index is None or data is None:
        raise Refusal(f"{document} has no index. {rebuild}")
    if reason := staleness(index, proof_of(document, data)):
        raise Refusal(f"The index is stale: {reason}. {rebuild}")
    lines = indexed_lines(data)
    for section in index.sections:
        is_in_range = section.start in range(1, section.end + 1) and section.end <= len(lines)
        opening = lines[section.start - 1] if is_in_range else None
        if opening is None or _letters(section.title) not in _letters(opening):
            raise Refusal(f"The index puts “{section.name}” at a line that does not open it. {rebuild}")
    return list(index.sections), lines


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def one_section(sections: Iterable[Section], name: str) -> Section:
    listed = list(sections)
    found = matching(listed, name)
    if len(found) != 1:
        choices = "; ".join(f"{each.name} ({each.start}-{each.end})" for each in (found or listed)[:20])
        raise Refusal(
            f"{len(found) or 'No'} sections match “{name}”. Give the name or the lines of one: {choices}"
        )
    return found[0]
