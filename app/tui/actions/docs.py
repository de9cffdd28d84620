"""Settling stale docs."""

from ctx_tui.app.tui.actions.base import Action, Choice, outside_git
from ctx_tui.app.tui.actions.form import Form, agent_field, asking, confirming
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.actions import docs
from ctx_tui.state.code.pin import State
from ctx_tui.state.docs.model import CheckedStatement, Doc, Freshness
from ctx_tui.state.snapshot.model import Snapshot

DocItem = Doc | CheckedStatement


def _suspects(subject: DocItem) -> tuple[CheckedStatement, ...]:
    return subject.suspects if isinstance(subject, Doc) else (subject,)


def _not_vouchable(subject: DocItem, snapshot: Snapshot) -> str:
    if isinstance(subject, Doc) and subject.indexed:
        return keys.spell("it is an index, which {docs.sync} rebuilds")
    verdicts = (verdict for statement in _suspects(subject) for verdict in statement.suspect)
    gone = (verdict.reason for verdict in verdicts if verdict.state is State.GONE)
    return next(gone, "it cites nothing" if subject.status is Freshness.UNCHECKED else "")


def _nothing_moved(subject: DocItem, snapshot: Snapshot) -> str:
    states = {verdict.state for statement in _suspects(subject) for verdict in statement.suspect}
    return "" if states & {State.GONE, State.MOVED} else "nothing that it cites has moved"


def _no_facts(doc: Doc, snapshot: Snapshot) -> str:
    if doc.indexed or (doc.layer and doc.layer.generated):
        return ""
    return keys.spell("it has no generated facts; edit it with {item.edit}, or vouch with {docs.mark}")


def _is_worth_a_vouch(subject: DocItem, snapshot: Snapshot) -> bool:
    return isinstance(subject, CheckedStatement) or bool(subject.suspects) or not subject.needs_sync


def _several_need_sync(subject: object, snapshot: Snapshot) -> bool:
    return isinstance(subject, Doc) and sum(doc.needs_sync for doc in snapshot.docs) > 1


def _vouch(choice: Choice[DocItem]) -> Form:
    subject = choice.item
    path, key = (subject.path, "") if isinstance(subject, Doc) else (subject.doc, subject.statement.key)
    return confirming(lambda context: docs.mark(context, [path], key=key), with_detail=True)


def _hand_off(choice: Choice[DocItem]) -> Form:
    agent = agent_field(choice.snapshot, "Agent", optional=True)
    return asking(agent, lambda context, name: docs.hand_off(context, _suspects(choice.item), name))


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
    Action[DocItem](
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
        help="Point citations at where their targets moved",
        on=(Doc, CheckedStatement),
        form=lambda choice: confirming(lambda context: docs.rewrite(context, _suspects(choice.item))),
        why_not=_nothing_moved,
    ),
    Action[DocItem](
        id="docs.ticket",
        label="ticket",
        help="Hand suspect statements to an agent",
        on=(Doc, CheckedStatement),
        form=_hand_off,
        why_not=lambda subject, _: "" if _suspects(subject) else "no statement is suspect",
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
