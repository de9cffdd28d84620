"""Export the reviewed knowledge as one checksummed file, and through any other exporter."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ctx_tui.state.actions.context import Context
from ctx_tui.state.code.pin import Basis, Pin
from ctx_tui.state.explore.library import Library
from ctx_tui.state.extensions import Artifact
from ctx_tui.state.knowledge.proposals import read_proposals
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.portable.files import EXPORTS, new_file
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.privacy import WITHHELD
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import count

KIND = "ctx-tui-knowledge"


def checksum(knowledge: Mapping[str, Any]) -> str:
    """Of the content, so that line ends and indentation may change on the way."""
    return hashlib.sha256(json.dumps(knowledge, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


class _AsJson:
    def export(self, knowledge: Mapping[str, Any]) -> Sequence[Artifact]:
        whole = records.dump({"kind": KIND, "checksum": checksum(knowledge), "knowledge": knowledge})
        return [Artifact("knowledge.json", whole.decode())]


def shared_knowledge(library: Library, problems: list[Problem]) -> Json:
    """Without secrets, withheld paths, or claims whose approval cannot be proved."""

    def masked(evidence: Iterable[Pin]) -> tuple[Pin, ...]:
        return tuple(
            Pin(WITHHELD, WITHHELD, Basis.FOREIGN) if library.index.privacy.hides(p.path) else p
            for p in evidence
        )

    revisions = [r for claim in library.claims if claim.proved for r in claim.claim.revisions]
    proposals = [
        replace(
            p, evidence=masked(p.evidence), origin="" if library.index.privacy.reason(p.origin) else p.origin
        )
        for p in read_proposals(library.tree, problems)
    ]
    knowledge = {
        "claims": [replace(r, evidence=masked(r.evidence)).to_json() for r in revisions],
        "proposals": [proposal.to_json() for proposal in proposals],
        "sources": [source.to_json() for source in read_sources(library.tree, problems)],
    }
    problems += library.record_problems
    return dict(library.index.redacting.within(knowledge))


def export(context: Context, destination: str = "", exporter: str = "json") -> Plan:
    library, problems, draft = Library(context.reader), list[Problem](), context.draft()
    exporters = {each.name: each for each in library.extensions.of("exporter", json=_AsJson())}
    if exporter not in exporters:
        raise UsageError(f"{exporter} is not an enabled exporter. Use one of: {', '.join(exporters)}.")
    git = library.tree.git
    about = {"exported_at": context.stamp, "repository": git.root_commits(), "head": git.commit_id()}
    knowledge = about | shared_knowledge(library, problems)
    if problems:
        raise Refusal(f"{problems[0].path}: {problems[0].message} Nothing was exported.")
    artifacts = exporters[exporter].export(knowledge)
    paths = [
        new_file(
            context,
            draft,
            destination,
            EXPORTS,
            artifact.name,
            artifact.text.encode("utf-8", "replace"),
            alone=len(artifacts) == 1,
        )
        for artifact in artifacts
    ]
    draft.remarks += (
        f"{claim.id} is left out: {claim.reason}." for claim in library.claims if not claim.proved
    )
    draft.remarks += (
        ["Some evidence is withheld, so what cites it will import as unsettled."]
        if WITHHELD in json.dumps(knowledge)
        else []
    )
    title = f"Export {count(len(knowledge['claims']), 'claim revision')} to {', '.join(paths) or 'no file'}"
    return draft.plan(PlanKind.EXPORT, title, path="".join(paths[:1]), paths=paths)
