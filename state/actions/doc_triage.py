"""Settle what is in doubt in a doc: rewrite it, hand it to an agent, or say that it is not a problem."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import quote

from ctx_tui.state.actions import tickets
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.docs import fresh_judge
from ctx_tui.state.code.history import explain
from ctx_tui.state.code.pin import Pin, State
from ctx_tui.state.code.pins import PinVerdict, check
from ctx_tui.state.docs.dismissals import write_dismissal
from ctx_tui.state.docs.finding import PATH_KINDS, StaleName
from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.docs.layer import Page
from ctx_tui.state.docs.model import CheckedStatement
from ctx_tui.state.docs.vouches import ANY_STATEMENT, DocVouches, read_vouches, write_vouch
from ctx_tui.state.markup.editing import replaced
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Draft, Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import Lines, count, shorten

Doubt = StaleName | CheckedStatement

_LINES_IN_A_TICKET = 40


def rewrite(context: Context, doubts: Sequence[Doubt]) -> Plan:
    """Write each sure successor in place of its name. Old pins go along, so a change stays visible."""
    judge, draft = fresh_judge(context), context.draft()
    findings = [doubt for doubt in doubts if isinstance(doubt, StaleName) and doubt.rewrite]
    rewritten = {finding.name: finding.rewrite for finding in findings}
    carried: dict[str, list[Pin]] = {}
    places = sorted(((f, column) for f in findings for column in f.columns), key=lambda place: -place[1])
    for finding, column in places:  # from the right, so that the other columns hold
        _replace_name(draft, finding, column, judge)
    for finding in findings:
        carried.setdefault(finding.doc, []).extend(_changed_on_the_way(judge, finding))
    for checked in (doubt for doubt in doubts if isinstance(doubt, CheckedStatement)):
        for verdict in (v for v in checked.changed if v.state in (State.GONE, State.MOVED)):
            if new := _moved_pin(judge, checked.doc, verdict):
                _replace_ref(draft, checked, verdict.pin, new)
                carried.setdefault(checked.doc, []).extend([new] if checked.is_binding else [])
                rewritten[verdict.pin.ref] = new.ref
    if not rewritten:
        raise Refusal(
            "Nothing here can be rewritten. `ctx-tui docs diff` shows what, if anything, to edit by hand."
        )
    vouches = read_vouches(judge.tree, [])
    for doc, pins in carried.items():
        if pins:
            revision = vouches.get(doc, DocVouches()).revision + 1
            write_vouch(draft, doc, revision, {ANY_STATEMENT: pins}, context.now)
    summary = f"Rewrite {count(len(rewritten), 'name')}"
    summary += f" in {len(places)} places" if len(places) > len(rewritten) else ""
    return draft.plan(PlanKind.DOCS_REWRITE, summary, rewritten=rewritten)


def _replace_name(draft: Draft, finding: StaleName, column: int, judge: Judge) -> None:
    page, index = judge.tree.parsed(finding.doc, Page.parse), finding.line - 1
    is_as_judged = page is not None and [line.strip() for line in page.lines[index : index + 1]] == [
        finding.text
    ]
    with draft.editing(draft.root / finding.doc) as lines:
        if not is_as_judged or not lines.text[index].startswith(finding.name, column):
            raise Refusal(f"{finding.doc}:{finding.line} has changed since it was checked. Look again.")
        head = lines.text[index][:column]
        _replace(finding.doc, lines, index, range(column, column + len(finding.name)), finding.rewrite)
        lines.splice(index, index + 1, [_relabelled(head, finding) + lines.text[index][column:]])


def _replace(doc: str, lines: Lines, index: int, span: range, new: str) -> None:
    changes = replaced(doc, lines.text, index, span, new)
    if not changes:
        raise Refusal(f"The table at {doc}:{index + 1} has no room for {new}. Edit it by hand.")
    for place, text in changes.items():
        lines.splice(place, place + 1, [text])


def _relabelled(head: str, finding: StaleName) -> str:
    """`head` comes before a link's target. A label that repeats the path follows it."""
    label = re.search(r"\[`?([^`\[\]]+)`?\]\($", head)
    new = posixpath.normpath(posixpath.join(posixpath.dirname(finding.doc), finding.rewrite))
    spellings = {posixpath.basename(finding.source): posixpath.basename(new), finding.source: new}
    spellings[finding.name] = finding.rewrite
    if label is None or label[1] not in spellings or label.start(1) in finding.columns:
        return head
    return head[: label.start(1)] + spellings[label[1]] + head[label.end(1) :]


