"""A scripted agent. It plays a host: each step goes through the real hook, and then the real command."""

import json
import shlex
import subprocess
import sys
import threading
from pathlib import Path

from ctx_tui.app.demo.shop import isolated_environment

NAME = "helper_1"

_SESSION = "scripted-session"
_ATTESTATION = f"""{{opening}}: COMPLETE
AGENT_NAME: {NAME}
ROLES:
- general: Findings go in the ticket before the next step.
- engineer: I read a file whole before I change it.
{{resuming}}NO_ACTION_TAKEN_YET: true
"""
_INVOICE = (
    "from shop.cart import total\n\n\ndef invoice(prices):\n    return f'Total: {total(prices) / 100:.2f}'\n"
)
_QUESTION = """Round tax on each line, or once on the total?

- **Once** matches `shop/cart.py`, so I suggest that.
- **Each line** can differ from the cart by a cent.
"""


class _Stopped(Exception):
    pass


class ScriptedAgent:
    def __init__(self, root: Path, pause: float = 2.0) -> None:
        self._root, self._pause = root, pause
        self._stop, self._lock = threading.Event(), threading.Lock()
        self._process: subprocess.Popen[str] | None = None
        self._thread = threading.Thread(target=self._play, daemon=True)
        self.asked = threading.Event()
        """Set once the first request is filed."""

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._lock:
            self._stop.set()
            if self._process:
                self._process.kill()
        self._thread.join()

    def _play(self) -> None:
        try:
            self._hook("SessionStart", source="startup")
            self._hook("UserPromptSubmit", prompt="Do the ticket invoice_totals.")
            self._get_certified(_ATTESTATION.format(opening="ONBOARD", resuming=""))
            self._command(
                "ticket",
                "status",
                "invoice_totals",
                "in_progress",
                "--reason",
                "Certified; writing the invoice.",
            )
            self._write("billing/invoice.py", _INVOICE)
            claim = ("--claim", "An invoice shows the cart's total, tax included.")
            self._command(
                "ticket",
                "note",
                "invoice_totals",
                "--type",
                "FACT",
                *claim,
                "--evidence",
                "billing/invoice.py:4-5",
            )
            self._finish_turn(_QUESTION)
            self._command("ticket", "show", "invoice_totals")
            self._rest(4)
            self._hook("PreCompact", trigger="auto")
            self._hook("SessionStart", source="compact")
            self._write(
                "billing/invoice.py", f"{_INVOICE}\n"
            )  # denied: the compaction ended its certification
            self._get_certified(
                _ATTESTATION.format(opening="REONBOARD", resuming="RESUMING: invoice_totals, rounding\n")
            )
            self._write("billing/invoice.py", f"{_INVOICE}\n")
            for _ in range(2):  # the first time, it is told that no check has passed
                self._command(
                    "ticket", "status", "invoice_totals", "review", "--reason", "Rounded as you decided."
                )
            self._finish_turn("I have your reply, and `invoice_totals` is **ready for review**.")
        except _Stopped:
            pass
        finally:
            self.asked.set()

    def _finish_turn(self, text: str) -> None:
        """It has no terminal to type into, so it waits for a reply as Claude Code does outside tmux."""
        while self._hook("Stop", last_assistant_message=text):  # news keeps a turn going
            self._rest(0.1)
        while not self._hook("Stop", "--wake"):
            self._rest(1)

    def _get_certified(self, attestation: str) -> None:
        while True:
            filed = self._command(
                "gate", "request", "--name", NAME, "--role", "engineer", "--json", stdin=attestation
            )
            self.asked.set()
            if filed and "CERTIFY: APPROVED" in self._command("gate", "wait", json.loads(filed)["id"]):
                return
            self._rest(3)

    def _rest(self, pauses: float) -> None:
        if self._stop.wait(self._pause * pauses):
            raise _Stopped

    def _run(self, *arguments: str, stdin: str = "") -> str:
        with self._lock:
            if self._stop.is_set():
                raise _Stopped
            self._process = process = subprocess.Popen(
                [sys.executable, "-m", "ctx_tui.app", *arguments],
                cwd=self._root,
                env=isolated_environment() | {"CLAUDE_CODE_SESSION_ID": _SESSION},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if "--wake" in arguments else subprocess.DEVNULL,
                text=True,
            )
        return process.communicate(stdin)[0]

    def _hook(self, event: str, *options: str, **fields: object) -> str:
        payload = {"hook_event_name": event, "session_id": _SESSION, "cwd": str(self._root), **fields}
        return self._run("hook", "claude", *options, stdin=json.dumps(payload))

    def _is_allowed(self, tool: str, **arguments: str) -> bool:
        return '"deny"' not in self._hook("PreToolUse", tool_name=tool, tool_input=arguments)

    def _command(self, *arguments: str, stdin: str = "") -> str:
        allowed = self._is_allowed("Bash", command=shlex.join(["ctx-tui", *arguments]))
        return self._run(*arguments, stdin=stdin) if allowed else ""

    def _write(self, name: str, text: str) -> None:
        self._rest(1)
        arguments = {"file_path": str(self._root / name), "content": text}
        if self._is_allowed("Write", **arguments):
            (self._root / name).write_text(text)
            self._hook("PostToolUse", tool_name="Write", tool_input=arguments)
