"""Verify an export of Context Atlas, and turn what people approved in it into our records."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ctx_tui.state.code.pin import Basis, Pin
from ctx_tui.state.code.pins import make_pin
from ctx_tui.state.code.resolve import Target
from ctx_tui.state.knowledge.claims import Revision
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
from ctx_tui.state.repo.privacy import WITHHELD, Privacy
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.vocabulary import read_word

_ALPHABET = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_ARRAYS = (
    "entities",
    "relationships",
    "events",
    "proposals",
    "assertions",
    "reviewActions",
    "evidence",
    "audit",
    "externalImports",
)
_KINDS = {
    "project.overview": StatementKind.OVERVIEW,
    "decision.record": StatementKind.DECISION,
    "project.risk": StatementKind.RISK,
}
_STANDING = ("accepted", "stale", "conflicting")


class Number(float):
    """Keeps its spelling, since JavaScript and Python print some fractions differently."""

    spelling: str

    def __new__(cls, spelling: str) -> "Number":
        number = super().__new__(cls, spelling)
        number.spelling = spelling.removesuffix(".0")
        return number


def _key_order(key: str) -> tuple[object, ...]:
    """JavaScript's: integers first, then by locale, which is not by code point."""
    if re.fullmatch(r"0|[1-9][0-9]{0,9}", key) and int(key) < 2**32 - 1:
        return 0, int(key)
    places = [
        _ALPHABET.index(char) if char in _ALPHABET else len(_ALPHABET) + ord(char) for char in key.lower()
    ]
    return 1, places, [char.isupper() for char in key]


def canonical(value: Any) -> str:
    if isinstance(value, dict):
        return (
            "{"
            + ",".join(f"{canonical(k)}:{canonical(value[k])}" for k in sorted(value, key=_key_order))
            + "}"
        )
    if isinstance(value, list):
        return "[" + ",".join(map(canonical, value)) + "]"
    return value.spelling if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "backslashreplace")).hexdigest()


def _hash_without(record: Json, *left_out: str) -> str:
    return sha256(canonical({key: value for key, value in record.items() if key not in left_out}))


def verified_payload(whole: Json) -> Json:
    if whole["schemaVersion"] != 2:
        raise BadFile(
            f"is an Atlas export of version {whole['schemaVersion']}. Only version 2 can be imported."
        )
    payload: Json = whole["payload"]
    for holds, what in _checks(whole, payload):
        if not holds:
            raise BadFile(f"fails the check of {what}, so it was edited or damaged. Export it again.")
    return payload


def _checks(whole: Json, payload: Json) -> Iterator[tuple[bool, str]]:
    signed = {key: whole[key] for key in ("schemaVersion", "exportedAt", "payload")}
    yield whole["checksum"] == sha256(canonical(signed)), "its checksum"
    content = {"configuration": payload["configuration"], **{name: payload.get(name, []) for name in _ARRAYS}}
    yield payload["semanticHash"] == sha256(canonical(content)), "its semantic hash"
    for name in ("proposals", "assertions", "evidence"):
        yield len({record["id"] for record in payload[name]}) == len(payload[name]), f"its {name}' ids"
    evidence, revisions = {record["id"] for record in payload["evidence"]}, dict[str, list[int]]()
    for each in payload["assertions"]:
        revisions.setdefault(each["logicalId"], []).append(each["revision"])
        yield (
            each["contentHash"] == _hash_without(each, "id", "recordedAt", "contentHash"),
            f"the hash of {each['id']}",
        )
        yield (
            evidence.issuperset(link["evidenceId"] for link in each["evidence"]),
            f"the evidence of {each['id']}",
        )
    for key, numbers in revisions.items():
        yield sorted(numbers) == list(range(1, len(numbers) + 1)), f"the revisions of {key}"
    previous = "GENESIS"
    for number, entry in enumerate(payload["audit"], 1):
        follows = (entry["sequence"], entry["previousHash"]) == (number, previous)
        yield follows and entry["hash"] == _hash_without(entry, "hash"), f"ledger entry {number}"
        previous = entry["hash"]


