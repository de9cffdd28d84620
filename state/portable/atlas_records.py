"""Turn a verified export of Context Atlas into our records."""

import hashlib
from collections.abc import Iterator, Sequence

from ctx_tui.state.code.pin import Basis, Pin
from ctx_tui.state.code.pins import make_pin
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.code.source import Source
from ctx_tui.state.extensions.redaction import Redacting
from ctx_tui.state.knowledge.atlas_names import cited_source, claim_id, kind_of, proposal_id, source_id
from ctx_tui.state.knowledge.claims import Revision
from ctx_tui.state.knowledge.evidence import STALE_IN_ATLAS
from ctx_tui.state.knowledge.period import Period
from ctx_tui.state.knowledge.project_pins import COMMIT, commit_pin
from ctx_tui.state.knowledge.proposals import Proposal, ProposalReview
from ctx_tui.state.knowledge.sources import OutsideSource
from ctx_tui.state.knowledge.states import (
    Authority,
    ProposalStatus,
    RevisionAction,
    Sensitivity,
    SourceType,
    StatementKind,
)
from ctx_tui.state.portable.atlas import canonical
from ctx_tui.state.repo import records
from ctx_tui.state.repo.privacy import WITHHELD, Privacy
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.vocabulary import read_word

_ATLAS = "Context Atlas"
_STANDING = ("accepted", "stale", "conflicting")


def as_knowledge(tree: Checkout, payload: Json) -> tuple[Json, tuple[str, ...]]:
    """In the shape of our own export, with remarks on what was left out."""
    export = _Export(tree, payload)
    revisions = list(export.revisions())
    knowledge = {
        "claims": [revision.to_json() for revision in revisions],
        "proposals": [export.proposal(record, revisions).to_json() for record in payload["proposals"]],
        "sources": [source.to_json() for source in export.sources.values()],
    }
    kept = {each["logicalId"] for each in payload["assertions"] if _is_approved(each) or _proposal_of(each)}
    left_out = {each["logicalId"] for each in payload["assertions"]} - kept
    remark = f"Left out: {count(len(left_out), 'assertion')} that no person approved."
    return knowledge, (remark,) if left_out else ()


def _is_approved(assertion: Json) -> bool:
    return bool(assertion["authority"] == "human" and assertion["reviewState"] == "accepted")


def _proposal_of(assertion: Json) -> str:
    """Atlas's id of the proposal that it came from, or ""."""
    producer = str(assertion["producer"])
    return producer.removeprefix("proposal:") if producer.startswith("proposal:") else ""


