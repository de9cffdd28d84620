"""Create and change tickets. These are open to agents and to the human."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import timedelta

from ctx_tui.state.actions.context import Context, required
from ctx_tui.state.actions.lookup import start_folder
from ctx_tui.state.actions.mail import tell_about_work
from ctx_tui.state.actions.work_edit import MODE_OF, WorkEditor
from ctx_tui.state.boards import board as sections
from ctx_tui.state.boards import ticket_edit
from ctx_tui.state.boards.evidence import evidence_bases
from ctx_tui.state.boards.install import CONFIG, default_template
from ctx_tui.state.boards.markup import fold
from ctx_tui.state.boards.model import Anchor, file_name
from ctx_tui.state.boards.read import ticket_paths
from ctx_tui.state.boards.shipping import shipped_files
from ctx_tui.state.boards.states import MailType, NoteType, Priority, Shelf, TicketKind, TicketStatus
from ctx_tui.state.boards.ticket import LANES, SHELVES, parse_ticket, slug_of, status_word
from ctx_tui.state.boards.work import Work
from ctx_tui.state.code.citation import parse_evidence
from ctx_tui.state.code.evidence import HOW_TO_CITE, pin_evidence
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.merging.history import added_on_any_branch
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.text import one_line, shorten
from ctx_tui.state.repo.times import stamp
from ctx_tui.state.repo.vocabulary import require_word


def _words_of(title: str) -> str:
    """Latin letters lose their accents. In other scripts a mark is part of the spelling."""
    plain = re.sub(
        r"(?<=[a-z])[\u0300-\u036f]+|[\ufe00-\ufe0f]", "", unicodedata.normalize("NFKD", title).lower()
    )
    kept = (
        char if unicodedata.category(char)[0] in "LMN" else " "
        for char in unicodedata.normalize("NFC", plain)
    )
    return "_".join("".join(kept).split())


def _free_slug(context: Context, title: str) -> str:
    """Unique on every shelf of every worktree, and among the recent tickets of every branch."""
    slug = re.sub(r"(?<=.{30})_.*", "", _words_of(title))[:50] or "ticket"
    folder = context.boards.install
    trees = (context.reader.tree(worktree.root) for worktree in context.workspace.worktrees())
    taken = {slug_of(path) for tree in trees for path in ticket_paths(tree, folder, ("", *SHELVES))}
    taken |= {row.key for row in context.boards.attention}
    if context.workspace.in_git:  # an older namesake has another day in its id, and merges beside this one
        since = stamp(context.now - timedelta(days=2))
        taken |= set(map(slug_of, added_on_any_branch(context.tree().git, f"{folder}/tickets", since)))
    return next(
        name for name in (slug, *(f"{slug}_{n}" for n in range(2, len(taken) + 2))) if name not in taken
    )


def new(
    context: Context,
    title: str,
    *,
    kind: str = TicketKind.TASK,
    agent: str = "",
    priority: str = Priority.P2,
    parent: Work | None = None,
    texts: Mapping[str, str] | None = None,
) -> Plan:
    """`texts` gives the objective and the contract, by folded key."""
    title = one_line(required(title, "The title"))
    kind = require_word(TicketKind, kind.lower(), "kind of ticket")
    draft, slug, day = context.draft(context.board_home), _free_slug(context, title), context.stamp[:10]
    boards, caller = context.editor(draft, context.board_home), context.caller
    rules = boards.boards.rules
    if not rules.has_ticket_files:
        raise Refusal(f"Tickets here are Issues ({rules.ticket_backend}). Create it at {rules.issues_link}")
    path = f"tickets/{LANES[kind]}/{day}_{slug}_{kind}.md"
    agent = agent or (context.actor.name if caller else "")
    metadata = {
        f"{kind.title()} ID": f"{kind.upper()}-{day}-{slug.replace('_', '-')}",
        **({"Story" if kind == TicketKind.TASK else "Epic": "none"} if kind != TicketKind.EPIC else {}),
        **({parent.ticket.kind.title(): parent.ticket.id} if parent and parent.ticket else {}),
        "Status": TicketStatus.READY,
        "Owner": caller.host if caller and caller.host else context.actor.name,
        "Agent Name": agent or "unassigned",
        "Priority": require_word(Priority, priority.lower(), "priority"),
        "Created": context.stamp,
        "Updated": context.stamp,
    }
    name, custom = default_template(kind), dict(rules.templates).get(kind)
    template = boards.tree.read(boards.boards.path(custom or name)) or (
        None if custom else shipped_files()[name]
    )
    if template is None:
        raise Refusal(f"The {kind} template, {custom}, is missing or empty. Restore it, or correct {CONFIG}.")
    defaults = {
        "objective": title,
        "execution_boundary": "What the objective needs.",
        "exit_gate": "The objective is met.",
    }
    unfilled = (key for key, text in parse_ticket(path, template).contract.items() if text.startswith("<"))
    house = parse_ticket(path, shipped_files()[name]).contract
    filled = (
        {key: house.get(key, "") for key in unfilled}
        | defaults
        | {k: v for k, v in (texts or {}).items() if v}
    )
    content = ticket_edit.fill_template(template, f"{kind.title()}: {title}", metadata, filled)
    draft.write(boards.path(path), content)
    work = Work(parse_ticket(path, content)).placed(context.board_home)
    editor = WorkEditor(context, draft, work)
    if editor.made_in:
        editor.set_metadata()
    editor.route()
    if agent and context.actor.human:
        tell_about_work(context, draft, [agent], f"A new ticket is yours: {title}", work, MailType.HANDOFF)
    return draft.plan(PlanKind.TICKET_NEW, f"Create {kind} {slug}", path=path, work_item=slug)


def new_once(context: Context, title: str, agent: str, texts: Mapping[str, str]) -> Plan:
    """A ticket that we word, unless the same one is still open."""
    for ticket in context.boards.tickets:
        if ticket.title == title and not ticket.shelf:
            raise Refusal(f"That is already with ticket {ticket.slug}. Add a note there, or close it first.")
    return new(context, title, agent=agent, texts=texts)


def _pin(editor: WorkEditor, item: str, bases: list[str]) -> Pin:
    """Code is cited in the writer's own checkout. Tickets and artifacts may be only where the boards are."""
    try:
        return pin_evidence(editor.code, item, bases)
    except Refusal as error:
        with suppress(Refusal):
            if (pin := pin_evidence(editor.boards.tree, item, bases)).path.startswith(
                editor.boards.boards.path("")
            ):
                return pin
        raise error


