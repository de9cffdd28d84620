"""Commands for proposals."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say_detail, say_table
from ctx_tui.app.cli.registry import AUTHOR, EVIDENCE, arg, command
from ctx_tui.state.actions import proposals
from ctx_tui.state.actions.lookup import find_proposal
from ctx_tui.state.details.describe import describe
from ctx_tui.state.report import proposal_json

_IDS = arg("ids", "as in `proposal list`", nargs="+", metavar="ID")
_NOTE = arg("--note", "kept with the decision")


@command(
    "proposal new",
    "propose a statement about the project",
    arg("--title", "one line", required=True),
    arg("--text", "the statement", required=True),
    EVIDENCE,
    AUTHOR,
    writes=True,
)
def new(call: Call) -> None:
    o = call.options
    call.write(
        lambda c: proposals.new(c, o.title, o.text, o.evidence),
        lambda plan: f"Proposed as {plan.result['id']}",
    )


@command("proposal list", "list the proposals, decided ones too")
def list_proposals(call: Call) -> None:
    found = call.reader.proposals([])
    rows = ((proposal.id, proposal.status, proposal.title, proposal.worktree) for proposal in found)
    call.report(list(map(proposal_json, found)), lambda: say_table(rows, "There are no proposals."))


@command("proposal show", "show a proposal and the code that it cites", arg("id", "as in `proposal list`"))
def show(call: Call) -> None:
    found = find_proposal(call.context(), call.options.id)
    call.report(
        proposal_json(found), lambda: say_detail(describe(call.reader, call.reader.quick_snapshot(), found))
    )


def _review(call: Call, status: str) -> None:
    ids = dict.fromkeys(call.options.ids)
    call.write(
        lambda c: proposals.review(c, [find_proposal(c, key) for key in ids], status, call.options.note)
    )


@command("proposal approve", "approve proposals whose evidence still holds", _IDS, _NOTE, writes=True)
def approve(call: Call) -> None:
    _review(call, "approved")


@command("proposal reject", "reject proposals", _IDS, _NOTE, writes=True)
def reject(call: Call) -> None:
    _review(call, "rejected")
