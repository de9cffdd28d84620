"""Details of docs and their statements."""

import posixpath
from collections.abc import Iterator

from ctx_tui.state.details.blocks import Block, Checks, Detail, Heading, Text
from ctx_tui.state.details.cited import diff_blocks, drift, verdict_line
from ctx_tui.state.details.labels import FRESHNESS_TONES, dotted
from ctx_tui.state.docs.model import CheckedStatement, Doc, Freshness
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.tree import Checkout

EXPLAINED_CLAIMS = 10

_HOW_TO_CITE = (
    "A sentence is checked if it links to a file, or has a path, path:10-20 or module.name in backticks. "
    "Only Markdown is read: reStructuredText and AsciiDoc pages are not listed here."
)


def doc_detail(tree: Checkout, doc: Doc, *, explained: int = EXPLAINED_CLAIMS) -> Detail:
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
    for number, claim in enumerate(doc.suspects):
        blocks += [Heading(f"Line {claim.claim.start}"), *_claim(tree, claim, explain=number < explained)]
    if sound := [claim for claim in doc.claims if not claim.suspect]:
        blocks.append(Heading(f"{count(len(sound), 'claim')} whose code is unchanged"))
        blocks.append(Checks(tuple((True, _sound_line(claim)) for claim in sound)))
    return Detail(doc.path, tuple(blocks))


def _sound_line(claim: CheckedStatement) -> str:
    limits = {"text": "by content", "existence": "existence only"}
    bases = sorted({limits[v.pin.basis] for v in claim.verdicts if v.pin.basis in limits})
    remarks = [*bases, *([f"since it was {claim.baseline}"] if claim.by_agent else [])]
    return shorten(claim.claim.text.lstrip("-*# "), 140) + (f" ({', '.join(remarks)})" if remarks else "")


def claim_detail(tree: Checkout, claim: CheckedStatement) -> Detail:
    return Detail(f"{claim.doc}:{claim.claim.start}", tuple(_claim(tree, claim, explain=True)))


def _claim(tree: Checkout, claim: CheckedStatement, *, explain: bool) -> Iterator[Block]:
    yield Text(claim.claim.text, "accent")
    yield Text(dotted(claim.claim.section, claim.baseline), "muted")
    for verdict in claim.suspect:
        yield verdict_line(verdict.pin.ref, verdict, strict=True)
        if explain:
            yield from drift(tree, verdict, posixpath.dirname(claim.doc))
