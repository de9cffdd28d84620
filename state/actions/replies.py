"""Bring what the human wrote to an idle agent as a prompt of the human's own.

Only the process in which the human sent a message types it. Nothing is typed because a file says so.
"""

import os
import re
import subprocess
from pathlib import Path

from filelock import FileLock

from ctx_tui.state.boards import local_mail
from ctx_tui.state.gate import processes, run_files
from ctx_tui.state.gate.answers import holds_within
from ctx_tui.state.gate.gates import Gate, Presence
from ctx_tui.state.gate.input_line import check_empty, type_and_submit, why_not_typed
from ctx_tui.state.gate.observed import observed
from ctx_tui.state.gate.prompts import is_app_open
from ctx_tui.state.gate.states import APPROVAL, GateState, Step
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import change, locate, records, times
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Outcome
from ctx_tui.state.repo.text import safe
from ctx_tui.state.snapshot.reader import Reader

_REPORT_SECONDS, _WAKE_SECONDS = 15, 4


def recipient_of(reader: Reader, name: str) -> Gate | None:
    """The running agent of that name. A certified one has the better claim to it."""
    now, named = times.now(), (observed(gate) for gate in reader.gates() if gate.answers_to(name))
    running = [gate for gate in named if gate.presence(now) is not Presence.GONE]
    return max(running, key=lambda gate: (gate.state is GateState.CERTIFIED, gate.since), default=None)


def as_prompt(text: str) -> str:
    """The text, such that no host takes it for a command, and no line of it certifies."""
    text = safe(text.replace("\r\n", "\n")).strip()
    text = re.sub(rf"(?m)^(\s*)({APPROVAL})(?=\s*$)", r'\1"\2"', text)
    if text[:1] in "/!#?&$" or text.lower() in ("exit", "quit", ":q", ":q!", ":wq", ":wq!"):
        text = f"Message: {text}"
    # Enter after a backslash starts a new line, and after a name that is being completed it picks one.
    return f"{text} ." if re.search(r"(\\|(?:^|\s)[@$/]\S*)\Z", text) else text


def route(reader: Reader, name: str) -> str:
    """For the preview: what will stand between a message and the agent. Empty if nothing does."""
    if (gate := recipient_of(reader, name)) is None:
        return f"{name} is not running. The message waits for its next session."
    if not gate.is_at_rest:
        return f"{name} is busy. It gets this with its next tool call, or when its turn ends."
    reason = why_not_typed(gate)
    return reason and f"This cannot be typed for {name}: {reason}. {_otherwise(gate)}"


def _otherwise(gate: Gate) -> str:
    if _can_be_woken(gate):
        return "While the app is open, a hook hands it over as a notice, which is not your consent."
    return "It waits for the next prompt in its terminal."


def _can_be_woken(gate: Gate) -> bool:
    return gate.host in HOSTS and HOSTS[gate.host].can_be_woken and gate.activity.event is Step.STOP


def will_wake(reader: Reader, gate: Gate) -> bool:
    """Whether a hook brings an idle agent its news unprompted."""
    return _can_be_woken(gate) and is_app_open(reader.workspace)


def deliver(reader: Reader, name: str, file: Path, text: str) -> Outcome:
    """`file` is the message, which the agent's hook removes when it has it."""
    gate = recipient_of(reader, name)
    if gate is None or not gate.is_at_rest:
        return Outcome(f"Queued. {route(reader, name)}", None)
    reason = why_not_typed(gate)
    if not reason and processes.runs_under([each.seat for each in reader.gates()]):
        reason = "this command runs under an agent"
    if not reason:
        try:
            return _prompt(reader, gate, file, as_prompt(text))
        except Refusal as error:
            reason = str(error)
    if will_wake(reader, gate) and _is_handed_over(reader, file, _WAKE_SECONDS):
        return Outcome(f"{name} got this as a hook's notice, not as your own words: {reason}.", None)
    return Outcome(
        f"Not delivered to {name} yet: {reason}. It goes with the next prompt in its terminal.", None
    )


def _prompt(reader: Reader, gate: Gate, file: Path, text: str) -> Outcome:
    host, was_sent = HOSTS[gate.host], False
    if not _mark(reader, file, typed=text, typist=os.getpid()):
        if _is_handed_over(reader, file, 0):
            return Outcome(f"{gate.agent} got this from its hook.", True)
        return Outcome(f"The message to {gate.agent} was removed before it was delivered.", False)
    try:
        if not (was_sent := _queued(host, gate, text)):
            if not gate.seat.pane:
                raise Refusal(f"`{host.program} queue` failed, and it does not run in tmux")
            with FileLock(
                reader.workspace.local_folder(run_files.MAIL) / "typing.lock"
            ):  # one text at a time
                check_empty(host, gate.seat)
                was_sent = True  # even if Enter is left to the human
                type_and_submit(host, gate.seat, host.as_typed(text), lambda: _is_idle(reader, gate))
        if _is_handed_over(reader, file, _REPORT_SECONDS):
            return Outcome(f"{gate.agent} has your message.", True)
        return Outcome(
            f"Sent to {gate.agent}, but its host has not reported the prompt. Look at its terminal.", None
        )
    finally:
        _mark(reader, file, typed=text if was_sent else "", typist=0)


def _queued(host: Host, gate: Gate, text: str) -> bool:
    """Through the host's own channel, with the settings that the session itself has."""
    if not gate.seat.daemon or not (command := host.queue_command(gate.session, text)):
        return False
    names = ("HOME", "PATH", host.home_variable)
    own = {name: value for name in names if (value := processes.variable_of(gate.seat, name))}
    try:
        done = subprocess.run(
            command,
            env=os.environ | own,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_REPORT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return True  # it may yet arrive, and must not arrive twice
    except OSError:
        return False
    return done.returncode == 0


def _mark(reader: Reader, file: Path, *, typed: str, typist: int) -> bool:
    """False if a hook has taken the message."""
    with change.locked(reader.workspace):
        if not file.exists():
            return False
        fields = records.load(file.read_bytes()) | {"typed": typed, "typist": typist}
        kept = {name: value for name, value in fields.items() if value or name not in ("typed", "typist")}
        locate.replace_file(str(file), records.dump(kept).decode())
        return True


def _is_handed_over(reader: Reader, file: Path, seconds: float) -> bool:
    """By the hook's receipt: an undo removes the message too."""
    receipt = local_mail.receipt_of_file(reader.workspace.primary, file.name)
    holds_within(seconds, lambda: not file.exists())
    with change.locked(reader.workspace):
        return receipt.exists()


def _is_idle(reader: Reader, gate: Gate) -> bool:
    now = recipient_of(reader, gate.agent)
    return now is not None and now.is_at_rest and now.activity.at == gate.activity.at
