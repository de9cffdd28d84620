"""What one doc says that can be checked: its statements, and the names in it."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs.baseline import RULES
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.layer import Page
from ctx_tui.state.docs.names.checker import Mentions
from ctx_tui.state.docs.names.in_doc import mentions_in
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.statements import Statement, find_statements
from ctx_tui.state.markup.formats import format_of
from ctx_tui.state.repo.cache import Cache


@dataclass(frozen=True)
class DocReading:
    statements: list[Statement]
    mentions: Mentions


def read_lines(path: str, lines: Sequence[str]) -> DocReading:
    markup = format_of(path)
    passages, headings = markup.passages(lines) if markup.passages else [], markup.headings(lines)
    return DocReading(
        find_statements(lines, headings, passages), mentions_in(path, lines, headings, passages)
    )


def read_doc(path: str, page: Page, cache: Cache) -> DocReading:
    lines = page.human_lines()
    slot, version = f"reading {path}", digest([RULES, *lines])
    known = cache.get(slot, version)
    if known is not None:
        return DocReading(
            [
                Statement(text, title, start, end, tuple(map(tuple, refs)))
                for text, title, start, end, refs in known[0]
            ],
            {Mention(NameKind(kind), *fields): places for (kind, *fields), places in known[1]},
        )
    reading = read_lines(path, lines)
    mentions = list(reading.mentions.items())
    statements = [list(vars(statement).values()) for statement in reading.statements]
    cache.put(slot, version, [statements, mentions], work=len(lines) // 50)
    return reading
