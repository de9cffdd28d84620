"""A run's recent turns: each prompt, the tool calls that followed, and the last words."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from ctx_tui.state.gate.activity import BAD_LINE, Words, logged_lines, said_in
from ctx_tui.state.gate.states import Step
from ctx_tui.state.hosts.event import RELAYED
from ctx_tui.state.repo.tree import Checkout

_CALLS = (Step.TOOL, Step.PASSED, Step.DENIED, Step.REFUSED)


@dataclass
class Turn:
    prompt: str = ""
    at: datetime | None = None
    tools: list[str] = field(default_factory=list)
    last_words: str = ""


def _unwrapped(prompt: str) -> str:
    """What our hook relayed, less the tags that the host puts around it."""
    _, mark, relayed = prompt.partition(RELAYED)
    return mark + re.sub(r"(\s*(<|&lt;)/[\w-]+(>|&gt;))+\s*$", "", relayed) if mark else prompt


def recent_turns(primary: Checkout, key: str) -> list[Turn]:
    """Oldest first."""
    moments = list(said_in(primary, key, []))
    for line in logged_lines(primary, key):
        with suppress(*BAD_LINE):
            if line["event"] in _CALLS and line["action"]:
                by = f"{line['subagent']}: " if line.get("subagent") else ""
                moments.append(Words(datetime.fromtimestamp(line["at"], UTC), Step.TOOL, by + line["action"]))
    turns: list[Turn] = []
    for moment in sorted(moments, key=lambda moment: moment.at):
        if moment.step is Step.PROMPT or not turns:
            turns.append(Turn(at=moment.at))
        if moment.step is Step.PROMPT:
            turns[-1].prompt = _unwrapped(moment.text)
        elif moment.step is Step.STOP:
            turns[-1].last_words = moment.text
        else:
            turns[-1].tools.append(moment.text)
    return turns
