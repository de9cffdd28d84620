"""Hook calls that wait: for the human's answer to a prompt, or for news for an idle agent."""

import difflib
import json
import os
import time
from collections.abc import Callable
from dataclasses import replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.gate.prompts import Prompt, PromptKind, Verdict, is_app_open, read_prompts, write_prompt
from ctx_tui.state.gate.states import Step
from ctx_tui.state.hooks.lifecycle import deliver, hook_context
from ctx_tui.state.hosts.event import CallKind, HookEvent, HookReply, ToolCall
from ctx_tui.state.repo import change, records
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import split_lines

WAKE_SECONDS = 3500

_POLL_SECONDS = 0.05


def put_to_human(event: HookEvent, root: str, key: str) -> HookReply:
    """With no app open, or no answer in time, the host shows its own prompt."""
    context = hook_context(root)
    gate = context.gate(key)
    if gate is None or not is_app_open(context.workspace):
        return HookReply()
    blank = Prompt(
        records.new_id("q"), key, gate.agent, PromptKind.NOTICE, event.text, context.stamp, "notice"
    )
    if event.call is None:
        _file(context, blank)
        return HookReply()
    deadline = time.monotonic() + event.patience
    blank = replace(blank, call=event.call.checksum, waiter=os.getpid())
    if event.call.kind is not CallKind.QUESTION:
        answered = _wait(context, _permission(context, blank, event.call, event.cwd), deadline)
        if answered is None or answered.verdict is Verdict.ALLOW:
            return HookReply(allow=answered is not None)
        return HookReply(deny=f"The human declined this in ctx-tui. {answered.answer}".strip())
    reply = HookReply(allow=True)
    for question in records.field(event.call.arguments, "questions", list, []):
        text = records.field(question, "question", str, "")
        options = tuple(str(option.get("label")) for option in records.field(question, "options", list, []))
        prompt = replace(blank, id=records.new_id("q"), kind=PromptKind.QUESTION, title=text, options=options)
        if (answered := _wait(context, prompt, deadline)) is None:
            return HookReply()
        reply.answers[text] = answered.answer
    return reply


def _permission(context: Context, prompt: Prompt, call: ToolCall, cwd: str) -> Prompt:
    prompt, arguments = replace(prompt, kind=PromptKind.PERMISSION, title=call.summary), call.arguments
    if call.kind is CallKind.SHELL:
        return replace(prompt, text=call.command)
    if call.kind is CallKind.EDIT and call.command:
        return replace(prompt, diff=call.command)
    if call.kind is not CallKind.EDIT or not {"content", "new_string"} & arguments.keys():
        return replace(prompt, text=json.dumps(arguments, indent=2, ensure_ascii=False))
    old = str(arguments.get("old_string", "")).split("\n")
    if "content" in arguments:
        try:
            old = split_lines(
                context.tree().read(os.path.relpath(os.path.join(cwd, call.paths[0]), context.tree().root))
                or b""
            )
        except (BadFile, IndexError):
            old = []
    new = str(arguments.get("content", arguments.get("new_string"))).removesuffix("\n").split("\n")
    diff = "\n".join(list(difflib.unified_diff(old, new, lineterm=""))[2:])
    return replace(
        prompt,
        text=" ".join(call.paths) + (" (every occurrence)" if arguments.get("replace_all") else ""),
        diff=diff,
    )


def _file(context: Context, prompt: Prompt) -> None:
    draft = context.draft()
    write_prompt(draft, context.workspace.primary, prompt)
    change.apply(context.workspace, draft.plan("prompt.new", prompt.title))


def _wait(context: Context, prompt: Prompt, deadline: float) -> Prompt | None:
    _file(context, prompt)
    try:
        while time.monotonic() < deadline:
            current = next((p for p in read_prompts(context.reader.primary, []) if p.id == prompt.id), None)
            if current is None or current.verdict:
                return current
            if not is_app_open(context.workspace):
                break
            time.sleep(_POLL_SECONDS)
        return None
    finally:
        (context.workspace.primary / prompt.path).unlink(missing_ok=True)


def wait_for_news(root: str, key: str, has_news: Callable[[], bool]) -> HookReply:
    """Runs in the background after a turn, for as long as the agent is idle and an app is open."""
    context, deadline = hook_context(root), time.monotonic() + WAKE_SECONDS
    while time.monotonic() < deadline and is_app_open(context.workspace):
        time.sleep(0.5)  # the ordinary stop hook goes first
        gate = next((gate for gate in context.reader.gates() if gate.key == key), None)
        if gate is None or gate.activity.event is not Step.STOP:
            break
        if has_news() and (news := deliver(root, key)):
            return HookReply(context=news)
    return HookReply()
