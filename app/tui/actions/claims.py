"""Keeping approved claims true."""

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Answers, Form, Line, Prose, asking
from ctx_tui.app.tui.actions.proposals import Edits, editing
from ctx_tui.state.actions import claims
from ctx_tui.state.actions.context import Context
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo.plan import Plan


def _reaffirm(choice: Choice[Standing]) -> Form:
    chosen = [standing.claim for standing in choice.items]
    side, note = Line("Side to keep", "1"), Prose("Note (optional)")

    def plan(context: Context, answers: Answers) -> Plan:
        number = answers[side].strip()
        return claims.reaffirm(context, chosen, answers[note], side=int(number) if number.isdecimal() else 0)

    is_forked = len(chosen) == 1 and chosen[0].is_forked
    return Form(plan, [side, note] if is_forked else [note], with_detail=True)


def _edit(choice: Choice[Standing]) -> Form:
    claim = choice.item.claim

    def plan(context: Context, edits: Edits) -> Plan:
        return claims.reaffirm(
            context,
            [claim],
            edits.note,
            text=edits.text,
            title=edits.title,
            evidence=edits.evidence,
            period=edits.period,
        )

    return editing(claim.latest, plan)


def _withdraw(choice: Choice[Standing]) -> Form:
    chosen = [standing.claim for standing in choice.items]
    return asking(
        Prose("Note (optional)"),
        lambda context, note: claims.withdraw(context, chosen, note),
        with_detail=True,
    )


ACTIONS = (
    Action[Standing](
        id="claim.reaffirm",
        label="reaffirm",
        help="Approve claims again, for the code as it is",
        on=(Standing,),
        form=_reaffirm,
        offered=lambda claim, _: claim.trust in (Trust.UNSETTLED, Trust.WITHDRAWN),
        batch=True,
    ),
    Action[Standing](id="claim.edit", label="edit claim", help="Edit a claim", on=(Standing,), form=_edit),
    Action[Standing](
        id="claim.withdraw",
        label="withdraw",
        help="Withdraw claims",
        on=(Standing,),
        form=_withdraw,
        why_not=lambda claim, _: "it is already withdrawn" if claim.status is ClaimStatus.WITHDRAWN else "",
        batch=True,
    ),
)
