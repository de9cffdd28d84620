"""The one policy behind every host's hook."""

import os
from collections.abc import Iterator

from ctx_tui.state import PLUGIN_VARIABLE, PROGRAM
from ctx_tui.state.gate import run_files
from ctx_tui.state.gate.forbidden import command_objection, path_objection
from ctx_tui.state.gate.states import APPROVAL, GateState, Step
from ctx_tui.state.hooks.rules import HookRules, has_settings, load_rules
from ctx_tui.state.hosts.event import (
    SUBAGENT,
    CallKind,
    EventKind,
    HookEvent,
    HookReply,
    ToolCall,
    ours_words,
)
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.checksum import checksum
from ctx_tui.state.repo.gate_mode import GateMode
from ctx_tui.state.shell.parse import ShellCommand, TooLarge
from ctx_tui.state.shell.runners import may_be_check
from ctx_tui.state.shell.wrappers import every_command
from ctx_tui.state.shell.writes import written_paths

_DELIBERATE = "ctx-tui refused this on purpose."
_WAY_OUT = "Tell the human: `ctx-tui doctor` names the fix. Reading is still allowed."
_ENDS_CERTIFICATION = (EventKind.START, EventKind.COMPACT, EventKind.END)
_HOW_TO_CERTIFY = (
    "Next: run `ctx-tui onboard --role engineer` (or your role) and follow it: pipe your attestation to "
    "`ctx-tui gate request --name NAME --role ROLE`, then run `ctx-tui gate wait ID`. The MCP tools onboard, "
    "request_certification and wait do the same. Reading and searching are allowed meanwhile."
)


def decide(event: HookEvent) -> HookReply:
    """If anything fails, writes are denied and all else passes."""
    try:
        if event.kind is not EventKind.OTHER and (clones := _gated_clones(event)):
            visited = clones[0] if len(clones) > 1 else None
            return _Run(event, clones[-1], visited).answer()
    except TooLarge as error:
        if event.kind is EventKind.TOOL and not _observing():
            advice = "Split it up, and write long text with your edit tool."
            return HookReply(deny=f"{_DELIBERATE} The command cannot be checked: {error}. {advice}")
    except Exception as error:
        return after_failure(event, error)
    return HookReply()


class _Clone:
    def __init__(self, root: str, primary: str, rules: HookRules) -> None:
        self.root, self.primary, self.rules = root, primary, rules


def _gated_clones(event: HookEvent) -> list[_Clone]:
    """The one around the call, then any other in which the session began, such as a submodule's parent."""
    key, clones, seen = run_files.run_key(event.host, event.session), list[_Clone](), set()
    for root in _checkouts(event):
        primary = locate.primary_root(root)
        if primary in seen or not has_settings(root, primary):
            continue
        seen.add(primary)
        is_known = run_files.is_known(primary, key)
        if not clones and (is_known or load_rules(root, primary).enabled) and _is_taken(event, primary):
            return []
        # First, so that a broken or switched-off config cannot let a certification outlive its context.
        if is_known and event.kind in _ENDS_CERTIFICATION:
            from ctx_tui.state.hooks.lifecycle import end_certification

            end_certification(event, root, key)
        if (is_known or not clones) and (rules := load_rules(root, primary)).enabled:
            clones.append(_Clone(root, primary, rules))
    return clones


def _is_taken(event: HookEvent, primary: str) -> bool:
    """A tool call has no twin where the plugin has never run, as a session's start would have shown."""
    has_plugin = os.environ.get(PLUGIN_VARIABLE) or run_files.has_seen_plugin(primary)
    if event.kind is EventKind.TOOL and not has_plugin:
        return False
    from ctx_tui.state.hooks.twins import is_taken

    return is_taken(event, primary)


def after_failure(event: HookEvent, error: Exception) -> HookReply:
    if event.kind is not EventKind.TOOL or _observing():
        return HookReply()
    try:
        may_write = event.call is None or bool(_needs_certification(event.call))
    except Exception:
        may_write = True
    refusal = f"The ctx-tui hook failed, so writes are refused: {error} {_WAY_OUT}"
    return HookReply(deny=refusal if may_write else "")


