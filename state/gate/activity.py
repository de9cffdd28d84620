"""What a run's hooks have logged: where it stands now, and what was said."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, NamedTuple

from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.states import Step
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout

AT_REST = (Step.START, Step.STOP)

_RECENT_LINES = 50
BAD_LINE = (AttributeError, KeyError, TypeError, ValueError, OverflowError, OSError)


class Words(NamedTuple):
    """A prompt, or the message that ended a turn."""

    at: datetime
    step: Step
    text: str


@dataclass(frozen=True)
class Activity:
    at: datetime | None = None
    event: Step | None = None
    """The last that tells whether the agent itself is at work."""
    action: str = ""
    """The last tool call, in a few words."""
    mode: GateMode | None = None
    """At the last hook call. None if no hook has been seen."""
    denied: bool = False
    """A write was refused for want of certification, and none has passed since."""
    root: str = ""
    files: tuple[str, ...] = ()
    doing: str = ""
    """The last tool call of this turn."""
    transcript: str = ""
    window: int = 0
    """How many tokens its context holds, if the hooks are told."""
    last_message: Words | None = None
    has_finished: bool = False
    """Nothing has prompted it since its last message."""
    context_used: float | None = None
    is_interrupted: bool = False
    is_alive: bool | None = None
    """None if its process is not known."""


def _json_lines(data: bytes) -> list[Any]:
    values = []
    for line in decode(data).split("\n"):
        with suppress(ValueError, RecursionError):  # the last line may be half-written
            values.append(json.loads(line))
    return values


def _event_after(before: Step | None, step: Step, line: dict[str, Any]) -> Step | None:
    """A compaction, or a subagent in the background, leaves an idle agent idle."""
    if step is Step.ANSWERED and before is not Step.PERMISSION:
        return before
    is_aside = step is Step.COMPACT or line.get("subagent")
    return before if is_aside and before in AT_REST else step


def _parse_activity(path: str, data: bytes) -> Activity:
    activity = Activity()
    for line in _json_lines(b"".join(run_files.latest_lines(data, _RECENT_LINES))):
        with suppress(*BAD_LINE):
            step, action = Step(line["event"]), str(line.get("action") or "")
            activity = Activity(
                datetime.fromtimestamp(line["at"], UTC),
                _event_after(activity.event, step, line),
                action or activity.action,
                GateMode(line["mode"]) if line.get("mode") else activity.mode,
                step is Step.DENIED or (activity.denied and step not in (Step.PASSED, Step.START)),
                str(line.get("root") or activity.root),
                doing="" if step in (*AT_REST, Step.PROMPT) else action or activity.doing,
                transcript=str(line.get("transcript") or activity.transcript),
                window=int(line.get("window") or activity.window),
            )
    return activity


def _parse_edits(path: str, data: bytes) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, _json_lines(data))))


def _parse_words(path: str, data: bytes) -> tuple[Words, ...]:
    found = []
    for line in _json_lines(data):
        with suppress(*BAD_LINE):
            found.append(
                Words(datetime.fromtimestamp(line["at"], UTC), Step(line["event"]), str(line["text"]))
            )
    return tuple(found)


def _stem(key: str) -> str:
    return f"{locate.LOCAL}/{run_files.ACTIVITY}/{key}"


def said_in(primary: Checkout, key: str, problems: list[Problem]) -> tuple[Words, ...]:
    return primary.parsed_or_report(f"{_stem(key)}.said", _parse_words, problems) or ()


def read_activity(primary: Checkout, key: str, problems: list[Problem]) -> Activity:
    activity = primary.parsed_or_report(f"{_stem(key)}.jsonl", _parse_activity, problems) or Activity()
    files = primary.parsed_or_report(f"{_stem(key)}.edits", _parse_edits, problems) or ()
    said = said_in(primary, key, problems)
    message = _last_message(said)
    has_finished = bool(message) and said[-1].step is Step.STOP and activity.event is Step.STOP
    return replace(activity, files=files, last_message=message, has_finished=has_finished)


def _last_message(said: Sequence[Words]) -> Words | None:
    """It has no text if a prompt's turn ended without words. A further such stop changes nothing."""
    message, is_prompted = None, False
    for words in said:
        if words.step is Step.STOP and (words.text or is_prompted):
            message = words
        is_prompted = words.step is Step.PROMPT
    return message


def logged_lines(primary: Checkout, key: str) -> list[dict[str, Any]]:
    lines = _json_lines(primary.read(f"{_stem(key)}.jsonl") or b"")
    return [line for line in lines if isinstance(line, dict)]
