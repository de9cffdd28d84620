"""Build a pack: the worthiest things that fit, each whole, and a list of the rest."""

from collections.abc import Sequence
from dataclasses import replace

from ctx_tui.state.explore.library import Library
from ctx_tui.state.index.store import storable
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.packs.candidates import Candidate, Task
from ctx_tui.state.packs.from_files import from_files
from ctx_tui.state.packs.from_records import from_records
from ctx_tui.state.packs.model import Exclusion, Pack, PackItem, PackSection
from ctx_tui.state.packs.override import standing_override
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.text import count, one_line

MAX_TASK_CHARACTERS = 2000
MAX_BUDGET = 200_000

_LARGEST_SHARE = 0.5
"""One piece that takes more of the budget than this waits until the others have had their turn."""


def build_pack(library: Library, task: str, budget: int | None = None, *, may_override: bool = True) -> Pack:
    if budget is None:
        budget = config.load(library.reader.primary).pack_budget
    task = storable(one_line(task))
    if not 0 < len(task) <= MAX_TASK_CHARACTERS:
        raise UsageError(f"Describe the task in 1 to {MAX_TASK_CHARACTERS:,} characters.")
    if budget > MAX_BUDGET:
        raise UsageError(f"The largest budget is {MAX_BUDGET:,} tokens.")
    if library.index.redacting.spans(task):
        raise Refusal("The task holds what looks like a secret. Take it out, then try again.")
    required = _warnings(library, task, may_override=may_override)
    wanted, git, redacted = Task(library, task, budget), library.tree.git, library.index.redacting
    found = sorted((*from_records(wanted), *from_files(wanted)), key=lambda candidate: -candidate.worth)
    candidates = [replace(c, item=replace(c.item, text=redacted(c.item.text))) for c in found]
    head = git.commit_id()
    identity = (
        f"At {head[:7] or 'no commit'}, with any uncommitted edits. Only human-approved items were reviewed."
    )
    required.insert(0, PackItem(PackSection.IDENTITY_AUTHORITY, "repository", Trust.OBSERVED, identity))
    empty = Pack(task, budget, "".join(git.root_commits()[:1]), head, wanted.files, tuple(required), ())
    return _filled(empty, candidates)


def _warnings(library: Library, task: str, *, may_override: bool) -> list[PackItem]:
    override = standing_override(library, task, allowed=may_override)
    items = [PackItem(PackSection.WARNINGS, "override", Trust.APPROVED, override)] if override else []
    if library.unreadable:
        text = (
            f"{count(len(library.unreadable), 'record')} of claims or policies cannot be read, so some may "
            "be missing here. `ctx-tui health` names them."
        )
        items.append(PackItem(PackSection.WARNINGS, "records", Trust.OBSERVED, text))
    if conflicting := [claim.id for claim in library.claims if claim.status is ClaimStatus.CONFLICTING]:
        text = f"These disagree and are left out: {', '.join(conflicting)}."
        items.append(PackItem(PackSection.CONFLICTS, "claims", Trust.OBSERVED, text))
    return items


def _filled(empty: Pack, candidates: Sequence[Candidate]) -> Pack:
    def holding(chosen: set[int], budget: int = empty.budget) -> Pack:
        items = (candidates[number].item for number in sorted(chosen))
        left = (candidate for number, candidate in enumerate(candidates) if number not in chosen)
        excluded = (
            Exclusion(c.item.section, c.label or c.item.source, c.barred or "token-budget") for c in left
        )
        return replace(empty, budget=budget, items=(*empty.items, *items), excluded=tuple(excluded))

    if holding(set()).size > empty.budget:
        least = holding(set(), holding(set(), 1000).size).size
        raise Refusal(
            f"The budget is too small for this task. The minimum is {least} tokens: use --budget "
            f"{least} or more."
        )
    chosen: set[int] = set()
    allowed = (number for number, candidate in enumerate(candidates) if not candidate.barred)
    for number in sorted(
        allowed, key=lambda n: len(candidates[n].item.text) > empty.budget * 4 * _LARGEST_SHARE
    ):
        if holding(chosen | {number}).size <= empty.budget:
            chosen.add(number)
    return holding(chosen)
