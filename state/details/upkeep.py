"""Details of plans, problems and ledger entries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctx_tui.state.details.blocks import Block, Detail, Heading, Text, dotted, fields
from ctx_tui.state.details.cited import diff_blocks
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.ledger import Entry
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.problems import Problem

MANY_FILES = 8

_GROUP_TITLES = {
    "unreadable": "Unreadable files",
    "damaged": "Half-written or conflicted files",
    "short-row": "Incomplete rows and messages",
    "backend": "Another backend is in use",
    "ticket-missing": "Rows whose ticket is missing",
    "row-shelved": "Rows for closed or parked tickets",
    "status-differs": "Board and ticket disagree",
    "status-unknown": "Unknown statuses",
    "review-overdue": "Long in review",
    "agent-stale": "Agents gone quiet",
    "mail-dormant": "Mail for absent agents",
    "artifact-orphan": "Artifacts whose ticket is missing",
    "artifact-missing": "Artifacts that do not exist",
    "evidence-dead": "Evidence that points at nothing",
    "fact-changed": "Facts whose code has changed",
    "ticket-unrouted": "Tickets with no row",
    "contract": "Unfilled contracts",
    "time": "Unclear or future times",
    "shared-file": "Two agents on one file",
}


@dataclass(frozen=True)
class ProblemGroup:
    code: str
    problems: tuple[Problem, ...]

    @property
    def title(self) -> str:
        return _GROUP_TITLES.get(self.code) or self.code.replace("-", " ").capitalize()

    @property
    def warning(self) -> bool:
        return all(problem.warning for problem in self.problems)


def grouped(problems: Sequence[Problem]) -> list[ProblemGroup]:
    groups: dict[str, list[Problem]] = {}
    for problem in problems:
        groups.setdefault(problem.code, []).append(problem)
    return [ProblemGroup(code, tuple(members)) for code, members in groups.items()]


def place_of(problem: Problem) -> str:
    return f"{problem.path}:{problem.line}" + f" (in {problem.worktree})" * bool(problem.worktree)


def problems_detail(group: ProblemGroup) -> Detail:
    blocks = (block for p in group.problems for block in (Heading(place_of(p)), Text(p.message)))
    return Detail(group.title, tuple(blocks))


def entry_detail(entry: Entry) -> Detail:
    about = Text(dotted(entry.kind, entry.actor, "human" if entry.human else "agent", entry.at), "muted")
    facts = ((name, str(value)) for name, value in entry.details.items() if value)
    return Detail(entry.title, (about, fields(("files", "\n".join(entry.files)), *facts, ("id", entry.id))))


def plan_detail(plan: Plan) -> Detail:
    return Detail(plan.title, tuple(_plan(plan)))


def _plan(plan: Plan) -> Iterator[Block]:
    if plan.remarks:
        yield Text("\n".join(plan.remarks), "warn")
    edits = [edit for edit in plan.edits if f"/{locate.LOCAL}/" not in edit.path.as_posix()]
    whole_files = [edit for edit in edits if edit.verb in ("create", "delete")]
    listed = [
        e
        for e in whole_files
        if len(whole_files) > MANY_FILES or e.verb == "delete" or "/.ctx/vouches/" in str(e.path)
    ]
    yield fields(*((edit.verb, plan.label(edit.path)) for edit in listed))
    for edit in (edit for edit in edits if edit not in listed):
        yield Heading(f"{edit.verb} {plan.label(edit.path)}")
        if edit.moved_to:
            yield Text(f"to {plan.label(edit.moved_to)}", "muted")
        yield from diff_blocks(edit.diff())
