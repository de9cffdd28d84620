"""Plays an agent host, sending its payloads to the real hook command."""

import json
from contextlib import contextmanager

from ctx_tui.state.gate.prompts import AppPresence
from ctx_tui.state.repo.workspace import Workspace
from support.repo import ATTESTATION

SPELLINGS = {
    "claude": {
        "tool": "PreToolUse",
        "result": "PostToolUse",
        "prompt": "UserPromptSubmit",
        "stop": "Stop",
        "shell": "Bash",
        "write": "Write",
    },
    "gemini": {
        "tool": "BeforeTool",
        "result": "AfterTool",
        "prompt": "BeforeAgent",
        "stop": "AfterAgent",
        "shell": "run_shell_command",
        "write": "write_file",
    },
    "cursor": {
        "tool": "preToolUse",
        "result": "postToolUse",
        "prompt": "beforeSubmitPrompt",
        "stop": "stop",
        "shell": "Shell",
        "write": "Write",
    },
}
SPELLINGS["codex"] = SPELLINGS["copilot"] = SPELLINGS["claude"]


def denial(answer):
    """The reason in any host's way of denying, or ""."""
    specific = answer.get("hookSpecificOutput", {})
    if "deny" in (specific.get("permissionDecision"), answer.get("decision"), answer.get("permission")):
        return specific.get("permissionDecisionReason") or answer.get("reason") or answer["agent_message"]
    return ""


@contextmanager
def app_open(repo):
    """Hooks wait for an answer only while an app is there to give one."""
    presence = AppPresence(Workspace.open(repo.root))
    presence.announce()
    try:
        yield
    finally:
        presence.leave()


class Agent:
    def __init__(self, repo, host="claude", session="s1", env=None, spawns=False):
        """`send` enters the hook in this process, which is quick, unless it `spawns`. `start` always does."""
        self.spawns = spawns
        self.repo, self.host, self.session, self.env, self.words = repo, host, session, env, SPELLINGS[host]

    def payload(self, event, **fields):
        session = "conversation_id" if self.host == "cursor" else "session_id"
        payload = {
            "hook_event_name": self.words.get(event, event),
            session: self.session,
            "cwd": str(self.repo.root),
        }
        return json.dumps(payload | fields)

    def start(self, event, *options, **fields):
        process = self.repo.spawn("hook", self.host, *options, env=self.env)
        process.stdin.write(self.payload(event, **fields))
        process.stdin.close()
        return process

    def finish(self, process):
        with process:
            out, err = process.stdout.read(), process.stderr.read()
        assert (process.returncode, err) == (0, "")
        return json.loads(out or "{}")

    def send(self, event, **fields):
        if self.spawns:
            return self.finish(self.start(event, **fields))
        done = self.repo.ctx("hook", self.host, stdin=self.payload(event, **fields), env=self.env)
        assert done.err == ""
        return json.loads(done.out or "{}")

    def shell(self, command, **fields):
        return denial(
            self.send("tool", tool_name=self.words["shell"], tool_input={"command": command}, **fields)
        )

    def edit(self, path="app/tax.py", event="tool", **fields):
        call = {
            "tool_name": self.words["write"],
            "tool_input": {"file_path": str(self.repo.root / path), "content": "x"},
        }
        if self.host == "codex":
            call = {
                "tool_name": "apply_patch",
                "tool_input": {"command": f"*** Begin Patch\n*** Update File: {path}\n*** End Patch"},
            }
        return denial(self.send(event, **call, **fields))

    def request(self, name="helper_1"):
        """The command itself is told nothing of the session."""
        assert not self.shell(
            f"ctx-tui gate request --name {name} --role engineer --json <<'END'\n{ATTESTATION}END"
        )
        return self.repo.request(name)

    def certified(self, name="helper_1", *options):
        self.repo.ctx("gate", "certify", self.request(name), "--yes", *options)
        self.send("result", tool_name="Read")  # takes the notice of its certification
        return self

    def gate(self):
        return next(
            gate for gate in self.repo.json("gate", "list")["gates"] if gate["session"] == self.session
        )
