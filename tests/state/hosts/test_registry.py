import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from ctx_tui.state.hosts.registry import HOSTS
from support.agent import Agent


@pytest.fixture
def quill(repo):
    def run(*arguments, stdin="", **variables):
        command = [sys.executable, Path(__file__).with_name("made_up_host.py"), *arguments]
        options = {"input": stdin, "env": os.environ | variables, "capture_output": True, "text": True}
        return subprocess.run(command, cwd=repo.root, **options)

    assert run("agent", "enable", "quill", "--yes").returncode == 0
    return run


def refusal(quill, verb, file="a.py", **variables):
    done = quill("hook", "quill", stdin=json.dumps({"run": "r1", "verb": verb, "file": file}), **variables)
    return done.stderr if done.returncode == 2 else json.loads(done.stdout or "{}").get("stop", "")


def test_a_made_up_host_is_gated_from_one_module(repo, quill):
    assert "ctx-tui hook quill" in (repo.root / ".quill/hooks.json").read_text()
    assert refusal(quill, "read") == ""
    assert "not certified" in refusal(quill, "edit")
    assert "QUILL_RUN" in quill("gate", "certify", "quill_1", "--yes", QUILL_RUN="r1").stderr
    repo.ctx("gate", "certify", "quill_1", "--yes")
    assert refusal(quill, "edit") == ""
    assert "hook settings" in refusal(quill, "edit", ".quill/hooks.json")


def test_any_failure_in_an_adapter_denies_a_write(repo, quill):
    refusal(quill, "read")
    repo.ctx("gate", "certify", "quill_1", "--yes")
    for part in ("read_event", "call", "write_reply"):
        assert "writes are refused" in refusal(quill, "edit", BREAKS=part), part
    assert refusal(quill, "read", BREAKS="write_reply") == ""


def test_every_hosts_settings_are_protected_and_its_shell_is_known(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(repo).certified()
    for host in HOSTS.values():
        for name in host.settings_files:
            assert "hook settings" in agent.edit(name)
        for variable in (*host.session_variables, *host.marker_variables):
            assert variable in repo.ctx("undo", "--yes", env={variable: "1"}, code=1).err
