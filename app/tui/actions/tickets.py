"""Deciding on tickets, and planning them."""

from ctx_tui.app.tui.actions.base import Action, Choice
from ctx_tui.app.tui.actions.form import Answers, Form, Line, Prose, Tick, agent_field, asking
from ctx_tui.state.actions import ticket_review, tickets
from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.boards.states import WaitsFor
from ctx_tui.state.boards.work import Work, waiting_for
from ctx_tui.state.details.kinds import before_accepting
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import shorten
from ctx_tui.state.snapshot.model import Snapshot


def _read_only(work: Work, snapshot: Snapshot) -> str:
    if work.ticket and work.ticket.agile:
        return "it carries Agile metadata, which an edit would invalidate"
    return snapshot.boards.read_only


def not_open(work: Work, snapshot: Snapshot) -> str:
    return (
        f"it is in {work.ticket.shelf}/" if work.ticket and work.ticket.shelf else _read_only(work, snapshot)
    )


def no_open_ticket(work: Work, snapshot: Snapshot) -> str:
    if work.issue:
        return f"its ticket is the Issue {work.issue}"
    return not_open(work, snapshot) if work.ticket else "its ticket file is missing"


def _not_shelved(work: Work, snapshot: Snapshot) -> str:
    return _read_only(work, snapshot) if work.ticket and work.ticket.shelf else "it is not closed or parked"


def _is_in_review(work: Work, snapshot: Snapshot) -> bool:
    return waiting_for(work) is WaitsFor.ACCEPT


def _needs_a_decision(work: Work, snapshot: Snapshot) -> bool:
    return waiting_for(work) in (WaitsFor.ANSWER, WaitsFor.DECIDE)


def _accept(choice: Choice[Work]) -> Form:
    works, snapshot = choice.items, choice.snapshot
    deletions = {path: Tick(f"Delete {path}") for path in ticket_review.deletable(snapshot.boards, works)}
    summary = Prose("Summary (optional)")

    def plan(context: Context, answers: Answers) -> Plan:
        ticked = [path for path, tick in deletions.items() if answers[tick]]
        return ticket_review.accept(context, works, answers[summary], ticked)

    return Form(
        plan, [*deletions.values(), summary], about=lambda reader: before_accepting(reader, snapshot, works)
    )


def _prioritise(choice: Choice[Work]) -> Form:
    work = choice.item
    now = (work.ticket and work.ticket.metadata.get("priority")) or "none"
    return asking(
        Line(f"Priority, 0 to 3 (now {shorten(now, 10)})"),
        lambda context, text: tickets.prioritise(context, work, required(text, "The priority")),
    )


def _new(choice: Choice[object]) -> Form:
    title, done_when = Line("Title"), Prose("Acceptance criteria")
    description = Prose("Description")
    agent = agent_field(choice.snapshot, "Agent", optional=True)
    kind = Line("Kind", "task", ("task", "story", "epic"), is_choice=True)

    def plan(context: Context, answers: Answers) -> Plan:
        return tickets.new(
            context,
            answers[title],
            kind=answers[kind],
            agent=answers[agent],
            texts={"objective": answers[description], "exit_gate": answers[done_when]},
        )

    return Form(plan, [title, description, done_when, agent, kind])


ACCEPT_ONLY = Action[Work](
    id="ticket.accept",
    label="accept",
    help="Close tickets. One with a branch of its own is landed first",
    on=(Work,),
    form=_accept,
    why_not=not_open,
    offered=_is_in_review,
    batch=True,
)
DECISIONS = (
    Action[Work](
        id="ticket.return",
        label="send back",
        help="Return a ticket, with a reason",
        on=(Work,),
        form=lambda choice: asking(
            Prose("Reason"), lambda context, text: ticket_review.send_back(context, choice.item, text)
        ),
        why_not=not_open,
        offered=_is_in_review,
    ),
    Action[Work](
        id="ticket.answer",
        label="answer",
        help="Record a decision on a ticket",
        on=(Work,),
        form=lambda choice: asking(
            Prose("Decision"),
            lambda context, text: ticket_review.answer(context, choice.item, text),
            with_detail=True,
        ),
        why_not=not_open,
        offered=_needs_a_decision,
    ),
    Action[Work](
        id="ticket.reopen",
        label="reopen",
        help="Reopen a closed or parked ticket",
        on=(Work,),
        form=lambda choice: asking(
            Prose("Reason (optional)"), lambda context, text: tickets.reopen(context, choice.item, text)
        ),
        why_not=_not_shelved,
    ),
)
PLANNING = (
    Action[Work](
        id="ticket.assign",
        label="assign",
        help="Give a ticket to an agent",
        on=(Work,),
        form=lambda choice: asking(
            agent_field(choice.snapshot, "Agent"),
            lambda context, name: tickets.assign(context, choice.item, name),
        ),
        why_not=not_open,
    ),
    Action[Work](
        id="ticket.priority",
        label="priority",
        help="Change a ticket's priority",
        on=(Work,),
        form=_prioritise,
        why_not=no_open_ticket,
    ),
    Action[Work](
        id="ticket.park",
        label="park",
        help="Move a ticket to the backlog",
        on=(Work,),
        form=lambda choice: asking(
            Prose("Reason (optional)"), lambda context, text: tickets.park(context, choice.item, text)
        ),
        why_not=no_open_ticket,
    ),
    Action[object](
        id="ticket.new",
        label="new ticket",
        help="Create a ticket",
        form=_new,
        offered=lambda subject, snapshot: (
            subject is None and bool(snapshot.boards.folder) and snapshot.boards.rules.has_ticket_files
        ),
    ),
)
