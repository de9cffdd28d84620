"""For each action: what it asks the human, and the plan that the answers make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ctx_tui.app.tui.actions import suspects_of
from ctx_tui.state.actions import (
    artifacts,
    boards,
    claims,
    docs,
    gate,
    graph,
    mail,
    policies,
    proposals,
    setup,
    ticket_review,
    tickets,
)
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.boards.model import Message, RosterRow
from ctx_tui.state.boards.work import Work
from ctx_tui.state.details.blocks import Detail
from ctx_tui.state.details.describe import before_accepting
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Verdict
from ctx_tui.state.graph.descriptors import Node
from ctx_tui.state.graph.document import as_text
from ctx_tui.state.knowledge.claims import Claim, Revision
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.packs import override, saved
from ctx_tui.state.policy.grammar import get_directive_metadata
from ctx_tui.state.policy.store import DirectiveConflict, Policy, PolicyKind
from ctx_tui.state.portable import backup, export
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import CannotUndo
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import one_line, safe, shorten
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader

REPAIR = "policy.repair"


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    value: str = ""
    suggestions: Sequence[str] = ()
    tick: bool = False
    """A checkbox, whose value is "yes" or ""."""
    to_edit: bool = False
    """Typing adds to its value, and does not replace it."""
    is_choice: bool = False
    """The start of a suggestion stands for it. A space after the text keeps it as typed."""

    def meaning(self, typed: str) -> str:
        fitting = (text for text in self.suggestions if self.is_choice and typed and text.startswith(typed))
        return (
            typed if typed in self.suggestions else next(fitting, typed.strip() if self.is_choice else typed)
        )


@dataclass(frozen=True)
class Form:
    plan: Callable[[Context, Mapping[str, str]], Plan]
    fields: Sequence[Field] = ()
    with_detail: bool = False
    """The item's detail says more than the plan's diff, so the preview shows both."""
    about: Callable[[Reader], Detail] | None = None
    """Shown in place of that detail."""


def _agent_field(snapshot: Snapshot, label: str, value: str = "") -> Field:
    """If a name is needed and there is only one, it is filled in."""
    known = (*(g.agent for g in reversed(snapshot.gates)), *(row.key for row in snapshot.boards.roster))
    names = sorted(dict.fromkeys(known), key=len)
    only = names[0] if len(names) == 1 and "optional" not in label else ""
    return Field("agent", label, value or only, names, is_choice=True)


def _certify(shown: Gate) -> Form:
    def plan(context: Context, values: Mapping[str, str]) -> Plan:
        suffices = bool(values["suffices"]) if "suffices" in values else None
        return gate.certify(context, shown, values.get("name", ""), attestation_suffices=suffices)

    name = [Field("name", "Name", shown.agent)] if not shown.named else []
    tick = Field(
        "suffices",
        "After a compaction, a new attestation is enough",
        "yes" if shown.attestation_suffices else "",
        tick=True,
    )
    return Form(plan, [*name, *([tick] if shown.activity.mode else [])], with_detail=True)


def _accept(works: Sequence[Work], snapshot: Snapshot) -> Form:
    paths = ticket_review.deletable(snapshot.boards, works)
    ticks = [Field(f"delete {path}", f"Delete {path}", tick=True) for path in paths]
    return Form(
        lambda c, v: ticket_review.accept(
            c, works, v["text"], [path for path in paths if v[f"delete {path}"]]
        ),
        [*ticks, Field("text", "Summary (optional)")],
        about=lambda reader: before_accepting(reader, snapshot, works),
    )


def _message(subject: object, snapshot: Snapshot) -> Form:
    match subject:
        case Gate(agent=name) | RosterRow(key=name) | Work(agents=[name, *_]) | Message(recipient=name):
            recipient = name
        case _:
            recipient = ""
    fields = [_agent_field(snapshot, "To", recipient), Field("text", "Message")]
    recipient = fields[0].value
    return Form(lambda c, v: mail.send(c, v["agent"], v["text"]), fields[::-1] if recipient else fields)


def _vouch(subject: Doc | CheckedStatement) -> Form:
    path, key = (subject.path, "") if isinstance(subject, Doc) else (subject.doc, subject.statement.key)
    return Form(lambda c, v: docs.mark(c, [path], key=key), with_detail=True)


def _directive(snapshot: Snapshot) -> Form:
    def plan(context: Context, values: Mapping[str, str]) -> Plan:
        required(values["text"], "A directive, such as `prohibit run git push`,")
        try:
            return policies.apply_directive(context, values["text"])
        except DirectiveConflict as conflict:
            if not conflict.repairs:
                raise
            offer = f"{conflict.cause} Enter applies this repair, in one step: {'; '.join(conflict.repairs)}."
            return replace(
                policies.apply_directive(context, values["text"], repair=True), kind=REPAIR, remarks=(offer,)
            )

    starts = [
        f"{metadata.canonical_start}{' ' * bool(metadata.operand_names)}"
        for metadata in get_directive_metadata()
    ]
    removals = [_removal(policy) for policy in snapshot.policies]
    return Form(
        plan, [Field("text", "Directive", "", [*starts, "prohibit run ", "prohibit edit ", *removals])]
    )


def _removal(policy: Policy) -> str:
    return (
        "clear premise"
        if policy.kind == PolicyKind.PREMISE
        else f"remove policy {(*policy.typed, policy.item)[0]}"
    )


def _undo(context: Context, values: Mapping[str, str]) -> Plan:
    try:
        return change.plan_undo(context.workspace, context.actor)
    except CannotUndo as error:
        offer = f"{error} Enter leaves it as it is, so that u reaches the action before it."
        return replace(change.plan_undo(context.workspace, context.actor, skip=True), remarks=(offer,))


def _new_ticket(snapshot: Snapshot) -> Form:
    kind = Field("kind", "Kind", "task", ("task", "story", "epic"), is_choice=True)
    return Form(
        lambda c, v: tickets.new(
            c, v["title"], kind=v["kind"], agent=v["agent"], texts={"exit_gate": v["exit"]}
        ),
        [
            Field("title", "Title"),
            Field("exit", "Done when"),
            _agent_field(snapshot, "Agent (optional)"),
            kind,
        ],
    )


def _editing(shown: Proposal | Revision, plan: Callable[..., Plan]) -> Form:
    """A field holds one line, so only a field that was changed replaces what it showed."""
    given = {
        "text": shown.text,
        "title": shown.title,
        "evidence": ", ".join(pin.ref for pin in shown.evidence),
    }
    fields = [Field(name, name.title(), safe(one_line(value)), to_edit=True) for name, value in given.items()]

    def edited(context: Context, values: Mapping[str, str]) -> Plan:
        new = {f.name: required(values[f.name], f"The {f.name}") for f in fields if values[f.name] != f.value}
        evidence = [ref.strip() for ref in new.pop("evidence", "").split(", ") if ref.strip()]
        return plan(context, values["note"], evidence=evidence, **new)

    return Form(edited, [*fields, Field("note", "Note (optional)")], with_detail=True)


def _reaffirm(chosen: Sequence[Claim]) -> Form:
    def plan(context: Context, values: Mapping[str, str]) -> Plan:
        side = values.get("side", "1").strip()
        return claims.reaffirm(context, chosen, values["text"], side=int(side) if side.isdecimal() else 0)

    side = [Field("side", "Side to keep", "1")] * (len(chosen) == 1 and chosen[0].is_forked)
    return Form(plan, [*side, Field("text", "Note (optional)")], with_detail=True)


def _describe(node: Node) -> Form:
    labels = {
        "role": "Purpose",
        "responsibilities": "Answers for (a; b)",
        "owns_state": "Owns",
        "phases": "Phases",
    }
    fields = [
        Field(name, label, safe(as_text(node.authored.get(name, ""))), to_edit=True)
        for name, label in labels.items()
    ]

    def plan(context: Context, values: Mapping[str, str]) -> Plan:
        changed = {
            field.name: values[field.name].strip() for field in fields if values[field.name] != field.value
        }
        lists = {
            name: [part.strip() for part in text.split(";") if part.strip()] for name, text in changed.items()
        }
        return graph.vouch(
            context, [node], {name: changed[name] if name == "role" else lists[name] for name in changed}
        )

    return Form(plan, fields, with_detail=True)


def _asking(
    label: str, plan: Callable[[Context, str], Plan], *suggestions: str, with_detail: bool = False
) -> Form:
    return Form(lambda c, v: plan(c, v["text"]), [Field("text", label, "", suggestions)], with_detail)


def form_for(action: str, subjects: Sequence[Any], snapshot: Snapshot) -> Form:
    one: Any = subjects[0] if subjects else None
    withdraw = _asking("Reason", lambda c, text: gate.withdraw(c, one, text), with_detail=True)
    forms: dict[str, Callable[[], Form]] = {
        "certify": lambda: _certify(one),
        "reject": lambda: withdraw,
        "revoke": lambda: withdraw,
        "allow": lambda: Form(lambda c, v: gate.answer(c, one, Verdict.ALLOW), with_detail=True),
        "deny": lambda: _asking(
            "Reason", lambda c, text: gate.answer(c, one, Verdict.DENY, text), with_detail=True
        ),
        "answer_question": lambda: _asking(
            "Answer, or its number" if one.options else "Answer",
            lambda c, t: gate.answer(c, one, Verdict.ANSWERED, t),
            *one.options,
            with_detail=True,
        ),
        "accept": lambda: _accept(subjects, snapshot),
        "send_back": lambda: _asking("Reason", lambda c, text: ticket_review.send_back(c, one, text)),
        "answer": lambda: _asking(
            "Decision", lambda c, text: ticket_review.answer(c, one, text), with_detail=True
        ),
        "approve": lambda: _asking(
            "Note (optional)",
            lambda c, t: proposals.review(c, subjects, ProposalStatus.APPROVED, t),
            with_detail=True,
        ),
        "reject_proposal": lambda: _asking(
            "Note",
            lambda c, text: proposals.review(c, subjects, ProposalStatus.REJECTED, text),
            with_detail=True,
        ),
        "edit_proposal": lambda: _editing(
            one, lambda c, note, **edits: proposals.review(c, [one], ProposalStatus.APPROVED, note, **edits)
        ),
        "defer": lambda: _asking(
            "Note (optional)", lambda c, text: proposals.review(c, subjects, ProposalStatus.DEFERRED, text)
        ),
        "reaffirm": lambda: _reaffirm([standing.claim for standing in subjects]),
        "edit_claim": lambda: _editing(
            one.claim.latest, lambda c, note, **edits: claims.reaffirm(c, [one.claim], note, **edits)
        ),
        "withdraw": lambda: _asking(
            "Note (optional)",
            lambda c, t: claims.withdraw(c, [s.claim for s in subjects], t),
            with_detail=True,
        ),
        "vouch_node": lambda: Form(lambda c, v: graph.vouch(c, subjects), with_detail=True),
        "describe_node": lambda: _describe(one),
        "forget_node": lambda: Form(lambda c, v: graph.forget(c, subjects), with_detail=True),
        "graph_ticket": lambda: Form(
            lambda c, v: graph.hand_off(c, one.path, v["agent"]), [_agent_field(snapshot, "Agent (optional)")]
        ),
        "send_pack": lambda: Form(
            lambda c, v: saved.send(c, one.pack, v["agent"]), [_agent_field(snapshot, "To")]
        ),
        "save_pack": lambda: Form(lambda c, v: saved.save(c, one.pack)),
        "override": lambda: _asking("Reason", override.grant_override),
        "extract": lambda: Form(lambda c, v: graph.extract(c)),
        "assemble": lambda: Form(lambda c, v: graph.assemble(c)),
        "export": lambda: _asking("File (optional)", export.export),
        "backup": lambda: _asking("File (optional)", backup.back_up),
        "sync": lambda: Form(lambda c, v: docs.sync(c, [doc.path for doc in subjects])),
        "sync_all": lambda: Form(lambda c, v: docs.sync(c)),
        "vouch": lambda: _vouch(one),
        "rewrite": lambda: Form(lambda c, v: docs.rewrite(c, suspects_of(one))),
        "hand_off": lambda: Form(
            lambda c, v: docs.hand_off(c, suspects_of(one), v["agent"]),
            [_agent_field(snapshot, "Agent (optional)")],
        ),
        "reply": lambda: _asking("Reply", lambda c, text: mail.reply(c, one, text), with_detail=True),
        "dismiss": lambda: Form(lambda c, v: mail.reply(c, one, "")),
        "message": lambda: _message(one, snapshot),
        "assign": lambda: Form(
            lambda c, v: tickets.assign(c, one, v["agent"]), [_agent_field(snapshot, "Agent")]
        ),
        "prioritise": lambda: _asking(
            f"Priority, 0 to 3 (now {shorten(one.ticket.metadata.get('priority') or 'none', 10)})",
            lambda c, text: tickets.prioritise(c, one, required(text, "The priority")),
        ),
        "park": lambda: _asking("Reason (optional)", lambda c, text: tickets.park(c, one, text)),
        "reopen": lambda: _asking("Reason (optional)", lambda c, text: tickets.reopen(c, one, text)),
        "disposition": lambda: _asking(
            "delete, retain or promote",
            lambda c, text: artifacts.set_disposition(c, one, required(text, "The disposition")),
            *snapshot.boards.rules.dispositions,
        ),
        "directive": lambda: _directive(snapshot),
        "remove_policy": lambda: Form(lambda c, v: policies.apply_directive(c, _removal(one))),
        "new_ticket": lambda: _new_ticket(snapshot),
        "repair": lambda: Form(lambda c, v: boards.repair_boards(c, getattr(one, "worktree", ""))),
        "init": lambda: Form(lambda c, v: setup.init(c)),
        "undo": lambda: Form(_undo),
        "migrate": lambda: Form(lambda c, v: boards.migrate_boards(c)),
        "upgrade": lambda: Form(lambda c, v: setup.upgrade(c)),
    }
    return forms[action]()
