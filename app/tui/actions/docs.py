"""Settling stale docs."""

from collections.abc import Iterable, Sequence

from ctx_tui.app.tui.actions.base import Action, Choice, outside_git
from ctx_tui.app.tui.actions.form import Form, Prose, agent_field, asking, confirming
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import doc_triage, docs
from ctx_tui.state.actions.doc_triage import Doubt
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.snapshot.model import Snapshot

DocItem = Doc | CheckedStatement | StaleName


def _doubts(subject: DocItem) -> Sequence[Doubt]:
    if isinstance(subject, Doc):
        return subject.doubts or [checked for checked in subject.statements if checked.changed]
    return [subject]


def _rewritable(subject: DocItem) -> Sequence[Doubt]:
    """A guess is written only for a finding that was itself chosen."""
    if isinstance(subject, Doc):
        return subject.rewritable
    if isinstance(subject, StaleName):
        return [subject.with_its_guess()] if subject.rewrite or subject.guess else []
    return [subject] if subject.successors else []


def _not_rewritable(subject: DocItem, snapshot: Snapshot) -> str:
    if _rewritable(subject):
        return ""
    has_guesses = isinstance(subject, Doc) and any(finding.guess for finding in subject.findings)
    return "nothing here has a sure successor" + (
        "; choose a finding to accept its guess" if has_guesses else ""
    )


def _findings(subjects: Sequence[Doc | StaleName]) -> list[StaleName]:
    found = (finding for each in subjects for finding in (each.findings if isinstance(each, Doc) else [each]))
    return list(dict.fromkeys(found))


def _not_vouchable(subject: Doc | CheckedStatement, snapshot: Snapshot) -> str:
    if isinstance(subject, CheckedStatement):
        return subject.reason if subject.status is Freshness.STALE else ""
    if subject.indexed:
        return keys.spell("it is an index, which {docs.sync} rebuilds")
    gone = (d.reason for d in subject.doubts if isinstance(d, StaleName) or d.status is Freshness.STALE)
    cites_nothing = subject.status is Freshness.UNCHECKED and not subject.statements
    return next(gone, "it cites nothing" if cites_nothing else "")


def _all_rewritable(snapshot: Snapshot) -> list[Doubt]:
    return [doubt for doc in snapshot.docs for doubt in doc.rewritable]


def _several_can_be_rewritten(subject: object, snapshot: Snapshot) -> bool:
    return isinstance(subject, DocItem) and sum(bool(doc.rewritable) for doc in snapshot.docs) > 1


def _rewrite(doubts: Iterable[Doubt]) -> Form:
    unique = list(dict.fromkeys(doubts))
    return confirming(lambda context: doc_triage.rewrite(context, unique))


def _dismiss(choice: Choice[Doc | StaleName]) -> Form:
    reason, findings = Prose("Why (optional)"), _findings(choice.items)
    return asking(reason, lambda context, why: doc_triage.dismiss(context, findings, why))


def _no_facts(doc: Doc, snapshot: Snapshot) -> str:
    if doc.indexed or (doc.layer and doc.layer.generated):
        return ""
    edit = "edit it" if "item.edit" in keys.withheld else "edit it with {item.edit}"
    return keys.spell(f"it has no generated facts; {edit}, or vouch with {{docs.mark}}")


def _is_worth_a_vouch(subject: Doc | CheckedStatement, snapshot: Snapshot) -> bool:
    return isinstance(subject, CheckedStatement) or bool(subject.suspects) or not subject.needs_sync


def _several_need_sync(subject: object, snapshot: Snapshot) -> bool:
    return isinstance(subject, Doc) and sum(doc.needs_sync for doc in snapshot.docs) > 1


def _vouch(choice: Choice[Doc | CheckedStatement]) -> Form:
    subject = choice.item
    path, key = (subject.path, "") if isinstance(subject, Doc) else (subject.doc, subject.statement.key)
    return confirming(lambda context: docs.mark(context, [path], key=key), with_detail=True)


def _hand_off(choice: Choice[DocItem]) -> Form:
    agent = agent_field(choice.snapshot, "Agent", optional=True)
    return asking(agent, lambda context, name: doc_triage.hand_off(context, _doubts(choice.item), name))


ACTIONS = (
    Action[Doc](
        id="docs.sync",
        label="sync",
        help="Rewrite a doc's generated facts, or a stale index",
        on=(Doc,),
        form=lambda choice: confirming(
            lambda context: docs.sync(context, [doc.path for doc in choice.items])
        ),
        why_not=_no_facts,
        offered=lambda doc, _: doc.needs_sync,
        batch=True,
        seeks=True,
    ),
    Action[Doc | CheckedStatement](
        id="docs.mark",
        label="vouch",
        help="Vouch for a doc or one statement",
        on=(Doc, CheckedStatement),
        form=_vouch,
        why_not=_not_vouchable,
        offered=_is_worth_a_vouch,
    ),
    Action[DocItem](
        id="docs.rewrite",
        label="rewrite",
        help="Write each sure successor, or a chosen finding's guess",
        on=(Doc, CheckedStatement, StaleName),
        form=lambda choice: _rewrite(doubt for item in choice.items for doubt in _rewritable(item)),
        why_not=_not_rewritable,
        batch=True,
    ),
    Action[DocItem](
        id="docs.ticket",
        label="ticket",
        help="Hand suspect statements to an agent",
        on=(Doc, CheckedStatement, StaleName),
        form=_hand_off,
        why_not=lambda subject, _: "" if _doubts(subject) else "no statement is suspect",
    ),
    Action[Doc | StaleName](
        id="docs.dismiss",
        label="not a problem",
        help="Record for the team that a finding is not a problem",
        on=(Doc, StaleName),
        form=_dismiss,
        why_not=lambda subject, _: "" if _findings([subject]) else "it has no finding",
        batch=True,
    ),
    Action[object](
        id="docs.rewrite-all",
        label="rewrite all",
        help="Apply every sure rewrite, in all docs",
        form=lambda choice: _rewrite(_all_rewritable(choice.snapshot)),
        why_not=lambda _, snapshot: "" if _all_rewritable(snapshot) else "no doc has a sure rewrite",
        offered=_several_can_be_rewritten,
    ),
    Action[object](
        id="docs.sync-all",
        label="sync all",
        help="Rewrite every doc's generated facts",
        form=lambda _: confirming(docs.sync),
        why_not=outside_git,
        offered=_several_need_sync,
    ),
)