def own_folder() -> str:
    """Empty if it has been deleted."""
    try:
        return os.getcwd()
    except OSError:
        return ""


def _observing() -> bool:
    return os.environ.get("CTX_GATE", "").lower() == GateMode.OBSERVE


def is_opted_in(folder: str) -> bool:
    """Whether a session that starts there would be hooked. A config that cannot be read counts."""
    event = HookEvent("", EventKind.OTHER, "", folder)
    try:
        return bool(_gated_clones(event))
    except Exception:
        return True


def _checkouts(event: HookEvent) -> Iterator[str]:
    """Around the call, then around the session: a call may run in a nested repository, or outside any."""
    projects = (os.environ.get(host.project_variable, "") for host in HOSTS.values())
    for start in dict.fromkeys((event.cwd, *projects, own_folder())):
        while start and (root := locate.find_root(start)):
            yield root
            start = os.path.dirname(root) if os.path.dirname(root) != root else ""


def _needs_certification(call: ToolCall) -> str:
    """Why the call counts as a write. Empty if it does not."""
    from ctx_tui.state.access import ALWAYS_TOOLS

    if call.kind is CallKind.SHELL and call.tool != "PowerShell":
        from ctx_tui.state.shell.readonly import why_not_read_only

        return why_not_read_only(call.command)
    if call.kind in (CallKind.READ, CallKind.QUESTION) or (
        call.kind is CallKind.OURS and call.tool in ALWAYS_TOOLS
    ):
        return ""
    return (
        f"{call.tool} changes files"
        if call.kind is CallKind.EDIT
        else f"{call.tool} is not known to be read-only"
    )


