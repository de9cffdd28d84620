"""Commands for proposals."""

from contextlib import suppress
from dataclasses import replace

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say_detail, say_table
from ctx_tui.app.cli.registry import AUTHOR, EVIDENCE, arg, command
from ctx_tui.state.actions import proposals
from ctx_tui.state.actions.lookup import find_proposal
from ctx_tui.state.details.kinds import describe
from ctx_tui.state.explore.decision_records import notice_decisions
from ctx_tui.state.knowledge.period import Period
from ctx_tui.state.knowledge.states import ProposalStatus, StatementKind
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.vocabulary import spellings
from ctx_tui.state.snapshot.checks import claim_standings
from ctx_tui.state.snapshot.status_json import proposal_json
from ctx_tui.state.snapshot.verdicts import Verdicts

IDS = arg("ids", "as the list shows them", nargs="+", metavar="ID")
ID = arg("id", "as the list shows it")
NOTE = arg("--note", "kept with the decision")
PERIOD = (
    arg("--valid-from", "the first day on which it holds, UTC; or `none`", metavar="DATE"),
    arg("--valid-until", "the last day on which it holds, UTC; or `none`", metavar="DATE"),
)
EDITS = (arg("--title", "a new title"), arg("--text", "new words"), EVIDENCE, *PERIOD)


def typed_period(call: Call) -> Period:
    return Period(call.options.valid_from, call.options.valid_until)


@command(
    "proposal new",
    "propose a statement about the project",
    arg("--title", "one line", required=True),
    arg("--text", "the statement", required=True),
    EVIDENCE,
    arg("--kind", "where packs put it; fact by default", choices=spellings(StatementKind)),
    arg("--topic", "statements on one topic compete; by default it is the title"),
    arg("--replaces", "a proposal to retire, or a claim to revise", metavar="ID"),
    *PERIOD,
    AUTHOR,
    writes=True,
)
def new(call: Call) -> None:
    o = call.options
    call.write(
        lambda c: proposals.new(
            c,
            o.title,
            o.text,
            o.evidence,
            kind=o.kind,
            topic=o.topic,
            replaces=o.replaces,
            period=typed_period(call),
        ),
        lambda plan: f"Proposed as {plan.result['id']}",
    )


@command("proposal list", "list the proposals, decided ones too")
def list_proposals(call: Call) -> None:
    with suppress(Refusal):
        notice_decisions(call.reader, call.reader.primary.git.files())
    found = call.reader.proposals(call.skipped)
    rows = ((p.id, p.status, p.title, "read-only" if p.read_only else p.cited_in) for p in found)
    call.report(list(map(proposal_json, found)), lambda: say_table(rows, "There are no proposals."))


def say_with_claims(call: Call, subject: object) -> None:
    verdicts = Verdicts(claims=claim_standings(call.reader, []))
    say_detail(describe(call.reader, replace(call.reader.quick_snapshot(), verdicts=verdicts), subject))


@command("proposal show", "show a proposal, its rivals and the code that it cites", ID)
def show(call: Call) -> None:
    found = find_proposal(call.context(), call.options.id)
    call.report(proposal_json(found), lambda: say_with_claims(call, found))


def _review(call: Call, status: ProposalStatus) -> None:
    o = call.options
    edits = (
        {"title": o.title, "text": o.text, "evidence": o.evidence, "period": typed_period(call)}
        if status == ProposalStatus.APPROVED
        else {}
    )
    ids = dict.fromkeys(o.ids)
    call.write(lambda c: proposals.review(c, [find_proposal(c, key) for key in ids], status, o.note, **edits))


@command(
    "proposal approve",
    "make claims of proposals whose evidence holds, after any edits",
    IDS,
    NOTE,
    *EDITS,
    writes=True,
)
def approve(call: Call) -> None:
    _review(call, ProposalStatus.APPROVED)


@command("proposal reject", "reject proposals", IDS, NOTE, writes=True)
def reject(call: Call) -> None:
    _review(call, ProposalStatus.REJECTED)


@command("proposal defer", "take proposals out of the inbox, undecided", IDS, NOTE, writes=True)
def defer(call: Call) -> None:
    _review(call, ProposalStatus.DEFERRED)