def _moved_pin(judge: Judge, doc: str, verdict: PinVerdict) -> Pin | None:
    drift = explain(judge.tree, verdict, posixpath.dirname(doc))
    if drift.target is None or drift.new_ref in ("", verdict.pin.ref):
        return None
    place = drift.target
    where = replace(
        verdict.pin, path=place.path, symbol=".".join(place.symbol), start=place.start, end=place.end
    )
    return replace(where, ref=drift.new_ref, content="")


def _changed_on_the_way(judge: Judge, finding: StaleName) -> list[Pin]:
    """The old pins of a file that was edited as well as moved. The new sentence alone would look fresh."""
    page = judge.tree.parsed(finding.doc, Page.parse) if finding.kind in PATH_KINDS else None
    around = [s for s in judge.statements(finding.doc, page) if s.covers(finding.line)] if page else []
    pins = []
    for statement in around:
        for citation, is_link in statement.citations():
            ref = citation.text.replace(finding.name, finding.rewrite)
            if ref != citation.text:
                moved = replace(citation, text=ref, path=citation.path.replace(finding.name, finding.rewrite))
                old = judge.checker.pins_when_written(finding.doc, statement, citation, is_link)
                new = judge.checker.pins_now(finding.doc, moved, is_link)
                pins += [replace(a, ref=ref, path=b.path, content="") for a, b in zip(old, new, strict=False)]
    return [pin for pin in pins if check(judge.tree, pin).state is State.CHANGED]


def _replace_ref(draft: Draft, checked: CheckedStatement, old: Pin, new: Pin) -> None:
    """The citation as written, as a link spells it, and a link's label that repeats the path."""
    label = {} if old.symbol or old.path == new.path else {old.path: new.path}
    spellings = {quote(old.ref, safe="/#:"): quote(new.ref, safe="/#:"), **label, old.ref: new.ref}
    with draft.editing(draft.root / checked.doc) as lines:
        pattern = re.compile(rf"(?<![\w/.-])({'|'.join(map(re.escape, spellings))})(?![\w/-]|\.\w|:\d)")
        own = range(checked.statement.start - 1, min(checked.statement.end, len(lines.text)))
        definitions = (n for n, text in enumerate(lines.text) if re.match(r" {0,3}\[[^\]]+\]:", text))
        hits = [n for n in own if pattern.search(lines.text[n])] or [
            n for n in definitions if pattern.search(lines.text[n])
        ]
        if not hits:
            raise Refusal(
                f"{checked.doc}:{checked.statement.start} no longer spells out {old.ref}. Edit it by hand."
            )
        for index in hits:
            for match in reversed(list(pattern.finditer(lines.text[index]))):
                _replace(checked.doc, lines, index, range(*match.span()), spellings[match[1]])


def hand_off(context: Context, doubts: Sequence[Doubt], agent: str = "") -> Plan:
    if not doubts:
        raise Refusal("There is no suspect statement to hand over.")
    doc, lines = doubts[0].doc, list[str]()
    for doubt in doubts[:_LINES_IN_A_TICKET]:
        line, text = (
            (doubt.line, doubt.text)
            if isinstance(doubt, StaleName)
            else (doubt.statement.start, doubt.statement.text)
        )
        is_quoted = bool(lines) and lines[-1].startswith(f"- Line {line}:")
        reads = "" if is_quoted else f" It reads “{shorten(text, 120)}”."
        lines.append(f"- Line {line}: {doubt.reason}.{reads}")
    if doubts[_LINES_IN_A_TICKET:]:
        lines.append(f"- `ctx-tui docs diff {doc}` lists {len(doubts) - _LINES_IN_A_TICKET} more.")
    needs_vouch = any(isinstance(doubt, CheckedStatement) for doubt in doubts)
    proof = f"docs mark {doc}" if needs_vouch else f"docs status --ci {doc}"
    texts = {
        "objective": "\n".join((f"Bring {doc} in line with the code.", "", *lines)),
        "execution_boundary": f"{doc} only.",
        "exit_gate": f"Each statement is corrected or confirmed, and `ctx-tui {proof}` succeeds.",
    }
    return tickets.new_once(context, f"Update {doc}", agent, texts)


def dismiss(context: Context, findings: Sequence[StaleName], reason: str = "") -> Plan:
    if not findings:
        raise Refusal("There is no such finding. `ctx-tui docs diff` shows their lines and names.")
    draft, first = context.draft(), findings[0]
    write_dismissal(draft, findings, reason.strip(), context.now)
    draft.remarks += [f"{finding.doc}:{finding.line}: {finding.reason}" for finding in findings]
    what = count(len(findings), "finding") if findings[1:] else f"{first.name} in {first.doc}:{first.line}"
    return draft.plan(PlanKind.DOCS_DISMISS, f"Not a problem: {what}")
