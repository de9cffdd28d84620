"""The built-in extractors: what manifests declare, and what a document is about."""

import posixpath
import re
from collections.abc import Sequence

from ctx_tui.state.code.manifests import EntryKind, declared_in
from ctx_tui.state.extensions import File, Observation
from ctx_tui.state.index import file_kinds
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.markup.formats import format_of
from ctx_tui.state.markup.markdown import hidden_lines
from ctx_tui.state.repo.text import one_line, shorten

_DECISION_HEADING = re.compile(r"(?i)decision(?: outcome)?\W*")


class Manifests:
    def extract(self, file: File) -> Sequence[Observation]:
        if file_kinds.role_of(file.path) != FileKind.MANIFEST:
            return []
        return [
            Observation(entry.kind.value, entry.name, entry.detail, _line_of(entry.name, file.text))
            for entry in declared_in(file.path, file.text)
            if entry.kind not in (EntryKind.PROGRAM, EntryKind.SCRIPT)
        ]


def _line_of(name: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(name), 0)) + 1


class Documents:
    def extract(self, file: File) -> Sequence[Observation]:
        is_document = file_kinds.role_of(file.path) in (
            FileKind.DOC,
            FileKind.DECISION,
            FileKind.TICKET,
        )
        return [summary_of(file)] if is_document else []


def summary_of(file: File) -> Observation:
    """The title and first paragraph. Of a decision record, the paragraph that states the decision."""
    lines = re.sub(r"(?s)<!--.*?-->", "", file.text[:20_000]).split("\n")
    headings = format_of(file.path).headings(lines)
    skipped = hidden_lines(lines).union(*(range(each.start - 1, each.end) for each in headings))
    decided = (each.end for each in headings if _DECISION_HEADING.fullmatch(each.title))
    start = next(decided, 0) if file_kinds.is_decision(file.path) else 0
    prose = "\n".join("" if number in skipped else lines[number] for number in range(start, len(lines)))
    paragraphs = (
        one_line(re.sub(r"!?\[([^\]]{0,200}+)\]\([^)]{0,500}+\)", r"\1", p))
        for p in re.split(r"\n\s*\n", prose)
        if re.match(r"\s*[*_`]*\w", p)
    )
    first = next((p for p in paragraphs if " " in p and not re.match(r"(?i)\W*(date|status)\W*:", p)), "")
    title = next(
        (each.title for each in headings if each.title and each.level <= 3), posixpath.basename(file.path)
    )
    return Observation("summary", shorten(title, 200), shorten(first, 700))


def decision_status(text: str) -> str:
    """What a decision record says of itself, if that is anything but that it stands."""
    words = "proposed|draft|rejected|superseded|deprecated|withdrawn"
    stated = re.search(rf"(?im)^\W{{0,6}}status\W{{1,12}}({words})", text[:5000])
    return stated[1].lower() if stated else ""