class _Export:
    def __init__(self, tree: Checkout, payload: Json) -> None:
        self._tree, self._assertions = tree, sorted(payload["assertions"], key=lambda each: each["revision"])
        self._evidence = {record["id"]: record for record in payload["evidence"]}
        self._actions = {action["assertionId"]: action for action in payload["reviewActions"]}
        self.sources = {source.path: source for source in map(_source, payload.get("externalImports", []))}

    def _reviewer(self, assertion: Json) -> str:
        """The person who decided on it, or ""."""
        actor = str(self._actions.get(assertion["id"], {}).get("actor", assertion["producer"]))
        return actor.removeprefix("human:") if actor.startswith("human:") else ""

    def revisions(self) -> Iterator[Revision]:
        newest = {each["logicalId"]: each for each in self._assertions}
        approved = list(filter(_is_approved, self._assertions))
        last_approved = {each["logicalId"]: each for each in approved}
        earlier: dict[str, str] = {}
        for each in approved:
            claim, (title, text) = claim_id(each["logicalId"]), _words(each["value"])
            action = RevisionAction.EDIT if claim in earlier else RevisionAction.APPROVE
            pins = self._pins([link["evidenceId"] for link in each["evidence"] if link["role"] == "support"])
            if each is last_approved[each["logicalId"]] and newest[each["logicalId"]]["lifecycle"] == "stale":
                pins += (STALE_IN_ATLAS,)
            revision = Revision(
                id=f"{claim}-{each['contentHash'][:10]}",
                claim=claim,
                action=action if each["lifecycle"] in _STANDING else RevisionAction.WITHDRAW,
                kind=kind_of(each["predicate"]),
                title=title,
                topic=each["logicalId"],
                text=text,
                author=_ATLAS,
                reviewer=self._reviewer(each) or _ATLAS,
                at=each["recordedAt"],
                note=self._actions.get(each["id"], {}).get("rationale") or "",
                proposal=proposal_id(_proposal_of(each)) if _proposal_of(each) else "",
                evidence=pins,
                follows=(earlier[claim],) if claim in earlier else (),
                period=_period(each),
            )
            earlier[claim] = revision.id
            yield revision

    def proposal(self, record: Json, revisions: Sequence[Revision]) -> Proposal:
        """A pending overview would revise the approved one, as it does in Atlas."""
        status, kind = read_word(ProposalStatus, record["status"]), kind_of(record["kind"])
        deciders = (self._reviewer(each) for each in self._assertions if _proposal_of(each) == record["id"])
        decider = next(filter(None, deciders), _ATLAS)
        review = ProposalReview(
            status, decider, record.get("reviewedAt") or "", record.get("reviewNote") or ""
        )
        is_pending = status is ProposalStatus.PENDING
        revised = (r.claim for r in revisions if is_pending and r.kind is kind is StatementKind.OVERVIEW)
        return Proposal(
            id=proposal_id(record["id"]),
            title=record["title"],
            text=record["summary"],
            author=_ATLAS,
            created_at=record["createdAt"],
            evidence=self._pins(record["evidenceIds"]),
            reviews=() if is_pending else (review,),
            kind=kind,
            replaces=next(revised, ""),
        )

    def _pins(self, ids: Sequence[str]) -> tuple[Pin, ...]:
        return tuple(self._pin(self._evidence[key]) for key in ids if key in self._evidence)

    def _pin(self, evidence: Json) -> Pin:
        """A commit, a source, or a file that still has the approved text. A snapshot is only named."""
        locator, tree = str(evidence["locator"]), self._tree
        if source := self.sources.get(cited_source(locator)):
            stored = Source(source.path, records.dump(Redacting().within(source.to_json())))
            return Pin(source.path, source.path, Basis.TEXT, stored.fingerprint(), stored.content)
        kind, _, path = locator.partition(":")
        if evidence.get("sensitive") or Privacy(tree).hides(path):
            return Pin(WITHHELD, WITHHELD, Basis.FOREIGN)
        if locator.startswith(COMMIT):
            return commit_pin(path)
        if kind != "file":
            return Pin(locator, locator, Basis.FOREIGN)
        is_same = hashlib.sha256(tree.read(path) or b"").hexdigest() == evidence["digest"]
        pin = make_pin(tree, path, Target(path)) if is_same else None
        return pin or Pin(path, path, Basis.TEXT, evidence["digest"])


def _period(assertion: Json) -> Period:
    """Atlas starts every period when it is recorded, unless someone chose another start."""
    start = assertion.get("validFrom") or ""
    return Period("" if start == assertion["recordedAt"] else start, assertion.get("validTo") or "")


def _words(value: object) -> tuple[str, str]:
    fields = value if isinstance(value, dict) else {"summary": value}
    said = (fields.get(name) for name in ("summary", "narrative", "text"))
    text = next((text for text in said if isinstance(text, str)), canonical(value))
    return str(fields.get("title") or shorten(text, 80)), text


def _source(record: Json) -> OutsideSource:
    return OutsideSource(
        id=source_id(record["id"]),
        type=SourceType.CONVERSATION if "conversation" in record["sourceKind"] else SourceType.DOCUMENT,
        title=record["title"],
        origin=record["originLabel"],
        purpose=record["purpose"],
        authority=read_word(Authority, record["declaredAuthority"]),
        sensitivity=read_word(Sensitivity, record["sensitivityLabel"]),
        sha256=record["contentDigest"],
        text=record.get("canonicalText") or "",
        imported_by=record["importedBy"],
        imported_at=record["importedAt"],
    )
