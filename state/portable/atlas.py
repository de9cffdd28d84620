"""Verify an export of Context Atlas."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from ctx_tui.state.knowledge.atlas_names import sha256
from ctx_tui.state.repo.records import BadFile, Json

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
