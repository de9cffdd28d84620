"""The hook that waits in the background for news for an idle agent."""

import time
from collections.abc import Callable

from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.prompts import is_app_open
from ctx_tui.state.gate.states import Step
from ctx_tui.state.hooks.lifecycle import deliver, hook_context
from ctx_tui.state.hosts.event import HookReply

WAKE_SECONDS = 3500

_STOP_HOOK_SECONDS = 30
_HEAD_START_POLLS = 3
"""Where a reply can be typed, its sender gets this long to begin."""


def wait_for_news(root: str, key: str, has_news: Callable[[], bool]) -> HookReply:
    """Runs after a turn, for as long as the agent is idle and an app is open."""
    context, began, polls_with_news = hook_context(root), time.monotonic(), 0
    while time.monotonic() - began < WAKE_SECONDS and is_app_open(context.workspace):
        time.sleep(0.5)
        gate = context.gate(key)
        if gate is None or gate.activity.is_alive is False:
            break
        if gate.activity.event is not Step.STOP:
            has_gone_on = gate.activity.at is not None and gate.activity.at > context.now
            if has_gone_on or time.monotonic() - began > _STOP_HOOK_SECONDS:
                break
            continue  # the ordinary stop hook goes first
        polls_with_news = polls_with_news + 1 if has_news() else 0
        if polls_with_news > (_HEAD_START_POLLS if gate.seat.pane else 0) and (news := deliver(root, key)):
            run_files.log_activity(str(context.workspace.primary), key, Step.PROMPT)
            return HookReply(context=news)
    return HookReply()
