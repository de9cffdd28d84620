"""Slate's trust score, from our verdicts; and watches that a doc lacks."""

import re

from ctx_tui.state.code.pin import State
from ctx_tui.state.docs.baseline import targets_of
from ctx_tui.state.docs.finding import PATH_KINDS
from ctx_tui.state.docs.judge import Judge
from ctx_tui.state.docs.layer import Page
from ctx_tui.state.docs.model import Doc
from ctx_tui.state.docs.stamps import watched
from ctx_tui.state.repo.records import Json


def verification(judge: Judge, doc: Doc) -> Json:
    """0.5 x paths that exist + 0.35 x statements that hold + 0.15 x closeness to the last sync."""
    page = judge.tree.parsed_or_report(doc.path, Page.parse, [])
    verdicts = [verdict for statement in doc.statements for verdict in statement.verdicts]
    paths = {verdict.pin.path for verdict in verdicts}
    missing = sorted(
        {v.pin.path for v in verdicts if v.state is State.GONE and not judge.tree.kind(v.pin.path)}
    )
    gone = {finding.source for finding in doc.findings if finding.kind in PATH_KINDS}
    paths, missing = paths | gone, sorted({*missing, *gone})
    if page and doc.layer:  # as Slate does, count a path that never existed too
        named = (
            cited
            for statement in judge.statements(doc.path, page)
            for cited in statement.citations()
            if "/" in cited[0].path
        )
        never = {c.path for c, is_link in named if not targets_of(judge.tree, doc.path, c, is_link)} - {
            v.pin.ref for v in verdicts
        }
        paths, missing = paths | never, sorted({*missing, *never})
    facts = sum(bool(line) for line in page.block_text.split("\n")) + len(doc.missing_facts) if page else 0
    total, suspect = (
        len(doc.statements) + len(doc.findings) + facts,
        len(doc.doubts) + len(doc.wrong_facts) + len(doc.missing_facts),
    )
    anchor = page.value("slate_synced_commit") if page else ""
    commits = judge.tree.git.commits_since(anchor) if re.fullmatch(r"[0-9a-f]{4,64}", anchor) else 0
    existing = 1 - len(missing) / len(paths) if paths else 1
    score = 0.5 * existing + 0.35 * (1 - suspect / total if total else 1) + 0.15 * max(0, 1 - 0.02 * commits)
    if doc.needs_attention and not suspect:  # damaged or missing
        score = 0.25 * existing if page else 0
    return {
        "doc": doc.name,
        "path": doc.path,
        "status": doc.status,
        "score": round(score, 2),
        "referenced_paths": len(paths),
        "missing_paths": missing,
        "total_claims": total,
        "suspect_claims": suspect,
    }


def proposed_watches(judge: Judge, doc: Doc, watches: list[str]) -> dict[str, str]:
    """Pattern to reason: modules that the doc cites, or that its watched modules import."""
    slate = judge.facts().slate
    covered = {path.partition("/")[0] for path in watched(slate.paths, watches)}
    reasons: dict[str, str] = {}
    if doc.layer and doc.layer.generated:
        for module in sorted(covered & slate.edges.keys()):
            reasons |= dict.fromkeys(slate.edges[module], f"imported by {module}/")
    for verdict in (
        verdict for statement in doc.statements for verdict in statement.verdicts if verdict.target
    ):
        reasons.setdefault(
            verdict.pin.path.partition("/")[0], f"holds {verdict.pin.path}, which the doc cites"
        )
    return {
        f"{name}/**": why for name, why in reasons.items() if name in slate.modules and name not in covered
    }
