"""The committed plugins, run as a host runs them. tests/real_hosts has the hosts themselves."""

import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest

from ctx_tui.state.access import COMMANDS, Who, command_name
from support.agent import Agent, denial
from support.repo import PROJECT, Repo

PLUGIN = {"CTX_PLUGIN": "1"}
WRITE = {"tool_name": "Write", "tool_input": {"file_path": "a.txt"}}


def through_plugin(folder, **variables):
    """Claude Code's answer to a write from `folder`."""
    plugin = PROJECT / "plugins/claude"
    command = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]["PreToolUse"][0]["hooks"][0]
    done = subprocess.run(
        ["/bin/sh", "-c", command["command"]],
        input=Agent(Repo(folder)).payload("tool", **WRITE),
        cwd=folder,
        env=os.environ | {"CLAUDE_PLUGIN_ROOT": str(plugin)} | variables,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout or "{}")


@pytest.fixture
def opted_in(repo):
    repo.ctx("agent", "enable", "all", "--plugin", "--yes")
    return repo


def test_it_gates_every_folder_of_a_clone_that_opted_in(opted_in, tmp_path):
    assert {line[3:] for line in opted_in.git("status", "--short").splitlines()} <= {
        ".ctx/",
        ".gitattributes",
    }
    opted_in.git("init", "-q", "vendor")
    (tmp_path / "a link").symlink_to(opted_in.root / "app")
    for folder in (opted_in.root / "vendor", opted_in.worktree("side").root / "app", tmp_path / "a link"):
        assert "not certified" in denial(through_plugin(folder, PWD=str(folder)))
    assert denial(through_plugin(tmp_path, CLAUDE_PROJECT_DIR=str(opted_in.root)))
    opted_in.git("clean", "-fdxq")  # the settings stay in force
    assert denial(through_plugin(opted_in.root))


def test_elsewhere_it_starts_no_python(repo, tmp_path):
    Repo(tmp_path).write("bin/ctx-tui", """#!/bin/sh\necho '{"started": true}'\n""")
    (tmp_path / "bin/ctx-tui").chmod(0o755)
    path = f"{tmp_path}/bin:/usr/bin:/bin"
    for folder in (tmp_path, repo.root / "app", repo.worktree("side").root):
        assert through_plugin(folder, PATH=path) == {}
    repo.ctx("agent", "enable", "claude", "--plugin", "--yes")
    assert through_plugin(repo.root, PATH=path) == {"started": True}
    assert through_plugin(repo.root, PATH="/usr/bin:/bin") == {}


def test_one_of_two_hooks_takes_each_event_and_a_lone_hook_takes_all(opted_in):
    plugin, project = Agent(opted_in, env=PLUGIN), Agent(opted_in)
    for first, second in ((plugin, project), (project, plugin)):
        assert first.edit() and not second.edit()
    assert plugin.edit() and plugin.edit()
    running = [agent.start("tool", tool_use_id=n, **WRITE) for n in "ab" for agent in (plugin, project)]
    assert sum(bool(denial(project.finish(process))) for process in running) == 2
    project.certified()
    for agent in (plugin, project):
        agent.send("PreCompact")
    assert project.gate()["compactions"] == 1


def test_claudes_names_for_a_plugins_tools_are_ours(opted_in):
    def refusal(tool):
        return denial(Agent(opted_in).send("tool", tool_name=tool, tool_input={}))

    assert not refusal("mcp__plugin_ctx-tui_ctx__onboard")
    assert refusal("mcp__plugin_ctx-tui_ctx__new_ticket") and refusal("mcp__plugin_other_ctx__onboard")


def test_no_agent_removes_the_plugin(opted_in):
    agent = Agent(opted_in).certified()
    for command in (
        "claude plugin disable ctx-tui@ctx-tui",
        "gemini extensions uninstall ctx-tui",
        "rm -r ~/.codex/plugins/cache",
    ):
        assert agent.shell(command), command
    assert not agent.shell("claude plugin disable other")


async def test_the_server_has_tools_only_where_the_repository_opted_in(repo):
    from mcp import Client, StdioServerParameters

    async def tools():
        server = StdioServerParameters(
            command="ctx-tui", args=["mcp"], env=os.environ | PLUGIN, cwd=repo.root
        )
        async with Client(server) as client:
            return [tool.name for tool in (await client.list_tools()).tools]

    assert await tools() == [] and not (repo.root / ".ctx").exists()
    repo.ctx("agent", "enable", "codex", "--plugin", "--yes")
    assert "onboard" in await tools()


def test_doctor_tells_a_missing_plugin_from_an_installed_one(repo):
    def checks():
        report = repo.json("doctor", code=None, env={"PATH": os.environ["PATH"].split(":")[0] + ":/bin"})
        return {check["name"]: check for check in report["checks"]}

    assert "runs ungated until" in repo.ctx("agent", "enable", "codex", "--plugin", "--yes").out
    assert checks()["codex hooks"]["ok"] is False and "agent plugin codex" in checks()["codex hooks"]["fix"]
    Repo(Path.home()).write(".codex/config.toml", '[plugins."ctx-tui@ctx-tui"]\nenabled = true\n')
    assert checks()["codex plugin"]["ok"] and "codex hooks" not in checks()


def test_the_command_writes_the_committed_plugins_from_anywhere(tmp_path):
    written = Repo(Path(Repo(tmp_path).json("agent", "plugin", "all", "--yes")["folder"])).files()
    committed = [path for path in (PROJECT / "plugins").rglob("*") if path.is_file()]
    assert len(written) == len(committed) + 2  # and the marketplaces
    assert written == {name: (PROJECT / name).read_bytes() for name in written}
    assert "agent enable cursor" in Repo(tmp_path).ctx("agent", "plugin", "cursor", "--yes", code=2).err


def test_the_skill_names_only_commands_that_an_agent_may_run():
    from ctx_tui.app.cli.parser import whole_parser

    spans = (PROJECT / "state/hosts/shipped/SKILL.md").read_text().split("`")[1::2]
    commands = [shlex.split(span)[1:] for span in spans if span.startswith("ctx-tui ")]
    assert commands
    for words in commands:
        whole_parser().parse_args(words)
        assert COMMANDS[command_name(words)] is not Who.HUMAN
