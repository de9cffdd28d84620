"""Verdicts on docs and their statements."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from ctx_tui.state.code.pin import State
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.repo.records import Json

if TYPE_CHECKING:
    from ctx_tui.state.code.pins import PinVerdict
    from ctx_tui.state.docs.layer import LayerDoc
    from ctx_tui.state.docs.statements import Statement


@dataclass(frozen=True)
class CheckedStatement:
    doc: str
    statement: Statement
    verdicts: tuple[PinVerdict, ...]
    baseline: str
    """What it was compared with, in words."""
    by_agent: str = ""
    """The agent on whose vouch it rests."""
    is_binding: bool = True
    """Whether a change to what it cites is an alarm: it is vouched for, in the layer, or judged strictly."""
    successors: tuple[tuple[str, str], ...] = ()
    """Citations whose target has moved, each with what to write now."""

    @property
    def _worst(self) -> PinVerdict:
        return min(self.changed, key=lambda verdict: verdict.state is not State.GONE)

    @property
    def reason(self) -> str:
        verdict = self._worst
        successor = dict(self.successors).get(verdict.pin.ref) if verdict.state is State.GONE else ""
        return verdict.reason + (f"; now {successor}" if successor else "")

    @property
    def alarm(self) -> Alarm:
        successor = self.successors[0][1] if self.successors else ""
        line, text, pin = self.statement.start, self.statement.text, self._worst.pin
        name = re.split(r"\W+", pin.ref.strip("()"))[-1]
        return Alarm(self.doc, line, self.status, self.reason, text, successor, pin.path, name=name)

    @property
    def changed(self) -> tuple[PinVerdict, ...]:
        return tuple(verdict for verdict in self.verdicts if verdict.state is not State.UNCHANGED)

    @property
    def suspect(self) -> tuple[PinVerdict, ...]:
        return self.changed if self.is_binding else ()

    @property
    def status(self) -> Freshness:
        if not self.is_binding:
            return Freshness.UNCHECKED if self.changed else Freshness.FRESH
        if any(verdict.state is State.GONE for verdict in self.verdicts):
            return Freshness.STALE
        return Freshness.NEEDS_VERIFICATION if self.suspect else Freshness.FRESH

    def to_json(self) -> Json:
        is_unknown = all(verdict.state is State.UNKNOWN for verdict in self.suspect)
        return {
            "text": self.statement.text,
            "section": self.statement.section,
            "kind": "human",
            "status": "fresh" if not self.changed else "unknowable" if is_unknown else "stale",
            "refs": list(dict.fromkeys(verdict.pin.ref for verdict in self.verdicts)),
            "risk": [verdict.reason for verdict in self.changed],
            "line": self.statement.start,
            "verdict": self.status,
            "baseline": self.baseline,
        }


@dataclass(frozen=True)
class Alarm:
    """One reason to look at a doc, at its line."""

    path: str
    line: int
    status: Freshness
    message: str
    text: str = ""
    """What the doc says there."""
    successor: str = ""
    source: str = ""
    """The file whose change raised it."""
    commit: str = ""
    """The commit of that change, if it is known."""
    name: str = ""
    """The word that the doc uses for it."""


@dataclass(frozen=True)
class Doc:
    path: str
    status: Freshness
    reason: str
    layer: LayerDoc | None = None
    statements: tuple[CheckedStatement, ...] = ()
    wrong_facts: tuple[str, ...] = ()
    missing_facts: tuple[str, ...] = ()
    since: datetime | None = None
    facts_diff: str = ""
    indexed: str = ""
    """For a section index, its document."""
    findings: tuple[StaleName, ...] = ()
    damage: str = ""
    """Why the doc as a whole is in doubt."""

    @property
    def name(self) -> str:
        return self.layer.name if self.layer else self.path

    @property
    def title(self) -> str:
        return self.layer.title if self.layer else self.path

    @property
    def suspects(self) -> tuple[CheckedStatement, ...]:
        """What is gone comes first."""
        return tuple(
            sorted((c for c in self.statements if c.suspect), key=lambda c: c.status is not Freshness.STALE)
        )

    @property
    def doubts(self) -> tuple[StaleName | CheckedStatement, ...]:
        return (*self.findings, *self.suspects)

    @property
    def rewritable(self) -> tuple[StaleName | CheckedStatement, ...]:
        return (*(f for f in self.findings if f.rewrite), *(c for c in self.statements if c.successors))

    @property
    def alarms(self) -> list[Alarm]:
        """All that makes it need attention. What is stale comes first."""
        found = [
            Alarm(
                self.path, f.line, Freshness.STALE, f.reason, f.text, f.successor, f.source, f.commit, f.name
            )
            for f in self.findings
        ]
        found += [checked.alarm for checked in self.suspects]
        if self.wrong_facts or self.missing_facts:
            found.append(Alarm(self.path, 1, Freshness.STALE, "its generated facts are out of date"))
        if self.damage:
            found.append(Alarm(self.path, 1, Freshness.NEEDS_VERIFICATION, self.damage))
        if self.needs_attention and not found:
            found.append(Alarm(self.path, 1, self.status, self.reason))
        return sorted(found, key=lambda alarm: alarm.status is not Freshness.STALE)

    @property
    def needs_sync(self) -> bool:
        return bool(
            self.wrong_facts or self.missing_facts or (self.indexed and self.status is Freshness.STALE)
        )

    @property
    def needs_attention(self) -> bool:
        return self.status in (Freshness.STALE, Freshness.NEEDS_VERIFICATION)

    @property
    def vouched_by_agents(self) -> list[str]:
        return sorted({statement.by_agent for statement in self.statements if statement.by_agent})

    def to_json(self) -> Json:
        def fact(text: str, risk: str) -> Json:
            fields = {"text": text, "section": "(generated facts)", "kind": "generated", "status": "stale"}
            return {**fields, "refs": [], "risk": [risk]}

        return {
            "doc": self.name,
            "path": self.path,
            "status": self.status,
            "reason": self.reason,
            "changed_watched": sorted(
                {v.pin.path for statement in self.statements for v in statement.changed}
            ),
            "content_verified": self.status is Freshness.FRESH,
            "claims": [
                *(statement.to_json() for statement in self.statements),
                *(fact(line, "sync would rewrite this line") for line in self.wrong_facts),
                *(fact(line, "sync would add this line") for line in self.missing_facts),
            ],
            "findings": [finding.to_json() for finding in self.findings],
            "vouched_by_agents": self.vouched_by_agents,
        }
