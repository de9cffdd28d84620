"""Follow what no watched file tells of agents: their processes, transcripts and the size of their change."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.processes import is_alive
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.ui_priority import give_way
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.model import Snapshot

PULSE_SECONDS = 0.5

_COUNT_SECONDS, _RECOUNT_SECONDS = 1, 30
_REST_FACTOR = 10
"""Counting rests this many times as long as it took."""

_Size = tuple[int, int]
"""Lines added and removed."""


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
        self.change_sizes: dict[str, _Size] = {}
        self._counted: dict[str, datetime | None] = {}
        self._is_recount_wanted = False

    def start(self, *, counts_changes: bool = True) -> None:
        threading.Thread(target=self._follow_pulse, daemon=True).start()
        if counts_changes:
            threading.Thread(target=self._follow_sizes, daemon=True).start()

    def _follow_pulse(self) -> None:
        from ctx_tui.state.gate import transcripts  # with every host, so after the first paint
        from ctx_tui.state.gate.observed import still_asked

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
            in_terminals = tuple(prompt for prompt in snapshot.prompts if prompt.needs_terminal)
            is_answered = still_asked(in_terminals, snapshot.gates, snapshot.at) != in_terminals
            if before != (before := (hosts, hooks)) or is_answered:
                self._changed()

    def files_changed(self) -> None:
        self._is_recount_wanted = True

    def _follow_sizes(self) -> None:
        """An agent's change is counted after each of its steps, and now and then while others write."""
        rest, recounted_at = 0.0, time.monotonic()
        while not self._stop.wait(max(_COUNT_SECONDS, rest)):
            started, snapshot = time.monotonic(), self._current()
            if self._is_recount_wanted and started - recounted_at >= _RECOUNT_SECONDS:
                self._is_recount_wanted, self._counted, recounted_at = False, {}, started
            gates = _running(snapshot) if snapshot.in_git else []
            steps = {gate.key: gate.activity.at for gate in gates}
            unmoved = {key for key, _ in steps.items() & self._counted.items()}
            sizes = {key: size for key, size in self.change_sizes.items() if key in unmoved}
            if due := [gate for gate in gates if gate.key not in unmoved]:
                sizes |= self._count(snapshot, due)
            self._counted = steps
            rest = _REST_FACTOR * (time.monotonic() - started)
            if sizes != self.change_sizes:
                self.change_sizes = sizes
                self._changed()

    def _count(self, snapshot: Snapshot, gates: list[Gate]) -> dict[str, _Size]:
        """Agents in one checkout mostly have one change, which is read once."""
        from ctx_tui.state.review.change import read_change
        from ctx_tui.state.review.target import span_of
        from ctx_tui.state.snapshot.review_target import ReviewTargets

        workspace, sizes, known = self._workspace, {}, dict[object, _Size]()
        for gate in gates:
            give_way()
            with suppress(Refusal, OSError):
                target = ReviewTargets(workspace, snapshot.boards, snapshot.gates).of_agent(gate)
                root = target.worktree.root if target.worktree else workspace.primary
                key = root, span_of(workspace, Git(root), target).base
                if key not in known:
                    files = read_change(workspace, target).work
                    known[key] = sum(file.added for file in files), sum(file.removed for file in files)
                sizes[gate.key] = known[key]
        return sizes
