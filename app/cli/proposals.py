"""Commands for proposals, the claims that they become, and outside sources."""

import sys
from contextlib import suppress
from dataclasses import replace

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import AUTHOR, EVIDENCE, arg, command, flag
from ctx_tui.state.actions import claims, proposals, sources
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_claim, find_proposal
from ctx_tui.state.details.describe import describe
from ctx_tui.state.details.review import source_detail
from ctx_tui.state.explore.decisions import notice_decisions
from ctx_tui.state.knowledge.claims import Claim
from ctx_tui.state.knowledge.proposals import KINDS
from ctx_tui.state.knowledge.sources import AUTHORITIES, MAX_SOURCE_BYTES, SENSITIVITIES, TYPES, read_sources
from ctx_tui.state.knowledge.standing import WITHDRAWN
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.report import proposal_json
from ctx_tui.state.snapshot import Verdicts
from ctx_tui.state.verdicts import believed, claim_standings

_IDS = arg("ids", "as the list shows them", nargs="+", metavar="ID")
_ID = arg("id", "as the list shows it")
_NOTE = arg("--note", "kept with the decision")
_EDITS = (arg("--title", "a new title"), arg("--text", "new words"), EVIDENCE)
_SOURCE = (
    arg("file", "a text file, or - for standard input"),
    arg("--type", "what it is", choices=TYPES, default=TYPES[0]),
    arg("--title", "by default, its first line"),
    arg("--origin", "where it comes from"),
    arg("--purpose", "why it is brought in"),
    arg("--authority", "who stands behind it", choices=AUTHORITIES, default="unknown"),
    arg("--sensitivity", "a sensitive text is not stored", choices=SENSITIVITIES, default="normal"),
)


@command(
    "proposal new",
    "propose a statement about the project",
    arg("--title", "one line", required=True),
    arg("--text", "the statement", required=True),
    EVIDENCE,
    arg("--kind", "where packs put it; fact by default", choices=KINDS),
    arg("--topic", "statements on one topic compete; by default it is the title"),
    arg("--replaces", "a proposal to retire, or a claim to revise", metavar="ID"),
    AUTHOR,
    writes=True,
)
def new(call: Call) -> None:
    o = call.options
    call.write(
        lambda c: proposals.new(
            c, o.title, o.text, o.evidence, kind=o.kind, topic=o.topic, replaces=o.replaces
        ),
        lambda plan: f"Proposed as {plan.result['id']}",
    )


@command("proposal list", "list the proposals, decided ones too")
def list_proposals(call: Call) -> None:
    with suppress(Refusal):
        notice_decisions(call.reader, call.reader.primary.git.files())
    found = call.reader.proposals(call.skipped)
    rows = ((p.id, p.status, p.title, "read-only" if p.read_only else p.worktree) for p in found)
    call.report(list(map(proposal_json, found)), lambda: say_table(rows, "There are no proposals."))


def _show(call: Call, subject: object) -> None:
    verdicts = Verdicts(claims=claim_standings(call.reader, []))
    say_detail(describe(call.reader, replace(call.reader.quick_snapshot(), verdicts=verdicts), subject))


@command("proposal show", "show a proposal, its rivals and the code that it cites", _ID)
def show(call: Call) -> None:
    found = find_proposal(call.context(), call.options.id)
    call.report(proposal_json(found), lambda: _show(call, found))


def _review(call: Call, status: str) -> None:
    o = call.options
    edits = {"title": o.title, "text": o.text, "evidence": o.evidence} if status == "approved" else {}
    ids = dict.fromkeys(o.ids)
    call.write(lambda c: proposals.review(c, [find_proposal(c, key) for key in ids], status, o.note, **edits))


@command(
    "proposal approve",
    "make claims of proposals whose evidence holds, after any edits",
    _IDS,
    _NOTE,
    *_EDITS,
    writes=True,
)
def approve(call: Call) -> None:
    _review(call, "approved")


@command("proposal reject", "reject proposals", _IDS, _NOTE, writes=True)
def reject(call: Call) -> None:
    _review(call, "rejected")


@command("proposal defer", "take proposals out of the inbox, undecided", _IDS, _NOTE, writes=True)
def defer(call: Call) -> None:
    _review(call, "deferred")