def _pins(editor: WorkEditor, evidence: Sequence[str], *, strict: bool) -> list[Pin]:
    """Commands and URLs are kept as text. With `strict`, a pointer that does not resolve is refused."""
    bases, pins = [*evidence_bases(editor.boards.boards), start_folder(editor.context)], []
    for item in evidence:
        try:
            pins.append(_pin(editor, item, bases))
        except Refusal as error:
            if strict and parse_evidence(item):
                raise Refusal(f"{error} Or record the claim as a HYPOTHESIS.") from None
    if strict and not pins:
        raise Refusal(
            f"A FACT needs evidence that resolves. {HOW_TO_CITE} Or record the claim as a HYPOTHESIS."
        )
    return pins


def note(
    context: Context,
    work: Work,
    kind: str,
    claim: str,
    evidence: Sequence[str] = (),
    *,
    impact: str = "",
    next_step: str = "",
    score: int | None = None,
) -> Plan:
    kind = require_word(NoteType, fold(kind).upper(), "type of note")
    editor = WorkEditor(context, context.draft(work.worktree), work)
    minimum = editor.boards.boards.rules.minimum_score
    if score is not None and not minimum <= score <= 10:
        raise Refusal(
            f"A note must score {minimum} to 10. Add what a successor would need, then score it again."
        )
    evidence = [one_line(item).removeprefix(f"{editor.code.root}/") for item in evidence if item.strip()]
    pins = _pins(editor, evidence, strict=kind == NoteType.FACT)
    fields: dict[str, str | Sequence[str]] = {"EVIDENCE": evidence, "IMPACT": impact, "NEXT": next_step}
    fields |= {"REREAD": "REQUIRED", "SCORE_0_TO_10": "" if score is None else str(score)}
    editor.add_note(
        kind, required(claim, "The claim"), fields | {"FINGERPRINTS": [pin.to_line() for pin in pins]}
    )
    editor.update_row(**({"next": next_step} if next_step.strip() else {}))
    return editor.draft.plan(
        PlanKind.TICKET_NOTE, f"{kind} on {work.name}: {shorten(claim, 60)}", path=work.path
    )


def _require_open(work: Work) -> None:
    if work.ticket and work.ticket.shelf:
        raise Refusal(
            f"{work.name} is in {work.ticket.shelf}/. Run `ctx-tui ticket reopen {work.name}` first."
        )


