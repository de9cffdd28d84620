"""Put a host's permission prompt or question to the human, and wait for the answer."""

import difflib
import json
import os
import re
import time
from dataclasses import replace

from ctx_tui.state.actions.context import Context
from ctx_tui.state.gate import run_files, tmux, transcripts
from ctx_tui.state.gate.activity import logged_lines
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt, PromptKind, Verdict, is_app_open, read_prompts, write_prompt
from ctx_tui.state.gate.states import Step
from ctx_tui.state.hooks.lifecycle import hook_context
from ctx_tui.state.hosts.event import CallKind, HookEvent, HookReply, ToolCall
from ctx_tui.state.hosts.payload import Payload, tables_in, text_in
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.hosts.transcript import CallFate
from ctx_tui.state.repo import change, records
from ctx_tui.state.repo.locate import is_running
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import split_lines

_POLL_SECONDS, _LOOK_SECONDS = 0.05, 0.4
_AT_THE_KEYS_SECONDS = 10
_ONBOARDING_TOOLS = ("onboard", "request_certification", "wait")
# One plain command, fed at most by literal text: nothing that a shell would expand or run besides.
_COMMAND = r"ctx-tui (?:onboard|gate request|gate wait)(?: +[\w.=-]+)*"
_LITERAL = r"""(?:'[^']*'|"(?:[^"$`\\]|\\n)*")"""
_OPENING, _BODY = r"<< ?'(\w+)'", r"\n(?:(?!\1\n)[^\n]*\n)*\1"
_ONBOARDING_COMMANDS = (
    rf"{_COMMAND}(?: *{_OPENING}{_BODY})?\s*",
    rf"cat {_OPENING} \| {_COMMAND}{_BODY}\s*",
    rf"(?:echo(?: -e)?|printf '%s\\n')(?: {_LITERAL})+ \| {_COMMAND}\s*",
)


def put_to_human(event: HookEvent, root: str, key: str) -> HookReply:
    """With no app open, or no answer in time, the host shows its own dialog, and the inbox says so."""
    context, call = hook_context(root), event.call
    if (gate := context.gate(key)) is None:
        return HookReply()
    blank = Prompt(
        records.new_id("q"), key, gate.agent, PromptKind.NOTICE, event.text, context.stamp, "notice"
    )
    if call is None:
        _file(context, blank)
        return HookReply()
    if _is_onboarding(call):
        _log_answer(context, gate, blank)
        return HookReply(allow=True)
    details = HOSTS[event.host].permission_details(event.payload)
    earlier = reversed(logged_lines(context.reader.primary, key))
    blank = replace(
        blank,
        call=call.checksum,
        waiter=os.getpid(),
        subagent=event.subagent,
        hides_dialog=details.hides_dialog,
        transcript=details.transcript,
        use_id=next((text_in(line, "use_id") for line in earlier if line.get("call") == call.checksum), ""),
    )
    deadline = time.monotonic() + event.patience
    if call.kind is CallKind.QUESTION:
        return _ask_each(context, gate, blank, tables_in(call.arguments, "questions"), deadline)
    prompt = replace(_permission(context, blank, call, event.cwd), reason=details.reason, rule=details.rule)
    if details.plan:
        title = details.plan.strip().partition("\n")[0].strip("# ")
        prompt = replace(prompt, title=f"Plan: {title}", text=details.plan, is_plan=True)
    if (answered := _wait(context, gate, prompt, deadline)) is None:
        return HookReply()
    if answered.verdict is Verdict.DENY:
        return HookReply(deny=f"The human declined this in ctx-tui. {answered.answer}".strip())
    reply = HookReply(allow=True)
    reply.always = answered.verdict is Verdict.ALWAYS
    return reply


def _is_onboarding(call: ToolCall) -> bool:
    """These only ask the human for certification, so asking for leave to run them would ask twice."""
    if call.kind is CallKind.OURS:
        return call.tool in _ONBOARDING_TOOLS
    return call.tool == "Bash" and any(
        re.fullmatch(each, call.command, re.ASCII) for each in _ONBOARDING_COMMANDS
    )


def _ask_each(
    context: Context, gate: Gate, blank: Prompt, questions: list[Payload], deadline: float
) -> HookReply:
    reply = HookReply(allow=bool(questions))
    for number, question in enumerate(questions, 1):
        options = tables_in(question, "options")
        prompt = replace(
            blank,
            id=records.new_id("q"),
            kind=PromptKind.QUESTION,
            title=text_in(question, "question"),
            options=tuple(text_in(option, "label") for option in options),
            descriptions=tuple(text_in(option, "description") for option in options),
            takes_several=question.get("multiSelect") is True,
            questions_left=len(questions) - number,
        )
        if (answered := _wait(context, gate, prompt, deadline)) is None:
            return HookReply()
        reply.answers[prompt.title] = answered.answer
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
    change.apply(context.workspace, draft.plan(PlanKind.PROMPT_NEW, prompt.title))


def _wait(context: Context, gate: Gate, prompt: Prompt, deadline: float) -> Prompt | None:
    """The prompt with the human's answer. None leaves it to the host."""
    current = _poll(context, gate, prompt, deadline) if is_app_open(context.workspace) else prompt
    (context.workspace.primary / prompt.path).unlink(missing_ok=True)
    if current and current.verdict in (Verdict.NONE, Verdict.HANDED_BACK):
        _file(context.renewed(), replace(prompt, waiter=0, in_terminal=True))
        return None
    if current:
        _log_answer(context, gate, prompt)
    elif CallFate.STARTED in transcripts.fates(gate.host, prompt.transcript, prompt.use_id):
        run_files.log_activity(str(context.workspace.primary), gate.key, Step.ANSWERED)
    return current


def _poll(context: Context, gate: Gate, prompt: Prompt, deadline: float) -> Prompt | None:
    """The prompt as it stands when waiting ends. None if it was settled in the host."""
    _file(context, prompt)
    host, look_at, was_in_front = os.getppid(), 0.0, True
    while True:
        current = next((p for p in read_prompts(context.reader.primary, []) if p.id == prompt.id), None)
        if (
            current is None
            or not is_running(host)
            or transcripts.fates(gate.host, prompt.transcript, prompt.use_id)
        ):
            return None
        if current.verdict or time.monotonic() > deadline or not is_app_open(context.workspace):
            return current
        if prompt.hides_dialog and time.monotonic() > look_at:
            viewer, look_at = tmux.viewer_of(gate.seat), time.monotonic() + _LOOK_SECONDS
            # A terminal that was left on the pane long ago does not show that the human is there.
            if viewer and (not was_in_front or viewer.idle_seconds < _AT_THE_KEYS_SECONDS):
                return current
            was_in_front = viewer is not None
        time.sleep(_POLL_SECONDS)


def _log_answer(context: Context, gate: Gate, prompt: Prompt) -> None:
    """The receipt for an answer that we pass to the host."""
    primary = str(context.workspace.primary)
    by = {"subagent": prompt.subagent} if prompt.subagent else {}
    run_files.log_activity(primary, gate.key, Step.ANSWERED, prompt=prompt.id, **by)
