"""Whether the project's knowledge can be relied on, and how to mend what cannot."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from ctx_tui.state.details.blocks import Checks, Detail, Text
from ctx_tui.state.details.labels import Tone
from ctx_tui.state.docs.model import Doc
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.explore.library import Answer, Library
from ctx_tui.state.extensions import Finding
from ctx_tui.state.extensions.registry import ExtensionFailed
from ctx_tui.state.index.commits import MAX_COMMITS
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import count

CHECKS = (
    "ledger",
    "conflicts",
    "approvals",
    "evidence",
    "records",
    "index",
    "history",
    "secrets",
    "docs",
    "extensions",
)

_OFTEN_EXAMPLES = {"assigned-secret", "url-password", "authorization"}


class HealthVerdict(StrEnum):
    HEALTHY = "healthy"
    DEGRADED = "degraded"
    BLOCKED = "blocked"


class Severity(StrEnum):
    CRITICAL = "critical"
    WARNING = "warning"
    INFO = "info"


_COST = {Severity.CRITICAL: 30, Severity.WARNING: 10, Severity.INFO: 0}
_MARKS = {Severity.CRITICAL: False, Severity.WARNING: None, Severity.INFO: True}
_BEST_SCORE = {HealthVerdict.BLOCKED: 39, HealthVerdict.DEGRADED: 79, HealthVerdict.HEALTHY: 100}
VERDICT_TONES: dict[HealthVerdict, Tone] = {
    HealthVerdict.BLOCKED: "bad",
    HealthVerdict.DEGRADED: "warn",
    HealthVerdict.HEALTHY: "good",
}


@dataclass(frozen=True)
class HealthFinding:
    severity: Severity
    check: str
    message: str
    fix: str


class ClaimChecks:
    """The built-in validator."""

    def validate(self, claims: Sequence[Mapping[str, Any]]) -> Sequence[Finding]:
        found = []
        for claim in claims:
            name, reason = claim["id"], claim["reason"]
            fix = f"Run `ctx-tui claim reaffirm {name}`, `claim edit` or `claim withdraw`."
            if claim["status"] == ClaimStatus.CONFLICTING:
                found.append(Finding("critical", "conflicts", f"Claim {name} is in conflict: {reason}.", fix))
            elif not claim["proved"]:
                found.append(
                    Finding(
                        "critical", "approvals", f"Claim {name}: {reason}.", f"Restore it from Git. Or: {fix}"
                    )
                )
            elif claim["status"] == ClaimStatus.UNSETTLED:
                found.append(Finding("warning", "evidence", f"Claim {name} is unsettled: {reason}.", fix))
        return found


def ledger_findings(library: Library) -> Iterator[HealthFinding]:
    fix = "Restore it from Git, or run `ctx-tui ledger recover`."
    for found in library.reader.ledger(local=False).findings:
        yield HealthFinding(
            Severity.WARNING if found.warning else Severity.CRITICAL,
            "ledger",
            f"Ledger entry {found.entry} is {found.kind}.",
            fix,
        )


def findings(library: Library, docs: Sequence[Doc]) -> list[HealthFinding]:
    found = [*ledger_findings(library), *_index_findings(library)]
    extension_problems = [problem.message for problem in library.problems()]
    for validator in library.extensions.of("validator", claims=ClaimChecks()):
        try:
            given = validator.validate([claim.to_json() for claim in library.claims])
            found += (HealthFinding(Severity(f.severity), f.check, f.message, f.fix) for f in given)
        except ExtensionFailed as error:
            extension_problems.append(str(error))
    found += [
        HealthFinding(Severity.WARNING, "extensions", text, "See `ctx-tui extension list`.")
        for text in extension_problems
    ]
    unreadable: list[Problem] = [*library.record_problems]
    read_sources(library.tree, unreadable)
    library.reader.proposals(unreadable)
    library.reader.settings(unreadable)
    for problem in unreadable:
        where = f"{problem.path}:{problem.line} cannot be read."
        found.append(
            HealthFinding(
                Severity.WARNING if problem.warning else Severity.CRITICAL, "records", where, problem.message
            )
        )
    if stale_docs := sum(doc.status is Freshness.STALE for doc in docs):
        found.append(
            HealthFinding(
                Severity.WARNING, "docs", f"{count(stale_docs, 'doc')} stale.", "See `ctx-tui docs diff`."
            )
        )
    return sorted(found, key=lambda finding: -_COST[finding.severity])


def _index_findings(library: Library) -> Iterator[HealthFinding]:
    def examine(db: sqlite3.Connection) -> tuple[int, list[tuple[str, str]], Counter[str]]:
        if library.updated and db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's check")
        [(commits,)] = db.execute("SELECT count(*) FROM commits")
        with_secrets = db.execute("SELECT role, secrets FROM files WHERE secrets != ''").fetchall()
        return commits, with_secrets, Counter(why for (why,) in db.execute("SELECT skipped FROM files"))

    commits, with_secrets, skipped = library.ask(examine)
    if library.tree.git.shallow_commits():
        yield HealthFinding(
            Severity.WARNING, "history", "This is a shallow clone.", "Run `git fetch --unshallow`."
        )
    elif commits >= MAX_COMMITS:
        yield HealthFinding(
            Severity.INFO, "history", f"Only the newest {MAX_COMMITS:,} commits are indexed.", ""
        )
    if with_secrets:
        message = f"What looks like a secret was redacted in {count(len(with_secrets), 'file')}."
        likely = any(
            role in (FileKind.SOURCE, FileKind.OTHER) and set(kinds.split()) - _OFTEN_EXAMPLES
            for role, kinds in with_secrets
        )
        yield HealthFinding(
            Severity.WARNING if likely else Severity.INFO,
            "secrets",
            message,
            "`ctx-tui privacy` names them. Rotate any that is real.",
        )
    if skipped["unreadable"]:
        message = f"{count(skipped['unreadable'], 'file')} could not be read."
        yield HealthFinding(Severity.WARNING, "index", message, "Check their permissions.")


def verdict_on(found: Sequence[HealthFinding]) -> HealthVerdict:
    severities = {finding.severity for finding in found}
    if Severity.CRITICAL in severities:
        return HealthVerdict.BLOCKED
    return HealthVerdict.DEGRADED if Severity.WARNING in severities else HealthVerdict.HEALTHY


def health_report(found: Sequence[HealthFinding]) -> Answer:
    """The gravest come first in `found`."""
    worst, verdict = {finding.check: finding.severity for finding in reversed(found)}, verdict_on(found)
    score = max(min(100 - sum(_COST[severity] for severity in worst.values()), _BEST_SCORE[verdict]), 0)
    lines = [(_MARKS[f.severity], f"{f.check}: {f.message} {f.fix}".strip()) for f in found]
    if sound := [name for name in CHECKS if name not in worst]:
        lines.append((True, ", ".join(sound)))
    heading = Text(f"{verdict}, {score} of 100", VERDICT_TONES[verdict])
    checks = [{"id": name, "status": worst.get(name, "pass")} for name in dict.fromkeys((*CHECKS, *worst))]
    return Answer(
        Detail("Health", (heading, Checks(tuple(lines)))),
        {"verdict": verdict, "score": score, "checks": checks, "findings": list(map(asdict, found))},
    )
