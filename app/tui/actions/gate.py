"""Certifying agents, and answering their prompts."""

from __future__ import annotations

from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Answers, Field, Form, Line, Prose, Tick, asking, confirming
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import gate, prompts
from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.blocks import Detail, Text
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt, PromptKind, Verdict
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.snapshot.model import Snapshot

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp


def _not_certifiable(shown: Gate, snapshot: Snapshot) -> str:
    return f"it is {shown.state}" if shown.state in (GateState.CERTIFIED, GateState.ENDED) else ""


def _decided(shown: Gate, snapshot: Snapshot) -> str:
    return f"it is {shown.state}" if shown.decided_by or shown.state is GateState.ENDED else ""


def _not_certified(shown: Gate, snapshot: Snapshot) -> str:
    return "" if shown.state is GateState.CERTIFIED else f"it is {shown.state}"


def _not_a(kind: PromptKind, prompt: Prompt, snapshot: Snapshot) -> str:
    reasons = {
        PromptKind.NOTICE: "only the agent's own terminal can answer; {agent.jump} goes there",
        PromptKind.QUESTION: "it is a question; {gate.answer} answers it",
        PromptKind.PERMISSION: "{gate.allow} allows it and {gate.deny} denies it",
    }
    actual = PromptKind.NOTICE if prompt.needs_terminal else prompt.kind
    return "" if actual is kind else keys.spell(reasons[actual])


def _has_no_rule(prompt: Prompt, snapshot: Snapshot) -> str:
    return _not_a(PromptKind.PERMISSION, prompt, snapshot) or (
        "" if prompt.rule else "the host offers no rule"
    )


def _not_held(prompt: Prompt, snapshot: Snapshot) -> str:
    if prompt.needs_terminal:
        return "its terminal already shows it"
    return "" if prompt.call else "it was asked through ctx-tui, so its terminal has no dialog"


def _verdict(verdict: Verdict, choice: Choice[Prompt]) -> Form:
    return confirming(lambda context: prompts.answer(context, choice.item, verdict), with_detail=True)


def _certify(choice: Choice[Gate]) -> Form:
    shown = choice.item
    name = Line("Name", "" if shown.named else shown.agent)
    suffices = Tick("After a compaction, a new attestation is enough", shown.attestation_suffices)
    is_hooked = shown.activity.mode is not None

    def plan(context: Context, answers: Answers) -> Plan:
        return gate.certify(
            context, shown, answers[name], attestation_suffices=answers[suffices] if is_hooked else None
        )

    fields: list[Field[Any]] = [] if shown.named else [name]
    return Form(plan, [*fields, suffices] if is_hooked else fields, with_detail=True)


def _withdraw(choice: Choice[Gate]) -> Form:
    return asking(
        Prose("Reason"), lambda context, text: gate.withdraw(context, choice.item, text), with_detail=True
    )


async def _hand_back(app: CtxApp, choice: Choice[Prompt]) -> None:
    """It decides nothing, so it needs no preview."""
    await app.runner.write(lambda context: prompts.answer(context, choice.item, Verdict.HANDED_BACK))


def _pick_several(prompt: Prompt) -> Form:
    described = zip_longest(prompt.options, prompt.descriptions, fillvalue="")
    ticks = [Tick(f"{label}: {about}" if about else label) for label, about in described]
    other = Line("Or numbers, or words")

    def plan(context: Context, answers: Answers) -> Plan:
        ticked = [label for label, tick in zip(prompt.options, ticks, strict=False) if answers[tick]]
        typed = [prompts.chosen(prompt, answers[other])] if answers[other].strip() else []
        return prompts.answer(context, prompt, Verdict.ANSWERED, ", ".join(dict.fromkeys((*ticked, *typed))))

    return Form(plan, [*ticks, other], about=lambda _: Detail("", (Text(prompt.title, "accent"),)))


def _answer(choice: Choice[Prompt]) -> Form:
    prompt = choice.item
    if prompt.takes_several:
        return _pick_several(prompt)
    field = Line("Answer, or its number", suggestions=prompt.options) if prompt.options else Prose("Answer")
    return asking(
        field, lambda context, text: prompts.answer(context, prompt, Verdict.ANSWERED, text), with_detail=True
    )


ACTIONS = (
    Action[Gate](
        id="gate.certify",
        label="certify",
        help="Let an agent edit",
        on=(Gate,),
        form=_certify,
        why_not=_not_certifiable,
        seeks=True,
        nothing_waits="Nobody is waiting to be certified. Pane {view.gates} lists the agents.",
    ),
    Action[Gate](
        id="gate.reject",
        label="reject",
        help="Refuse an agent's request",
        on=(Gate,),
        form=_withdraw,
        why_not=_decided,
    ),
    Action[Gate](
        id="gate.revoke",
        label="revoke",
        help="Take an agent's certification away",
        on=(Gate,),
        form=_withdraw,
        why_not=_not_certified,
    ),
    Action[Prompt](
        id="gate.allow",
        label="allow",
        help="Grant a permission prompt",
        on=(Prompt,),
        form=partial(_verdict, Verdict.ALLOW),
        why_not=partial(_not_a, PromptKind.PERMISSION),
        seeks=True,
    ),
    Action[Prompt](
        id="gate.allow-always",
        label="always allow",
        help="Grant a permission prompt, and add the rule that the host offers",
        on=(Prompt,),
        form=partial(_verdict, Verdict.ALWAYS),
        why_not=_has_no_rule,
    ),
    Action[Prompt](
        id="gate.deny",
        label="deny",
        help="Refuse a permission prompt",
        on=(Prompt,),
        form=lambda choice: asking(
            Prose("Reason"),
            lambda context, text: prompts.answer(context, choice.item, Verdict.DENY, text),
            with_detail=True,
        ),
        why_not=partial(_not_a, PromptKind.PERMISSION),
    ),
    Action[Prompt](
        id="gate.answer",
        label="answer",
        help="Answer an agent's question",
        on=(Prompt,),
        form=_answer,
        why_not=partial(_not_a, PromptKind.QUESTION),
        seeks=True,
    ),
    Action[Prompt](
        id="gate.hand-back",
        label="hand back",
        help="Let the host show its own dialog for a prompt",
        on=(Prompt,),
        run=_hand_back,
        why_not=_not_held,
        offered=lambda prompt, _: prompt.hides_dialog,
    ),
)
