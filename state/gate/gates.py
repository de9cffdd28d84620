"""A gate: one agent run on this machine, and whether the human has certified it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.activity import AT_REST, Activity, read_activity
from ctx_tui.state.gate.processes import Seat
from ctx_tui.state.gate.states import GateState, Step
from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.locate import is_running
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.times import parse_time
from ctx_tui.state.repo.tree import Checkout

if TYPE_CHECKING:
    from ctx_tui.state.repo.plan import Draft

COMPACTED = "its context was compacted"
GONE_AFTER = timedelta(hours=2)
ABANDONED_AFTER = timedelta(days=1)
"""A silent run's request leaves the inbox after this long."""
FORGOTTEN_AFTER = timedelta(days=7)

_FOLDER = f"{locate.LOCAL}/{run_files.GATES}"


class Presence(StrEnum):
    WORKING = "working"
    WAITING = "waiting on you"
    IDLE = "idle"
    GONE = "gone"
    UNKNOWN = "unknown"
    """No hook has seen it."""


class Notice(StrEnum):
    """What to tell the agent at its next hook call."""

    NONE = ""
    BRIEF = "brief"
    DECISION = "decision"
    ANSWER = "answer"


@dataclass(frozen=True)
class Gate:
    key: str
    id: str
    """New with each request and each compaction, so that an old id can certify nothing."""
    clone: str
    agent: str
    host: str = ""
    session: str = ""
    named: bool = False
    """False while `agent` is a name that we made up."""
    former_name: str = ""
    """The made-up name, once it has its own. Mail may already be addressed to it."""
    role: str = ""
    state: GateState = GateState.UNCERTIFIED
    reason: str = ""
    attestation: str = ""
    since: str = ""
    started: str = ""
    """When we first saw the run. Its work in a shared checkout is all that followed."""
    decided_by: str = ""
    worktree: str = ""
    mailbox: str = ""
    mail_seen: str = ""
    """A checksum of the mailbox boards, when they last held nothing new for it."""
    compactions: int = 0
    summary: str = ""
    """A checksum of the last compaction summary, on hosts that show nothing else of a compaction."""
    was_certified: bool = False
    """It was certified when it was compacted, and the human has not decided otherwise since."""
    attestation_suffices: bool = False
    notice: Notice = Notice.NONE
    parent: str = ""
    """For leave to work in another repository, the id of the run's own gate. It lasts as long as that id."""
    past_ids: tuple[str, ...] = ()
    seat: Seat = field(default_factory=Seat)
    dismissed: str = ""
    """When the last finished turn that the human dismissed had ended."""
    activity: Activity = field(default_factory=Activity, compare=False)

    @property
    def path(self) -> str:
        return f"{_FOLDER}/{self.key}.json"

    @property
    def changed_at(self) -> datetime | None:
        return parse_time(self.since)

    def silence(self, now: datetime) -> timedelta:
        return now - max(filter(None, (self.activity.at, self.changed_at)), default=now)

    def awaits_human(self, now: datetime) -> bool:
        stopped = (
            self.activity.denied
            and self.state in (GateState.UNCERTIFIED, GateState.REVOKED)
            and not self.decided_by
        )
        return (self.state is GateState.PENDING or stopped) and self._is_there(now)

    def _is_there(self, now: datetime) -> bool:
        is_alive = self.activity.is_alive
        return self.silence(now) < ABANDONED_AFTER if is_alive is None else is_alive

    def _is_over(self, now: datetime, patience: timedelta) -> bool:
        """Silence counts only where the process is not known."""
        is_alive = self.activity.is_alive
        return self.silence(now) > patience if is_alive is None else not is_alive

    def presence(self, now: datetime) -> Presence:
        if self.awaits_human(now):
            return Presence.WAITING
        patience = GONE_AFTER if self.activity.mode else ABANDONED_AFTER
        if self.state is GateState.ENDED or self._is_over(now, patience):
            return Presence.GONE
        if not self.activity.mode:
            return Presence.UNKNOWN
        if self.is_at_rest:
            return Presence.IDLE
        return Presence.WAITING if self.activity.event is Step.PERMISSION else Presence.WORKING

    @property
    def is_at_rest(self) -> bool:
        return self.activity.event in AT_REST or self.activity.is_interrupted

    def has_finished(self, now: datetime) -> bool:
        """Its turn has ended, and waits for the human."""
        message = self.activity.last_message
        is_new = self.activity.has_finished and message and message.at.isoformat() != self.dismissed
        return bool(is_new) and self.presence(now) is Presence.IDLE

    def renewed(self, state: GateState, since: str, reason: str = "") -> Gate:
        """The gate under a new id."""
        past, new_id = (*self.past_ids[-19:], self.id), records.new_id("g")
        return replace(self, id=new_id, past_ids=past, state=state, since=since, reason=reason, decided_by="")

    def attests_for(self, earlier: Gate) -> bool:
        """Whether this is the request that a run sent after `earlier`, when it had none."""
        is_same_run = (self.key, self.compactions) == (earlier.key, earlier.compactions)
        return is_same_run and self.state is GateState.PENDING and earlier.state is not GateState.PENDING

    def answers_to(self, name: str) -> bool:
        return bool(name) and name.lower() in (self.agent.lower(), self.former_name.lower())

    def called(self, name: str) -> Gate:
        former = self.former_name if self.named or name == self.agent else self.agent
        return replace(self, agent=name, named=True, former_name=former)


