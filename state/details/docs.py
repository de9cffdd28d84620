"""Details of docs and their statements."""

import posixpath
from collections.abc import Iterator

from ctx_tui.state.code.pin import Basis
from ctx_tui.state.details.blocks import Block, Checks, Detail, Heading, Text
from ctx_tui.state.details.cited import diff_blocks, drift, verdict_line
from ctx_tui.state.details.labels import FRESHNESS_TONES, dotted
from ctx_tui.state.docs.model import CheckedStatement, Doc, Freshness
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.tree import Checkout

EXPLAINED_STATEMENTS = 10

_HOW_TO_CITE = (
    "A sentence is checked if it links to a file, or has a path, path:10-20 or module.name in backticks. "
    "Only Markdown is read: reStructuredText and AsciiDoc pages are not listed here."
)


def doc_detail(tree: Checkout, doc: Doc, *, explained: int = EXPLAINED_STATEMENTS) -> Detail:
    blocks: list[Block] = [Text(f"{doc.status}: {doc.reason}", FRESHNESS_TONES[doc.status])]
    if doc.indexed:
        blocks.append(
            Text(
                "A section index. "
                + ("Slices are refused until sync rebuilds it." if doc.needs_sync else ""),
                "muted",
            )
        )
    elif doc.needs_sync:
        blocks += [Heading("Sync will write"), *diff_blocks(doc.facts_diff)]
    elif doc.status is Freshness.UNCHECKED:
        blocks.append(Text(_HOW_TO_CITE, "muted"))
    for number, checked in enumerate(doc.suspects):
        blocks += [
            Heading(f"Line {checked.statement.start}"),
            *_statement(tree, checked, explain=number < explained),
        ]
    if sound := [checked for checked in doc.statements if not checked.suspect]:
        blocks.append(Heading(f"{count(len(sound), 'statement')} whose code is unchanged"))
        blocks.append(Checks(tuple((True, _sound_line(checked)) for checked in sound)))
    return Detail(doc.path, tuple(blocks))


def _sound_line(checked: CheckedStatement) -> str:
    limits = {Basis.TEXT: "by content", Basis.EXISTENCE: "existence only"}
    bases = sorted({limits[v.pin.basis] for v in checked.verdicts if v.pin.basis in limits})
    remarks = [*bases, *([f"since it was {checked.baseline}"] if checked.by_agent else [])]
    return shorten(checked.statement.text.lstrip("-*# "), 140) + (
        f" ({', '.join(remarks)})" if remarks else ""
    )


def statement_detail(tree: Checkout, checked: CheckedStatement) -> Detail:
    return Detail(f"{checked.doc}:{checked.statement.start}", tuple(_statement(tree, checked, explain=True)))


def _statement(tree: Checkout, checked: CheckedStatement, *, explain: bool) -> Iterator[Block]:
    yield Text(checked.statement.text, "accent")
    yield Text(dotted(checked.statement.section, checked.baseline), "muted")
    for verdict in checked.suspect:
        yield verdict_line(verdict.pin.ref, verdict, strict=True)
        if explain:
            yield from drift(tree, verdict, posixpath.dirname(checked.doc))
