"""Commands for approved claims."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say_table
from ctx_tui.app.cli.proposals import EDITS, ID, IDS, NOTE, say_with_claims, typed_period
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import claims
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_claim
from ctx_tui.state.knowledge.claims import Claim
from ctx_tui.state.knowledge.period import typed_moment
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.snapshot.checks import believed, claim_standings


@command(
    "claim list",
    "list the approved claims, and whether each still holds",
    flag("--all", "withdrawn ones too"),
    arg("--as-of", "what was believed then; a date alone means its end, UTC", metavar="DATE"),
    arg("--valid-at", "only those whose period covers this date", metavar="DATE"),
)
def list_claims(call: Call) -> None:
    as_of, valid_at = call.options.as_of, call.options.valid_at
    if as_of:
        then = believed(call.reader, as_of, valid_at)
        listed = [r.to_json() | {"id": r.claim, "status": "historical", "trust": "historical"} for r in then]
    else:
        found = claim_standings(call.reader, call.skipped)
        moment = typed_moment(valid_at) if valid_at else None
        listed = [
            claim.to_json()
            for claim in found
            if moment is None or claim.claim.latest.period.covers(moment)
            if call.options.all or claim.status is not ClaimStatus.WITHDRAWN
        ]
    rows = ((c["id"], c["trust"], c["title"], c.get("reason") or c["text"]) for c in listed)
    call.report(
        listed,
        lambda: say_table(
            rows,
            "None held then."
            if as_of or valid_at
            else "There are no claims. Approving a proposal makes one.",
        ),
    )


@command("claim show", "show a claim with its evidence and its review history", ID)
def show_claim(call: Call) -> None:
    key = find_claim(call.context(), call.options.id).id
    found = next(claim for claim in claim_standings(call.reader, []) if claim.id == key)
    call.report(found.to_json(), lambda: say_with_claims(call, found))


def _claims(context: Context, names: list[str]) -> list[Claim]:
    return list({claim.id: claim for claim in (find_claim(context, name) for name in names)}.values())


@command(
    "claim reaffirm",
    "approve claims again, for the code as it is now",
    IDS,
    NOTE,
    arg("--side", "if branches revised it differently, whose words to keep", type=int, default=1),
    writes=True,
)
def reaffirm(call: Call) -> None:
    call.write(
        lambda c: claims.reaffirm(c, _claims(c, call.options.ids), call.options.note, side=call.options.side)
    )


@command(
    "claim edit", "change a claim's words, evidence or period, and approve it", ID, NOTE, *EDITS, writes=True
)
def edit(call: Call) -> None:
    o = call.options
    if not (o.title or o.text or o.evidence or typed_period(call)):
        raise UsageError("Give --title, --text, --evidence, --valid-from or --valid-until.")
    call.write(
        lambda c: claims.reaffirm(
            c,
            _claims(c, [o.id]),
            o.note,
            title=o.title,
            text=o.text,
            evidence=o.evidence,
            period=typed_period(call),
        )
    )


@command("claim withdraw", "stop relying on claims; their history stays", IDS, NOTE, writes=True)
def withdraw(call: Call) -> None:
    call.write(lambda c: claims.withdraw(c, _claims(c, call.options.ids), call.options.note))
