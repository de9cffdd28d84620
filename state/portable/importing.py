"""Import an export of ours or of Context Atlas: all of it, or nothing."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from ctx_tui.state.actions.claims import proof_of
from ctx_tui.state.actions.context import Context
from ctx_tui.state.explore.library import Library
from ctx_tui.state.knowledge import claims, proposals, sources
from ctx_tui.state.portable import atlas
from ctx_tui.state.portable.atlas_records import as_knowledge
from ctx_tui.state.portable.export import KIND, checksum, shared_knowledge
from ctx_tui.state.portable.files import may_be_ours, read_given
from ctx_tui.state.repo import records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.records import BadFile, Json
from ctx_tui.state.repo.text import count, decode

_Record = claims.Revision | proposals.Proposal | sources.OutsideSource
_KINDS: dict[str, tuple[str, Callable[[str, bytes], _Record], str]] = {
    "claims": (claims.FOLDER, claims.parse_revision, "claim revision"),
    "proposals": (proposals.FOLDER, proposals.parse_proposal, "proposal"),
    "sources": (sources.FOLDER, sources.parse_source, "source"),
}


@dataclass(frozen=True)
class _Incoming:
    knowledge: Json
    is_ours: bool
    """Whether it was exported from this repository."""
    remarks: tuple[str, ...] = ()
    is_converted: bool = False
    """Its pins depend on the code and the release at each import, so a record that is here stays as it is."""


def _verified(library: Library, data: bytes) -> _Incoming:
    roots = library.tree.git.root_commits()
    try:
        whole = json.loads(decode(data), parse_float=atlas.Number)
        if "schemaVersion" in whole:
            payload = atlas.verified_payload(whole)
            knowledge, remarks = as_knowledge(library.tree, payload)
            return _Incoming(knowledge, atlas.is_from(payload, roots), remarks, is_converted=True)
        records.check_format(whole["format"])
        if whole["kind"] != KIND or whole["checksum"] != checksum(whole["knowledge"]):
            raise BadFile("does not match its checksum, so it was edited or damaged. Export it again.")
        theirs = whole["knowledge"]["repository"]
        return _Incoming(whole["knowledge"], may_be_ours(library.tree.git, theirs))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise BadFile(
            f"is not a whole export of ctx-tui or Context Atlas ({cause}). Export it again."
        ) from None


def import_knowledge(context: Context, name: str, *, other_repository: bool = False) -> Plan:
    library, draft = Library(context.reader), context.draft("")
    held, added, revisions = shared_knowledge(library, []), dict.fromkeys(_KINDS, 0), []
    try:
        incoming = _verified(library, read_given(name))
        if not incoming.is_ours and not other_repository:
            raise BadFile("is from another repository. If its claims apply here, add --other-repository.")
        for kind, (folder, parse, _) in _KINDS.items():
            same = {fields["id"]: fields for fields in held[kind]}
            for fields in (
                records.field(incoming.knowledge, kind, list) if incoming.is_ours or kind != "sources" else ()
            ):
                if not re.fullmatch(r"\w[\w-]{0,99}", key := records.field(fields, "id", str)):
                    raise BadFile("holds a record with a malformed id. Export it again.")
                path, data = f"{folder}/{key}.json", records.dump(library.index.redacting.within(fields))
                record, existing = parse(path, data), draft.read(draft.root / path)
                if existing is None:
                    draft.write(draft.root / path, data)
                    added[kind] += 1
                    revisions += [record] if isinstance(record, claims.Revision) else []
                elif not incoming.is_converted and not _agrees(
                    record.to_json(), same.get(key) or parse(path, existing).to_json()
                ):
                    raise BadFile(f"holds {key}, which differs from {path}. Nothing was imported.")
    except BadFile as error:
        raise Refusal(f"{name} {error}") from None
    summary = ", ".join(count(number, _KINDS[kind][2]) for kind, number in added.items())
    latest = [claim.latest for claim in claims.claims_from(revisions) if not claim.withdrawn]
    told = [f"You approve “{r.title}”, reviewed by {r.reviewer}." for r in latest[:20]]
    left = (
        ["Its sources are left out: they never cross repositories."]
        if incoming.knowledge["sources"] and not incoming.is_ours
        else []
    )
    plan = draft.plan(PlanKind.IMPORT, f"Import {summary}", imported=added, **proof_of(revisions))
    return replace(plan, remarks=(*told, *incoming.remarks, *left))


def _agrees(theirs: Json, ours: Json) -> bool:
    """A proposal that was decided here since the export is still the same one."""
    reviews = theirs.get("reviews", [])
    return (
        theirs | {"reviews": []} == ours | {"reviews": []}
        and ours.get("reviews", [])[: len(reviews)] == reviews
    )
