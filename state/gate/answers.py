"""Find out whether a host really took the human's answer to one of its prompts."""

import time
from collections.abc import Callable, Mapping
from datetime import datetime

from ctx_tui.state.gate import transcripts
from ctx_tui.state.gate.activity import logged_lines
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt, Verdict, read_prompts
from ctx_tui.state.hosts.transcript import CallFate
from ctx_tui.state.repo.locate import is_running
from ctx_tui.state.repo.plan import Outcome
from ctx_tui.state.repo.tree import Checkout

_PATIENCE_SECONDS, _POLL_SECONDS = 6, 0.03
_TAKEN = {
    Verdict.ALLOW: "Allowed: {} goes on.",
    Verdict.ALWAYS: "Allowed from now on: {} goes on.",
    Verdict.DENY: "Denied: {} did not run it.",
    Verdict.ANSWERED: "{} has your answer.",
}


def holds_within(seconds: float, condition: Callable[[], object]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return bool(condition())


def confirm(primary: Checkout, gate: Gate, prompt: Prompt) -> Outcome:
    """`prompt` has the answer that was just written."""

    def passed_on_at() -> float | None:
        lines = logged_lines(primary, gate.key)
        return next((line.get("at") for line in lines if line.get("prompt") == prompt.id), None)

    def is_in_terminal() -> bool:
        return any(each.id == prompt.id and each.in_terminal for each in read_prompts(primary, []))

    def fates() -> Mapping[CallFate, datetime | None]:
        return transcripts.fates(gate.host, prompt.transcript, prompt.use_id)

    name = prompt.asker
    holds_within(
        _PATIENCE_SECONDS, lambda: passed_on_at() or is_in_terminal() or not is_running(prompt.waiter)
    )
    if prompt.verdict is Verdict.HANDED_BACK and is_in_terminal():
        return Outcome(f"Handed back: answer in the terminal of {prompt.agent}.", True)
    if (passed_at := passed_on_at()) is None:
        return Outcome(
            f"{name} did not get this answer: it had stopped waiting. Look at its terminal.", False
        )
    if prompt.questions_left:
        return Outcome(f"Noted. {name} gets the answers together, after its last question.", None)
    taken = Outcome(_TAKEN[prompt.verdict].format(name), True)
    if prompt.hides_dialog and not prompt.subagent:  # nothing else could have answered
        return taken
    if prompt.use_id and transcripts.version(prompt.transcript):
        holds_within(_PATIENCE_SECONDS, fates)
    was_taken = _was_taken(prompt, fates(), passed_at)
    if was_taken is None:
        return Outcome(f"Passed to the host of {name}, which has not shown that it took the answer.", None)
    ran = ", and it runs" if CallFate.STARTED in fates() else ""
    late = f"Too late: this was already answered in the terminal of {prompt.agent}{ran}."
    return taken if was_taken else Outcome(late, False)


def _was_taken(prompt: Prompt, fates: Mapping[CallFate, datetime | None], passed_at: float) -> bool | None:
    """A transcript tells at once that a call started, but may tell who allowed it only when the call ends."""
    if CallFate.TOOK_OUR_ANSWER in fates:
        return True
    if CallFate.ENDED in fates or (CallFate.STARTED in fates and prompt.verdict is Verdict.DENY):
        return False
    started = fates.get(CallFate.STARTED)
    return started.timestamp() >= passed_at if started else None
