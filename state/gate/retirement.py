"""Put the files of long-over runs aside, so that what a hook or a paint costs follows what is live."""

import os
import time
from contextlib import suppress

from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.gates import ABANDONED_AFTER, GONE_AFTER
from ctx_tui.state.gate.processes import this_machine
from ctx_tui.state.gate.states import GateState
from ctx_tui.state.repo.locate import is_running
from ctx_tui.state.repo.workspace import Workspace

OVER_RUNS_KEPT = 8
_SLACK = 8
"""Nothing is looked at until there are this many more."""


def is_due(workspace: Workspace) -> bool:
    return len(run_files.names_in(str(workspace.primary), run_files.GATES)) > OVER_RUNS_KEPT + _SLACK


def retire_old_runs(workspace: Workspace, keep: str = "") -> None:
    """The caller holds the lock. A run's gate is kept, in case it comes back. Its logs and prompts go."""
    if not is_due(workspace):
        return
    primary, over = str(workspace.primary), {}
    for name in run_files.names_in(primary, run_files.GATES):
        key = name.removesuffix(".json")
        with suppress(OSError, ValueError):  # a damaged gate stays, as a problem
            if key != keep and (last_seen := _over_since(primary, key)) is not None:
                over[key] = last_seen
    retiring = set(sorted(over, key=over.__getitem__)[:-OVER_RUNS_KEPT])
    for key in retiring:
        gate = run_files.path_of(primary, run_files.GATES, f"{key}.json")
        os.replace(gate, workspace.local_folder(run_files.RETIRED) / f"{key}.json")
    for folder in (run_files.ACTIVITY, run_files.PROMPTS):
        for name in run_files.names_in(primary, folder):
            if name.partition(".")[0] in retiring:
                os.unlink(run_files.path_of(primary, folder, name))


def pass_on(workspace: Workspace, key: str, successor: str) -> None:
    """Put a run aside, and give its logs to the session that follows it. The caller holds the lock."""
    primary = str(workspace.primary)
    gate = run_files.path_of(primary, run_files.GATES, f"{key}.json")
    os.replace(gate, workspace.local_folder(run_files.RETIRED) / f"{key}.json")
    for suffix in ("jsonl", "edits", "said"):
        with suppress(FileNotFoundError):
            os.replace(
                *(run_files.path_of(primary, run_files.ACTIVITY, f"{k}.{suffix}") for k in (key, successor))
            )
    for name in run_files.names_in(primary, run_files.PROMPTS):
        if name.partition(".")[0] == key:
            os.unlink(run_files.path_of(primary, run_files.PROMPTS, name))


def recall(workspace: Workspace, key: str) -> None:
    """The caller holds the lock."""
    gate = workspace.local / run_files.GATES / f"{key}.json"
    if not gate.exists():
        with suppress(FileNotFoundError):
            os.replace(workspace.local / run_files.RETIRED / gate.name, gate)


def _over_since(primary: str, key: str) -> float | None:
    """When the run was last heard of, or None if it may still be going."""
    path = run_files.path_of(primary, run_files.GATES, f"{key}.json")
    log = run_files.path_of(primary, run_files.ACTIVITY, f"{key}.jsonl")
    gate, is_hooked = run_files.read_json(path) or {}, os.path.exists(log)
    last_seen = max(os.path.getmtime(path), os.path.getmtime(log) if is_hooked else 0)
    may_be_waiting = not is_hooked or gate.get("state") == GateState.PENDING
    patience = ABANDONED_AFTER if may_be_waiting else GONE_AFTER
    seat, is_over = gate.get("seat"), time.time() - last_seen > patience.total_seconds()
    if isinstance(seat, dict) and seat.get("machine") == this_machine() and seat.get("pid"):
        is_over = not is_running(int(seat["pid"]))
    is_over = is_over or gate.get("state") == GateState.ENDED
    return last_seen if is_over and gate.get("format") == 1 else None
