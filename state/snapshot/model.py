"""Everything that is on screen, as one frozen value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from ctx_tui.state.boards.model import Boards, RosterRow
from ctx_tui.state.boards.work import Work, all_work
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.prompts import Prompt
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.knowledge.proposals import Proposal
from ctx_tui.state.repo.config import Config
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.times import stamp

if TYPE_CHECKING:
    from ctx_tui.state.docs.model import Doc
    from ctx_tui.state.graph.descriptors import Node
    from ctx_tui.state.knowledge.standing import Standing
    from ctx_tui.state.policy.store import Policy
    from ctx_tui.state.snapshot.verdicts import Verdicts


@dataclass(frozen=True)
class Snapshot:
    name: str
    branch: str
    in_git: bool
    at: datetime
    config: Config = field(default_factory=Config)
    boards: Boards = field(default_factory=Boards)
    gates: tuple[Gate, ...] = ()
    prompts: tuple[Prompt, ...] = ()
    proposals: tuple[Proposal, ...] = ()
    policies: tuple[Policy, ...] = ()
    read_problems: tuple[Problem, ...] = ()
    index_problems: tuple[Problem, ...] = ()
    change_sizes: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The lines that each running agent adds and removes, by its gate's key. Only the app counts them."""
    is_partial: bool = False
    """It lacks what the first paint can do without, and nothing may be decided on it."""
    verdicts: Verdicts | None = None
    """None until they have been worked out."""

    @property
    def is_checked(self) -> bool:
        """Until then, an empty list proves nothing."""
        return self.verdicts is not None and self.verdicts.complete

    @property
    def docs(self) -> tuple[Doc, ...]:
        return self.verdicts.docs if self.verdicts else ()

    @property
    def claims(self) -> tuple[Standing, ...]:
        return self.verdicts.claims if self.verdicts else ()

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self.verdicts.nodes if self.verdicts else ()

    @property
    def roster(self) -> tuple[RosterRow, ...]:
        """The board's rows, then each agent that is certified here and has none."""
        listed, others = {row.key for row in self.boards.roster}, dict[str, RosterRow]()
        for gate in self.gates:
            if gate.state is GateState.CERTIFIED and gate.presence(self.at) is not Presence.GONE:
                seen = stamp(gate.activity.at) if gate.activity.at else gate.since
                cells = {
                    "agent_name": gate.agent,
                    "owner": gate.host or "unknown",
                    "checked_in_at": gate.since,
                }
                row = RosterRow(
                    cells | {"last_checked": seen, "status": "active"}, gate.path, 1, gate.worktree
                )
                others.setdefault(gate.agent, row)
        return (*self.boards.roster, *(row for name, row in others.items() if name not in listed))

    @cached_property
    def work_by_agent(self) -> Mapping[str, list[Work]]:
        """Open work, under the lower-case name of each agent that it is assigned to."""
        found: dict[str, list[Work]] = {}
        for work in all_work(self.boards):
            for name in () if work.ticket and work.ticket.shelf else work.agents:
                found.setdefault(name.lower(), []).append(work)
        return found

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        later = (*self.verdicts.doc_problems, *self.verdicts.problems) if self.verdicts else ()
        found = dict.fromkeys((*self.read_problems, *self.boards.problems, *later, *self.index_problems))
        return tuple(sorted(found, key=lambda problem: problem.warning))