def is_from(payload: Json, roots: Sequence[str]) -> bool:
    repository = payload["repository"]
    identity = sha256("\0".join((repository["objectFormat"], *(roots or ["unborn"]))))
    return bool(repository["repositoryId"] == f"repo_{identity[:32]}")


def as_knowledge(tree: Checkout, payload: Json) -> tuple[Json, tuple[str, ...]]:
    """In the shape of our own export, with remarks on what was left out."""
    evidence = {record["id"]: record for record in payload["evidence"]}

    def pins(ids: Sequence[str]) -> tuple[Pin, ...]:
        found = [evidence[key] for key in ids if key in evidence]
        lasting = [record for record in found if record["kind"] != "git_commit"]  # a commit cannot change
        return tuple(_pin(tree, record) for record in lasting or found[:1])

    reviews = {action["assertionId"]: action for action in payload["reviewActions"]}
    approved = [
        a for a in payload["assertions"] if a["authority"] == "human" and a["reviewState"] == "accepted"
    ]
    claims, latest = [], dict[str, str]()
    for each in sorted(approved, key=lambda assertion: assertion["revision"]):
        claim, review = f"c-{sha256(each['logicalId'])[:10]}", reviews.get(each["id"], {})
        title, text = _words(each["value"])
        action = RevisionAction.EDIT if claim in latest else RevisionAction.APPROVE
        revision = Revision(
            id=f"{claim}-{each['contentHash'][:10]}",
            claim=claim,
            action=action if each["lifecycle"] in _STANDING else RevisionAction.WITHDRAW,
            kind=_KINDS.get(each["predicate"], StatementKind.FACT),
            title=title,
            topic=each["logicalId"],
            text=text,
            author="Context Atlas",
            reviewer=str(review.get("actor", each["producer"])).removeprefix("human:"),
            at=each["recordedAt"],
            note=review.get("rationale") or "",
            evidence=pins([link["evidenceId"] for link in each["evidence"] if link["role"] == "support"]),
            follows=(latest[claim],) if claim in latest else (),
        )
        latest[claim] = revision.id
        claims.append(revision.to_json())
    decided = [proposal for proposal in payload["proposals"] if proposal["status"] != "pending"]
    proposals = [
        Proposal(
            f"p-{sha256(p['id'])[:10]}",
            *(p["title"], p["summary"], "Context Atlas", p["createdAt"], pins(p["evidenceIds"])),
            (
                ProposalReview(
                    read_word(ProposalStatus, p["status"]),
                    "Context Atlas",
                    p.get("reviewedAt") or "",
                    p.get("reviewNote") or "",
                ),
            ),
        ).to_json()
        for p in decided
    ]
    pending, unreviewed = len(payload["proposals"]) - len(decided), len(payload["assertions"]) - len(approved)
    remark = (
        f"Left out: {count(pending, 'pending proposal')}, and {count(unreviewed, 'assertion')} that no "
        "person approved."
    )
    sources = [_source(record).to_json() for record in payload.get("externalImports", [])]
    return {"claims": claims, "proposals": proposals, "sources": sources}, (
        remark,
    ) if pending or unreviewed else ()


def _words(value: object) -> tuple[str, str]:
    fields = value if isinstance(value, dict) else {"summary": value}
    said = (fields.get(name) for name in ("summary", "narrative", "text"))
    text = next((text for text in said if isinstance(text, str)), canonical(value))
    return str(fields.get("title") or shorten(text, 80)), text


def _pin(tree: Checkout, evidence: Json) -> Pin:
    """A file that still has the text which was approved is pinned now. Nothing else can be proved."""
    locator = str(evidence["locator"])
    path = locator.removeprefix("file:")
    if evidence.get("sensitive") or Privacy(tree).hides(path):
        return Pin(WITHHELD, WITHHELD, Basis.FOREIGN)
    if path == locator:
        return Pin(locator, locator, Basis.FOREIGN)
    is_same = hashlib.sha256(tree.read(path) or b"").hexdigest() == evidence["digest"]
    return (make_pin(tree, path, Target(path)) if is_same else None) or Pin(
        path, path, Basis.TEXT, evidence["digest"]
    )


def _source(record: Json) -> OutsideSource:
    return OutsideSource(
        id=f"s-{sha256(record['id'])[:12]}",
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
