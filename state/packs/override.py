"""What blocks packs, and the human's short leave to build them anyway."""

from datetime import timedelta

from ctx_tui.state.actions.context import Context
from ctx_tui.state.explore.library import Library
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo import locate, records, times
from ctx_tui.state.repo.errors import Refusal, Unfilled, UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import one_line

MINUTES = range(5, 1441)
REASON_CHARACTERS = range(20, 2001)

_FOLDER = "overrides"


class Blocked(Refusal):
    """A broken ledger or conflicting claims stop packs."""


def blockers(library: Library) -> dict[str, str]:
    """Each cause, under a key that changes if the damage does."""
    damage = (finding for finding in library.reader.ledger(local=False).findings if not finding.warning)
    conflicts = (claim for claim in library.claims if claim.status is ClaimStatus.CONFLICTING)
    return {
        **{f"{found.entry} {found.state}": f"ledger entry {found.entry} is {found.kind}" for found in damage},
        **{claim.claim.latest.digest: f"claim {claim.id} is in conflict" for claim in conflicts},
    }


def standing_override(library: Library, task: str, *, allowed: bool) -> str:
    """The warning that a pack must carry, or "" if nothing blocks.

    Raises Blocked if no override covers it.
    """
    causes, now = blockers(library), times.stamp(times.now())
    if not causes:
        return ""
    named = "; ".join(list(causes.values())[:5])
    granted = library.reader.primary.records(
        f"{locate.LOCAL}/{_FOLDER}", lambda _, data: records.load(data), []
    )
    for grant in reversed(granted) if allowed else ():
        is_live = str(grant.get("at")) <= now < str(grant.get("until"))
        covers = grant.get("causes") == sorted(causes) and grant.get("task") in ("", task)
        if is_live and covers and library.reader.workspace.owns(grant.get("clone")):
            return (
                f"OVERRIDE by {grant.get('by')} until {grant.get('until')}, although {named}. Reason: "
                f"{grant.get('reason')}"
            )
    raise Blocked(
        f"Packs are blocked: {named}. `ctx-tui health` names the fix. "
        + (
            "Meanwhile the human can run `ctx-tui pack override --reason TEXT`."
            if allowed
            else "A refresh uses no override."
        )
    )


def grant_override(context: Context, reason: str, minutes: int = 60, task: str = "") -> Plan:
    library = Library(context.reader)
    reason, causes = library.index.redacting(one_line(reason)), blockers(library)
    if not causes:
        raise Refusal("Nothing blocks packs, so no override is needed.")
    if len(reason) not in REASON_CHARACTERS:
        raise Unfilled(
            f"A reason of {REASON_CHARACTERS.start} to {REASON_CHARACTERS[-1]:,} characters is needed."
        )
    if minutes not in MINUTES:
        raise UsageError(f"An override lasts from {MINUTES.start} to {MINUTES[-1]:,} minutes.")
    until = times.stamp(context.now + timedelta(minutes=minutes))
    terms = {"reason": reason, "until": until, "task": one_line(task), "causes": sorted(causes)}
    draft, name = context.draft(), records.dated_id(context.now)
    grant = {"clone": context.workspace.token, "by": context.actor.name, "at": context.stamp, **terms}
    draft.write(context.workspace.local_folder(_FOLDER) / f"{name}.json", records.dump(grant))
    draft.remarks.append(f"Until {until}, packs are built although {'; '.join(causes.values())}.")
    return draft.plan(PlanKind.PACK_OVERRIDE, f"Override the block on packs for {minutes} minutes", **terms)