def made_up_name(host: str, taken: Sequence[str]) -> str:
    names = (f"{host or 'agent'}_{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)


def _parse_gate(path: str, data: bytes) -> Gate:
    gate = records.read_dataclass(Gate("", "", "", ""), records.load(data))
    if path != f"{_FOLDER}/{gate.key}.json":
        raise BadFile("is not a valid gate. Delete it; the agent will have to be certified again.")
    return gate


def read_gates(primary: Checkout, problems: list[Problem]) -> list[Gate]:
    """Gates that another clone made, and that arrived by a commit or a copy, are not gates here."""
    gates = primary.records(_FOLDER, _parse_gate, problems)
    token = locate.clone_token(str(primary.root)) if gates else ""
    found, ids = [], {"", *(gate.id for gate in gates)}
    for gate in (gate for gate in gates if locate.is_same_clone(gate.clone, token) and gate.parent in ids):
        activity = read_activity(primary, gate.key, problems)
        is_alive = is_running(gate.seat.pid) if gate.seat.is_visible else None
        found.append(replace(gate, activity=replace(activity, is_alive=is_alive)))
    return sorted(found, key=lambda gate: (gate.since, gate.key))


def gate_path(primary: Path, key: str) -> Path:
    return primary / _FOLDER / f"{key}.json"


def gate_in(draft: Draft, primary: Path, key: str) -> Gate | None:
    """The gate as the draft sees it."""
    data = draft.read(gate_path(primary, key))
    return None if data is None else _parse_gate(f"{_FOLDER}/{key}.json", data)


def write_gate(draft: Draft, primary: Path, gate: Gate) -> None:
    stored = {name: value for name, value in asdict(gate).items() if name != "activity"}
    draft.write(gate_path(primary, gate.key), records.dump(stored), whole=True)


def running_agents(gates: Iterable[Gate], now: datetime) -> frozenset[str]:
    return frozenset(
        gate.agent for gate in gates if gate.presence(now) not in (Presence.GONE, Presence.UNKNOWN)
    )


def shared_files(gates: Sequence[Gate], now: datetime) -> dict[str, list[str]]:
    """Each file that more than one running agent has edited, with their names."""
    editors: dict[str, list[str]] = {}
    for gate in gates:
        for path in gate.activity.files if gate.presence(now) is not Presence.GONE else ():
            editors.setdefault(path, []).append(gate.agent)
    return {path: agents for path, agents in editors.items() if len(agents) > 1}