class _Run:
    def __init__(self, event: HookEvent, clone: _Clone, visited: _Clone | None) -> None:
        """`visited` is another repository that uses us, if the call runs inside one."""
        if not event.session:
            raise ValueError(event.fault or "the host's payload has no session id.")
        if event.kind is EventKind.TOOL and event.call is None:
            raise ValueError("the host's payload names no tool.")
        self.event, self.root, self.primary, self.rules = event, clone.root, clone.primary, clone.rules
        self.visited, self.doc_note = visited, ""
        self.key = run_files.run_key(event.host, event.session)
        self.mode = GateMode.OBSERVE if _observing() else self.rules.mode
        self.gate = self._read_gate()

    def answer(self) -> HookReply:
        event = self.event
        if event.kind is EventKind.WAKE:
            from ctx_tui.state.hooks.waiting import wait_for_news

            return wait_for_news(self.root, self.key, self._has_news_now)
        if event.kind is not EventKind.TOOL:
            from ctx_tui.state.hooks.doc_notes import note_for

            self.doc_note = note_for(event, self.root, self.primary, self.key)
        if self._changes_gate():
            from ctx_tui.state.hooks.lifecycle import end_certification, update_gate

            if event.kind is EventKind.SUMMARY:
                end_certification(event, self.root, self.key)
            else:
                update_gate(event, self.root, self.key, approved=self._is_approval())
            self.gate = self._read_gate()
        if event.kind is EventKind.TOOL and event.call:
            return self._before_tool(event.call)
        if event.kind is EventKind.STOP:
            return self._at_stop()
        if event.kind is EventKind.PROMPT and not event.from_subagent:
            self._log_words(Step.PROMPT)
        if event.kind is not EventKind.SUMMARY:
            self._log(Step.PERMISSION if event.kind is EventKind.NOTICE else Step(event.kind))
        if event.kind in (EventKind.PERMISSION, EventKind.NOTICE):
            from ctx_tui.state.hooks.asking import put_to_human

            return put_to_human(event, self.root, self.key)
        if event.kind in (EventKind.RESULT, EventKind.PROMPT, EventKind.START, EventKind.END):
            self._clear_prompts()
        if event.kind is EventKind.RESULT and event.call and not event.call.failed:
            self._log_edits(event.call)
        if event.kind is EventKind.RESULT and event.call:
            self._observe_checks(event.call, self._commands(event.call))
        return HookReply(context=self._news() if event.takes_context else "")

    def _at_stop(self) -> HookReply:
        """News keeps the agent going, so its turn has not finished."""
        self._clear_prompts()
        self.gate, news = self._read_gate(), ""  # the check of its docs may have taken a while
        try:
            if self.event.takes_context:
                news = self._news() or self._reminder_of_checks()
        finally:
            if not self.event.from_subagent:
                self._log_words(Step.STOP)
            self._log(Step.PROMPT if news else Step.STOP)
        return HookReply(context=news)

    def _observe_checks(self, call: ToolCall, commands: list[ShellCommand]) -> None:
        if any(may_be_check(list(command.words), self.rules.checks) for command in commands):
            from ctx_tui.state.hooks.check_runs import observe

            observe(self.event, call, commands, self.root, self.gate, self.rules.checks)

    def _reminder_of_checks(self) -> str:
        from ctx_tui.state.hooks.check_runs import reminder

        return reminder(self.root, self.key) if self.rules.checks else ""

    def _read_gate(self) -> dict[str, object]:
        gate = run_files.read_json(run_files.path_of(self.primary, run_files.GATES, f"{self.key}.json")) or {}
        if gate.get("format", 1) != 1:
            raise ValueError("this run's gate was written by a newer ctx-tui.")
        return gate if locate.is_same_clone(gate.get("clone"), locate.clone_token(self.primary)) else {}

    def _is_approval(self) -> bool:
        return self.event.kind is EventKind.PROMPT and APPROVAL in map(str.strip, self.event.text.split("\n"))

    def _changes_gate(self) -> bool:
        event, gate = self.event, self.gate
        if not gate or self._is_approval():
            return True
        if event.kind is EventKind.PROMPT and self._has_moved():
            return True
        if event.kind is EventKind.SUMMARY:
            return checksum(event.text) != gate.get("summary")
        return gate.get("state") == GateState.ENDED and event.kind in (EventKind.TOOL, EventKind.PROMPT)

    def _has_moved(self) -> bool:
        """A daemon keeps a session while its terminal goes, and says nothing when another resumes it."""
        seat = self.gate.get("seat")
        return isinstance(seat, dict) and bool(seat.get("pid")) and not locate.is_running(seat["pid"])

    def _log(self, step: Step, action: str = "") -> None:
        event, call = self.event, self.event.call if action else None
        known = {
            "transcript": event.payload.get("transcript_path"),
            "window": event.window,
            "subagent": event.subagent,
            "use_id": call and call.use_id,
            "call": call and call.use_id and call.checksum,
        }
        facts = {name: value for name, value in known.items() if value}
        run_files.log_activity(self.primary, self.key, step, action, mode=self.mode, root=self.root, **facts)

    def _log_words(self, step: Step) -> None:
        run_files.log_words(self.primary, self.key, step, self.event.words.strip())

    def _commands(self, call: ToolCall) -> list[ShellCommand]:
        return every_command(call.command, lenient=True) if call.kind is CallKind.SHELL else []

    def _written(self, call: ToolCall, commands: list[ShellCommand]) -> list[str]:
        named = (
            os.path.join(self.event.cwd, os.path.expanduser(path))
            for path in call.paths
            if call.kind is not CallKind.READ
        )
        return [*named, *written_paths(commands, self.event.cwd)]

    def _before_tool(self, call: ToolCall) -> HookReply:
        commands = self._commands(call)
        objection = command_objection(commands, self.rules.run)
        for path in self._written(call, commands):
            roots = [self.root, self.primary]
            if (
                (own := locate.find_root(path))
                and own not in roots
                and locate.primary_root(own) == self.primary
            ):
                roots.append(own)
            objection = objection or path_objection(path, roots, self.rules.edit)
            if visited := self.visited:
                objection = objection or path_objection(path, [visited.root], visited.rules.edit)
        if self.visited:
            objection = objection or command_objection(commands, self.visited.rules.run)
        if objection:
            self._log(Step.REFUSED, f"refused: {call.summary}")
            return HookReply(deny=f"{_DELIBERATE} {objection}")
        certified = self.gate.get("state") == GateState.CERTIFIED
        if not certified and self.mode is GateMode.ENFORCE and (why := _needs_certification(call)):
            self._log(Step.DENIED, f"denied: {call.summary}")
            refusal = f"{_DELIBERATE} {self._standing()} and {why}. {self._next_step()}"
            return HookReply(deny=f"{refusal}\n\n{self._news(refusal)}".strip())
        if (
            self.visited
            and self.visited.rules.mode is GateMode.ENFORCE
            and not _observing()
            and _needs_certification(call)
        ):
            from ctx_tui.state.hooks.visits import objection_to_visit

            if objection := objection_to_visit(self.root, self.key, self.visited.root, call.summary):
                return HookReply(deny=f"{_DELIBERATE} {objection}")
        self._log(Step.PASSED if certified else Step.TOOL, call.summary)
        self._observe_checks(call, commands)
        if call.kind is CallKind.OURS:
            run_files.expect_call(self.primary, self.key, ours_words(call.tool, call.arguments))
        for command in commands:
            if command.program == PROGRAM:
                run_files.expect_call(self.primary, self.key, list(command.words[1:]))
        return HookReply(context=self._news() if self.event.takes_context else "")

    def _standing(self) -> str:
        reason = f" ({self.gate['reason']})" if self.gate.get("reason") else ""
        if self.gate.get("state") in (GateState.REJECTED, GateState.REVOKED):
            return f"Your certification was {self.gate['state']}{reason},"
        return "You are not certified yet,"

    def _next_step(self) -> str:
        if self.gate.get("state") == GateState.PENDING:
            return f"Your request is with the human. Next: run `ctx-tui gate wait {self.gate['id']}`."
        return _HOW_TO_CERTIFY

    def _log_edits(self, call: ToolCall) -> None:
        paths = map(os.path.realpath, self._written(call, self._commands(call)))
        if inside := [path for path in paths if path.startswith(f"{self.root}/") and os.path.isfile(path)]:
            run_files.log_edits(self.primary, self.key, inside)

    def _clear_prompts(self) -> None:
        """A prompt that the user answered in the host's own terminal. The agent's own questions stay."""
        folder = run_files.path_of(self.primary, run_files.PROMPTS, "")
        for name in os.listdir(folder) if os.path.isdir(folder) else ():
            key, _, rest = name.partition(".")
            call = rest.partition(".")[0]
            outlives_turn = call.startswith(SUBAGENT) and self.event.kind not in _ENDS_CERTIFICATION
            over = call in (self.event.call.checksum, "notice") if self.event.call else not outlives_turn
            if key == self.key and call != "ask" and over:
                try:  # noqa: SIM105 (contextlib is slow to import)
                    os.unlink(folder + name)
                except FileNotFoundError:
                    pass

    def _has_news_now(self) -> bool:
        self.gate = self._read_gate()
        return self._has_news()

    def _has_news(self) -> bool:
        """A cheap look. Whether a message is really there for this agent is decided on delivery."""
        gate = self.gate
        names = {str(gate.get(field, "")).lower() for field in ("agent", "former_name")} - {""}
        if gate.get("notice") or run_files.has_local_mail(self.primary, names):
            return True
        text = run_files.mailbox_text(self.root, self.primary, str(gate.get("mailbox")))
        addressed = (line.partition(":") for line in text.lower().split("\n") if "to" in line[:8])
        is_named = any(
            key.strip("-*+ \t") == "to" and to.strip("*` \t\r") in names for key, _, to in addressed
        )
        return is_named and checksum(text) != gate.get("mail_seen")

    def _news(self, beside: str = "") -> str:
        if self.event.from_subagent or not self._has_news():
            return self.doc_note
        from ctx_tui.state.hooks.lifecycle import deliver

        prompt = self.event.words if self.event.kind is EventKind.PROMPT else ""
        return f"{deliver(self.root, self.key, prompt, beside + self.doc_note)}\n\n{self.doc_note}".strip()
