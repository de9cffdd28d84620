"""Details of docs and their statements."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from difflib import unified_diff
from itertools import islice, takewhile

from ctx_tui.state.code.pin import Basis
from ctx_tui.state.code.resolve import source_at
from ctx_tui.state.details.blocks import Block, Checks, Detail, Diff, Heading, Text
from ctx_tui.state.details.cited import diff_blocks, drift, verdict_line
from ctx_tui.state.details.labels import FRESHNESS_TONES, dotted
from ctx_tui.state.docs.finding import PATH_KINDS, StaleName
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.docs.names.code_file import folded
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.privacy import Privacy
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.tree import Checkout, CommitTree

EXPLAINED_STATEMENTS = 3
"""Each costs a search of the history. The others are explained on their own rows."""
_REMOVED_LINES = 30

_HOW_TO_CITE = (
    "To be called fresh, a sentence must link to a file, or have a path, "
    "path:10-20 or module.name in backticks. Markdown, MDX and reStructuredText are read."
)


def doc_detail(tree: Checkout, doc: Doc, *, explained: int = EXPLAINED_STATEMENTS) -> Detail:
    return Detail(doc.path, (*_reasons(doc), *_statements(tree, doc, explained)))


def prompt_doc_detail(tree: Checkout, doc: Doc) -> Detail:
    """The reasons come at once, and what needs a search of the history follows."""
    if not doc.suspects:
        return doc_detail(tree, doc)
    return Detail(doc.path, _reasons(doc), rest=lambda: _statements(tree, doc, EXPLAINED_STATEMENTS))


def _reasons(doc: Doc) -> tuple[Block, ...]:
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
    elif doc.status is Freshness.UNCHECKED and not doc.statements:
        blocks.append(Text(_HOW_TO_CITE, "muted"))
    for finding in doc.findings:
        blocks += [Heading(f"Line {finding.line}"), Text(finding.reason, "bad"), *_finding(finding)]
    return tuple(blocks)


def _statements(tree: Checkout, doc: Doc, explained: int) -> list[Block]:
    blocks: list[Block] = []
    for number, checked in enumerate(doc.suspects):
        blocks += [
            Heading(f"Line {checked.statement.start}"),
            *_statement(tree, checked, explain=number < explained),
        ]
    rest = [c for c in doc.statements if not any(c.statement.covers(f.line) for f in doc.findings)]
    if changed := [checked for checked in rest if checked.changed and not checked.suspect]:
        blocks.append(
            Heading(f"{count(len(changed), 'statement')} whose code has changed, and may still be true")
        )
        blocks.append(Checks(tuple((None, _changed_line(checked)) for checked in changed)))
    if sound := [checked for checked in rest if not checked.changed]:
        blocks.append(Heading(f"{count(len(sound), 'statement')} whose code is unchanged"))
        blocks.append(Checks(tuple((True, _sound_line(checked)) for checked in sound)))
    return blocks


def finding_detail(tree: Checkout, finding: StaleName) -> Detail:
    blocks = (Text(finding.reason, "bad"), *_finding(finding), *_removal(tree, finding))
    return Detail(f"{finding.doc}:{finding.line}", blocks)


def _finding(finding: StaleName) -> Iterator[Block]:
    yield Text(shorten(finding.text, 400), "accent")
    commit = f"{finding.commit[:7]} {finding.commit_subject}".strip()
    place = "" if finding.source == finding.name else f"it was in {finding.source}"
    yield Text("it was wrong when written" if finding.never_worked else dotted(commit, place), "muted")


def _removal(tree: Checkout, finding: StaleName) -> Iterator[Block]:
    """The part of the removing change that has the name."""
    if finding.kind in PATH_KINDS or Privacy(tree).hides(finding.source):
        return
    with suppress(Refusal):
        before = source_at(
            CommitTree(tree.git, f"{finding.commit}^" if finding.commit else "HEAD"), finding.source
        )
        after = source_at(CommitTree(tree.git, finding.commit) if finding.commit else tree, finding.source)
        old, new = (source.redacted_lines if source else [] for source in (before, after))
        lines = list(unified_diff(old, new, lineterm="", n=2))[2:]
        word = folded(finding.name)
        at = next((n for n, line in enumerate(lines) if line[0] == "-" and word in folded(line)), None)
        if at is not None:
            start = max(at - 4, 0)
            part = takewhile(lambda line: not line.startswith("@@"), lines[at : at + _REMOVED_LINES])
            yield Diff("\n".join((*(line for line in lines[start:at] if not line.startswith("@@")), *part)))


def _changed_line(checked: CheckedStatement) -> str:
    return f"Line {checked.statement.start}: {checked.reason}. “{shorten(checked.statement.text, 140)}”"


def _sound_line(checked: CheckedStatement) -> str:
    limits = {Basis.TEXT: "by content", Basis.EXISTENCE: "existence only"}
    bases = sorted({limits[v.pin.basis] for v in checked.verdicts if v.pin.basis in limits})
    remarks = [*bases, *([f"since it was {checked.baseline}"] if checked.by_agent else [])]
    return shorten(checked.statement.text.lstrip("-*# "), 140) + (
        f" ({', '.join(remarks)})" if remarks else ""
    )


def statement_detail(tree: Checkout, checked: CheckedStatement) -> Detail:
    """The statement and its first reason come at once."""
    opening = tuple(islice(_statement(tree, checked, explain=False), 3))
    return Detail(
        f"{checked.doc}:{checked.statement.start}",
        opening,
        rest=lambda: islice(_statement(tree, checked, explain=True), len(opening), None),
    )


def _statement(tree: Checkout, checked: CheckedStatement, *, explain: bool) -> Iterator[Block]:
    yield Text(checked.statement.text, "accent")
    yield Text(dotted(checked.statement.section, checked.baseline), "muted")
    for verdict in checked.suspect:
        yield verdict_line(verdict.pin.ref, verdict, strict=True)
        if explain:
            yield from drift(tree, verdict, posixpath.dirname(checked.doc))
