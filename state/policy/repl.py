"""One reply per input line, on a scratch state."""

import json
import re

from ctx_tui.state.policy.decisions import SemanticErrorDecision, UpdateDecision, decision_json
from ctx_tui.state.policy.engine import Engine

OUTPUT_VERSION = 2


def is_exit(line: str) -> bool:
    return line.strip().lower() in ("exit", "quit")


def state_text(engine: Engine) -> str:
    policies = "".join(f"\n- {value} {item}" for item, value in sorted(engine.policies.items()))
    return f"premise: {engine.premise or '(none)'}\npolicies:{policies or ' (none)'}"


def reply(engine: Engine, line: str, *, as_json: bool) -> str:
    def answer(text: str, mode: str, command: str, **fields: object) -> str:
        body = {"output_version": OUTPUT_VERSION, "mode": mode, "command": command, **fields}
        return json.dumps(body, sort_keys=True, separators=(",", ":")) if as_json else text

    def error(command: str, code: str, message: str) -> str:
        return answer(f"error: {message}", "error", command, error={"code": code, "message": message})

    line = line.rstrip("\r\n")
    if "\r" in line:
        return error(
            "input", "multi_command_input", "Multiple commands detected.\nEnter one command per line."
        )
    if line.strip().lower() == "state":
        return answer(state_text(engine), "state", "state", state=json.loads(engine.export_json()))
    prefixed = re.fullmatch(r"(?i)step(?: (.*))?", line.strip())
    if prefixed and not prefixed[1]:
        return error("step", "missing_step_input", "step requires input.\nUse 'step <input>'.")
    decision = engine.step(prefixed[1] if prefixed else line)
    text = "no_directive"
    if isinstance(decision, UpdateDecision):
        text = f"updated\n{state_text(engine)}"
    elif isinstance(decision, SemanticErrorDecision):
        text = f"error: {decision.message}"
    state = json.loads(engine.export_json())
    return answer(
        text, "step", "step" if prefixed else "input", decision=decision_json(decision), state=state
    )