def set_status(context: Context, work: Work, status: str, reason: str = "", next_step: str = "") -> Plan:
    status = require_word(TicketStatus, status_word(status), "status")
    if status == TicketStatus.DONE:
        raise Refusal("The human closes a ticket, with `ctx-tui ticket accept`. Set it to review instead.")
    _require_open(work)
    editor = WorkEditor(context, context.draft(work.worktree), work)
    title = f"Set {work.name} to {status}"
    ticket = None if work.issue else editor.current()
    old = ticket.status if ticket else work.status
    if old == status and (work.row is None or work.row.status == status) and not reason + next_step:
        return editor.draft.plan(PlanKind.TICKET_STATUS, title, path=work.path, status=status)
    if editor.boards.boards.rules.require_reason and not reason.strip():
        raise Refusal("A change of status needs a reason. Add --reason TEXT.")
    if ticket and old != status:
        if status is TicketStatus.REVIEW and not context.actor.human:
            _require_proof_once(context, work)
        editor.transition(status, reason or "Not given.")
    if (
        ticket
        and status in (TicketStatus.IN_PROGRESS, TicketStatus.REVIEW)
        and {note.type for note in ticket.open_requests} == {NoteType.BLOCKER}
    ):
        editor.add_note(NoteType.DECISION, f"No longer blocked. {reason}", {})
    cells = {
        "status": status,
        "blocker": shorten(reason, 160) or "blocked" if status is TicketStatus.BLOCKED else "none",
    }
    cells |= {"mode": MODE_OF[status]} if status in MODE_OF else {}
    cells |= {
        "next": next_step
        or ("Owner reviews the work." if status == TicketStatus.REVIEW else reason or "Continue.")
    }
    if status == TicketStatus.IN_PROGRESS and context.caller and not work.agents:
        editor.name_agent(context.actor.name)
        cells["agent_name"] = context.actor.name
    if status == TicketStatus.DRAFT:
        editor.boards.remove_work_items(work.owns)
    else:
        editor.route(**cells)
    return editor.draft.plan(PlanKind.TICKET_STATUS, title, path=work.path, status=status)


def _require_proof_once(context: Context, work: Work) -> None:
    if context.reader.settings([]).checks:
        from ctx_tui.state.actions.review_checks import reminder_for  # most tickets' commands need no Git

        if reminder := reminder_for(context, work):
            raise Refusal(reminder)


def assigning(context: Context, work: Work, agent: str) -> WorkEditor:
    _require_open(work)
    editor = WorkEditor(context, context.draft(work.worktree), work)
    editor.name_agent(agent)
    editor.route(agent_name=agent)
    return editor


def assign(context: Context, work: Work, agent: str) -> Plan:
    agent = one_line(required(agent, "The agent's name"))
    editor = assigning(context, work, agent)
    if agent not in (context.actor.name, "unassigned"):
        tell_about_work(context, editor.draft, [agent], f"{work.name} is now yours.", work, MailType.HANDOFF)
    return editor.draft.plan(PlanKind.TICKET_ASSIGN, f"Assign {work.name} to {agent}", path=work.path)


def prioritise(context: Context, work: Work, priority: str) -> Plan:
    editor = WorkEditor(context, context.draft(work.worktree), work)
    editor.set_metadata(
        priority=require_word(Priority, f"p{priority.strip().lower().removeprefix('p')}", "priority")
    )
    return editor.draft.plan(
        PlanKind.TICKET_PRIORITY, f"Give {work.name} priority {priority}", path=work.path
    )


def park(context: Context, work: Work, reason: str = "") -> Plan:
    _require_open(work)
    editor = WorkEditor(context, context.draft(work.worktree), work)
    editor.transition(TicketStatus.READY, f"Parked by {context.actor.name}. {reason}")
    editor.boards.remove_work_items(work.owns)
    return editor.draft.plan(PlanKind.TICKET_PARK, f"Park {work.name}", path=editor.shelve(Shelf.BACKLOG))


def reopen(context: Context, work: Work, reason: str = "") -> Plan:
    if work.ticket is None or not work.ticket.shelf:
        raise Refusal(f"{work.name} is not completed, parked or archived, so there is nothing to reopen.")
    editor = WorkEditor(context, context.draft(work.worktree), work)
    editor.transition(TicketStatus.READY, f"Reopened by {context.actor.name}. {reason}")
    with editor.ticket() as lines:
        ticket_edit.unmark_completed(lines)
    editor.boards.remove_rows(
        sections.CLOSED, Anchor, lambda anchor: file_name(anchor.ticket) == file_name(work.path)
    )
    path = editor.shelve(Shelf.OPEN)
    editor.route(path, status=TicketStatus.READY, **({"next": reason} if reason.strip() else {}))
    return editor.draft.plan(PlanKind.TICKET_REOPEN, f"Reopen {work.name}", path=path)
