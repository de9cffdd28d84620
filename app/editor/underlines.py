"""Where in a doc each doubt stands."""

from collections.abc import Iterator
from dataclasses import dataclass

from lsprotocol import types

from ctx_tui.app.editor.buffer import Buffer
from ctx_tui.state import PROGRAM
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.repo.text import safe


@dataclass(frozen=True)
class Underline:
    range: types.Range
    status: Freshness
    message: str
    doubt: StaleName | CheckedStatement | None
    """None if it is about the doc as a whole."""

    @property
    def diagnostic(self) -> types.Diagnostic:
        levels = types.DiagnosticSeverity
        severity = levels.Warning if self.status is Freshness.STALE else levels.Information
        return types.Diagnostic(self.range, safe(self.message), severity, self.status.value, source=PROGRAM)


def underlines(doc: Doc, buffer: Buffer) -> Iterator[Underline]:
    for finding in doc.findings:
        for place in _of_finding(finding, buffer):
            yield Underline(place, Freshness.STALE, finding.reason, finding)
    for checked in doc.suspects:
        for place in _of_statement(checked, buffer):
            yield Underline(place, checked.status, checked.reason, checked)
    for alarm in (alarm for alarm in doc.alarms if not alarm.text):
        wrong = [n for n, line in enumerate(buffer.lines) if line.strip() and line in doc.wrong_facts]
        for line in (wrong if alarm.status is Freshness.STALE else []) or [0]:
            yield Underline(buffer.whole(line, line), alarm.status, f"This doc: {alarm.message}", None)


def _of_finding(finding: StaleName, buffer: Buffer) -> list[types.Range]:
    line = buffer.unchanged(finding.line - 1)
    if line is None or buffer.lines[line].strip() != finding.text:
        return buffer.occurrences(finding.name, buffer.now(finding.line - 1))
    spans = [buffer.span(line, column, column + len(finding.name)) for column in finding.columns]
    return spans or [buffer.whole(line, line)]


def _of_statement(checked: CheckedStatement, buffer: Buffer) -> list[types.Range]:
    """The doubted citations. Where the saved text does not spell them, the whole statement."""
    saved = range(checked.statement.start - 1, checked.statement.end)
    lines = sorted({line for each in saved for line in buffer.now(each)})
    refs = dict.fromkeys(verdict.pin.ref for verdict in checked.suspect)
    if cited := [place for ref in refs for place in buffer.occurrences(ref, lines)]:
        return cited
    is_corrected = any(ref in checked.statement.text for ref in refs) and not buffer.is_saved
    return [buffer.whole(lines[0], lines[-1])] if lines and not is_corrected else []
