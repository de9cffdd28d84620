"""A host in a few lines: an input line in a terminal, and our real hook. It is run under the name `claude`.

Each prompt ends a turn at once. `/clear` starts a new session, `/dialog` puts up a dialog, and `!` runs a
program.
"""

import json
import os
import shlex
import subprocess
import sys
import tty
import uuid

session = uuid.uuid4().hex


def hook(event, **fields):
    payload = {"hook_event_name": event, "session_id": session, "cwd": os.getcwd(), **fields}
    return subprocess.run(
        ["ctx-tui", "hook", "claude"], input=json.dumps(payload), capture_output=True, text=True
    )


def take(prompt):
    global session
    if prompt == "/clear":
        hook("SessionEnd")
        session = uuid.uuid4().hex
        hook("SessionStart", source="clear")
    elif prompt == "/dialog":
        show("Proceed?\n ❯ 1. Yes\n   2. No\x1b[2;2H")
        record({"dialog": os.read(0, 1000).decode()})
    elif prompt.startswith("!"):
        subprocess.run(["env", *shlex.split(prompt[1:])])
    else:
        record({"prompt": prompt, "context": hook("UserPromptSubmit", prompt=prompt).stdout})
        hook("Stop", last_assistant_message="Finished.")


def record(entry):
    with open(os.path.expanduser("~/heard"), "a") as file:
        file.write(json.dumps(entry) + "\n")


def show(text):
    os.write(1, ("\x1b[2J\x1b[H" + text.replace("\n", "\r\n")).encode())


tty.setraw(0)
os.write(1, b"\x1b[?2004h")
hook("SessionStart", source="startup")
for first in sys.argv[1:]:
    take(first)
draft = ""
while True:
    show(f"❯ {draft}" if draft else "❯ \x1b[2mAsk me anything\x1b[0m\x1b[1;3H")
    keys = os.read(0, 65536).decode()
    if keys == "\r":
        show("Working")
        take(draft)
        draft = ""
    else:
        draft += keys.replace("\x1b[200~", "").replace("\x1b[201~", "").replace("\r", "\n")
        if "sudden dialog" in draft:
            take("/dialog")
