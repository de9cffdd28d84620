"""Follow what no watched file tells of agents: their processes, transcripts and the size of their change."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.processes import is_alive
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.model import Snapshot

PULSE_SECONDS = 0.5

_COUNT_SECONDS, _RECOUNT_SECONDS = 1, 30
_REST_FACTOR = 10
"""Counting rests this many times as long as it took."""


def _running(snapshot: Snapshot) -> list[Gate]:
    return [gate for gate in snapshot.gates if gate.presence(snapshot.at) is not Presence.GONE]


class AgentWatch:
    def __init__(
        self,
        workspace: Workspace,
        current: Callable[[], Snapshot],
        changed: Callable[[], object],
        stop: threading.Event,
    ) -> None:
        self._workspace, self._current, self._changed, self._stop = workspace, current, changed, stop
        self.change_sizes: dict[str, tuple[int, int]] = {}
        self._counted: dict[str, object] = {}

    def start(self) -> None:
        for loop in (self._follow_pulse, self._follow_sizes):
            threading.Thread(target=loop, daemon=True).start()

    def _follow_pulse(self) -> None:
        from ctx_tui.state.gate import transcripts  # with every host, so after the first paint

        before: object = ([], [])
        while not self._stop.wait(PULSE_SECONDS):
            snapshot = self._current()
            hosts = [
                (
                    gate.seat.is_visible and is_alive(gate.seat.pid),
                    transcripts.version(gate.activity.transcript),
                )
                for gate in _running(snapshot)
            ]
            hooks = [
                (p.waiter and is_alive(p.waiter), transcripts.version(p.transcript)) for p in snapshot.prompts
            ]
            if before != (before := (hosts, hooks)):
                self._changed()

    def _follow_sizes(self) -> None:
        rest = 0.0
        while not self._stop.wait(max(_COUNT_SECONDS, rest)):
            started, snapshot = time.monotonic(), self._current()
            gates = _running(snapshot) if snapshot.in_git else []
            sizes = {gate.key: size for gate in gates if (size := self._size(snapshot, gate))}
            rest = _REST_FACTOR * (time.monotonic() - started)
            if sizes != self.change_sizes:
                self.change_sizes = sizes
                self._changed()

    def _size(self, snapshot: Snapshot, gate: Gate) -> tuple[int, int] | None:
        from ctx_tui.state.review.change import read_change
        from ctx_tui.state.snapshot.review_target import ReviewTargets

        occasion = (gate.activity.at, time.monotonic() // _RECOUNT_SECONDS)
        if self._counted.get(gate.key) == occasion:
            return self.change_sizes.get(gate.key)
        self._counted[gate.key] = occasion
        with suppress(Refusal, OSError):
            target = ReviewTargets(self._workspace, snapshot.boards, snapshot.gates).of_agent(gate)
            files = read_change(self._workspace, target).work
            return sum(file.added for file in files), sum(file.removed for file in files)
        return None
