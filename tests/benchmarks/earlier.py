"""The first paint and the hook, in turns with those of an earlier commit."""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path

import repos
from measure import alternately, run_quietly, start_up, timed

from support.agent import Agent
from support.repo import Repo

FORMAT_1 = "bf6d5e7"

GENERATE = """
import sys
from pathlib import Path
sys.path[:0] = ["tests", "tests/benchmarks"]
import repos
from support.agent import Agent
from support.repo import Repo
repos.working_repo(Path(sys.argv[1]), 1)
Agent(Repo(Path(sys.argv[1]))).certified()
"""


def side_by_side(root):
    """Each version makes its own usual repository, with one certified agent."""
    source, python = root / "source", root / "env/bin/python"
    for command in (
        ["git", "clone", "-q", Path(__file__).parents[2], source],
        ["git", "-C", source, "checkout", "-q", FORMAT_1],
        [sys.executable, "-m", "venv", root / "env"],
    ):
        subprocess.run(command, check=True)
    run_quietly(Repo(source), python, "-m", "pip", "install", ".", "pytest")
    run_quietly(Repo(source), python, "-c", GENERATE, root / "then")
    repos.working_repo(root / "now", 1)
    Agent(Repo(root / "now")).certified()


def compared(pair):
    versions = (("ctx-tui", pair.root / "now"), (pair.root / "env/bin/ctx-tui", pair.root / "then"))
    for what, runs, measure in (("First paint", 100, _paint), ("Hook", 200, _hook)):
        now, then = alternately(runs, *(partial(measure, *version) for version in versions))
        yield f"{what}: {now:.1f} ms; at {FORMAT_1} {then:.1f} ms; {now / then:.2f}x"


def _paint(program, root):
    return start_up([program], root, "item1")


def _hook(program, root):
    call = {"tool_name": "Bash", "tool_input": {"command": "cd app && python seed.py | tail -5"}}
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(root), **call})

    def run():
        assert run_quietly(Repo(root), program, "hook", "claude", stdin=payload) == ""

    return timed(run)