@command(
    "claim list",
    "list the approved claims, and whether each still holds",
    flag("--all", "withdrawn ones too"),
    arg("--as-of", "what was believed then; a date alone means its end, UTC", metavar="DATE"),
)
def list_claims(call: Call) -> None:
    if call.options.as_of:
        then = believed(call.reader, call.options.as_of)
        listed = [r.to_json() | {"id": r.claim, "status": "historical", "trust": "historical"} for r in then]
    else:
        found = claim_standings(call.reader, call.skipped)
        listed = [claim.to_json() for claim in found if call.options.all or claim.status != WITHDRAWN]
    rows = ((c["id"], c["trust"], c["title"], c.get("reason") or c["text"]) for c in listed)
    call.report(listed, lambda: say_table(rows, "There are no claims. Approving a proposal makes one."))


@command("claim show", "show a claim with its evidence and its review history", _ID)
def show_claim(call: Call) -> None:
    key = find_claim(call.context(), call.options.id).id
    found = next(claim for claim in claim_standings(call.reader, []) if claim.id == key)
    call.report(found.to_json(), lambda: _show(call, found))


def _claims(context: Context, names: list[str]) -> list[Claim]:
    return list({claim.id: claim for claim in (find_claim(context, name) for name in names)}.values())


@command(
    "claim reaffirm",
    "approve claims again, for the code as it is now",
    _IDS,
    _NOTE,
    arg("--side", "if branches revised it differently, whose words to keep", type=int, default=1),
    writes=True,
)
def reaffirm(call: Call) -> None:
    call.write(
        lambda c: claims.reaffirm(c, _claims(c, call.options.ids), call.options.note, side=call.options.side)
    )


@command("claim edit", "change a claim's words or evidence, and approve it", _ID, _NOTE, *_EDITS, writes=True)
def edit(call: Call) -> None:
    o = call.options
    if not (o.title or o.text or o.evidence):
        raise UsageError("Give --title, --text or --evidence.")
    call.write(
        lambda c: claims.reaffirm(
            c, _claims(c, [o.id]), o.note, title=o.title, text=o.text, evidence=o.evidence
        )
    )


@command("claim withdraw", "stop relying on claims; their history stays", _IDS, _NOTE, writes=True)
def withdraw(call: Call) -> None:
    call.write(lambda c: claims.withdraw(c, _claims(c, call.options.ids), call.options.note))


def _offer(call: Call) -> sources.Offer:
    o, context = call.options, call.context()
    data = (
        sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)
        if o.file == "-"
        else sources.read_outside(context, call.path(o.file))
    )
    names = ("type", "title", "origin", "purpose", "authority", "sensitivity")
    return sources.offer(context, data, **{name: getattr(o, name) for name in names})


@command("source preview", "show an outside text as it would be imported, and its plan id", *_SOURCE)
def preview_source(call: Call) -> None:
    offered = _offer(call)
    start = offered.text[:1000] + "…" * (len(offered.text) > 1000)

    def tell() -> None:
        say_detail(source_detail(offered.source, start))
        say(
            "\nTo import these bytes, run `source import` with the same arguments and --plan "
            f"{offered.plan_id}"
        )

    about = offered.source.to_json() | {"text": start, "plan": offered.plan_id, "trust": "untrusted"}
    call.report(about, tell)


@command(
    "source import",
    "bring in that text, as untrusted evidence",
    *_SOURCE,
    arg("--plan", "from `source preview`", metavar="ID"),
    writes=True,
)
def import_source(call: Call) -> None:
    offered = _offer(call)
    if call.options.yes and not (call.options.plan or call.options.check):
        raise Refusal(
            "Consent is for exact bytes. Run `ctx-tui source preview`, and give its id with --plan."
        )
    call.write(lambda context: sources.bring_in(context, offered, call.options.plan))


@command("source list", "list the imported sources")
def list_sources(call: Call) -> None:
    found = read_sources(call.context().tree(), call.skipped)
    rows = ((source.path, "untrusted", source.type, source.title) for source in found)
    listed = [source.to_json() | {"path": source.path, "trust": "untrusted"} for source in found]
    call.report(listed, lambda: say_table(rows, "No source has been imported."))
