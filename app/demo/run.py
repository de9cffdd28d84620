"""Run the demo, and leave nothing behind."""

import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

from ctx_tui.app.demo.agent import ScriptedAgent
from ctx_tui.app.demo.refunds import build
from ctx_tui.app.tui.launch import launch, require_terminal
from ctx_tui.state.repo.errors import Refusal

NOTICE = "Scripted agents. Try c, then r when it finishes, and D on partial_refunds."


def run_demo(theme: str | None) -> int:
    require_terminal()
    if shutil.which("git") is None:
        raise Refusal("Git is not on PATH. Install Git, then try again.")
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    print("Setting up a throwaway repository with scripted agents…", flush=True)
    with tempfile.TemporaryDirectory(prefix="ctx-tui-demo-", ignore_cleanup_errors=True) as folder:
        root = Path(folder, "shop").resolve()
        os.environ["XDG_STATE_HOME"] = f"{folder}/state"  # where an approved check is remembered
        build(root)
        agent = ScriptedAgent(root)
        agent.start()
        try:
            agent.asked.wait(20)
            status = launch(root, theme, NOTICE)
        finally:
            agent.stop()
    print("The demo repository is removed. In your own, run `ctx-tui`.")
    return status
