"""The gate where folders have been moved, and on a disk like a Mac's."""

import json

import pytest

from support.agent import Agent
from support.repo import Repo


@pytest.fixture
def gated(repo):
    repo.ctx("agent", "enable", "all", "--yes")
    return repo


def test_settings_are_protected_wherever_a_variable_puts_them(gated, tmp_path):
    moved = {
        "CLAUDE_CONFIG_DIR": "settings.json",
        "CODEX_HOME": "hooks.json",
        "GEMINI_CLI_HOME": ".gemini/settings.json",
        "GEMINI_CLI_SYSTEM_SETTINGS_PATH": "",
        "COPILOT_HOME": "hooks/mine.json",
        "CURSOR_CONFIG_DIR": "hooks.json",
        "XDG_CONFIG_HOME": "ctx-tui/config.toml",
        "XDG_STATE_HOME": "ctx-tui/consents/a.json",
    }
    agent = Agent(gated).certified()
    for variable, name in moved.items():
        path = tmp_path / "moved" / name
        agent.env = None
        assert not agent.edit(path)
        agent.env = {variable: str(tmp_path / "moved")}
        assert "hook settings" in agent.edit(path) and agent.shell(f"echo > {path}"), variable
        assert agent.shell(f"""python -c 'open("{path}", "w")'""") and not agent.edit(tmp_path / "other.json")


@pytest.mark.parametrize(
    ("host", "variable", "plan"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "plans/a.md"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/tmp/shop/plans/a.md"),
        ("copilot", "COPILOT_HOME", "session-state/s1/plan.md"),
    ],
)
def test_a_plan_may_be_written_in_the_moved_folder(gated, tmp_path, host, variable, plan):
    moved = Agent(gated, host, env={variable: str(tmp_path / "moved")})
    assert Agent(gated, host).edit(tmp_path / "moved" / plan) and not moved.edit(tmp_path / "moved" / plan)
    assert moved.edit((tmp_path / "moved" / plan).with_suffix(".py"))


@pytest.mark.parametrize(("folder", "passes"), [("plans", True), (".", False)])
def test_or_in_the_folder_that_the_settings_name(gated, folder, passes):
    chosen = {"plansDirectory": folder, "general": {"plan": {"directory": folder}}}
    for host in ("claude", "gemini"):
        name, agent = f".{host}/settings.json", Agent(gated, host)
        gated.write(name, json.dumps(json.loads(gated.read(name)) | chosen))
        assert (not agent.edit(f"{folder}/a.md", permission_mode="plan")) is passes
        assert agent.edit(f"{folder}/deep/a.md", permission_mode="plan")


def test_path_rules_hold_in_any_case_where_the_disk_ignores_it(gated):
    gated.ctx("policy", "apply", "prohibit edit Café/**", "--yes")
    agent, spellings = Agent(gated).certified(), ("CAFÉ/a.py", "cafe\u0301/a.py")
    if not (gated.root / ".GIT").exists():
        assert not any(map(agent.edit, spellings))
        (gated.root / ".GIT").symlink_to(".git")
    assert all(map(agent.edit, (*spellings, ".CTX/config.toml", ".Claude/Settings.json")))


def test_and_through_a_link_above_the_repository_or_the_home_folder(gated, tmp_path, monkeypatch):
    """As `/tmp` leads to `/private/tmp`."""
    (tmp_path / "private").symlink_to(tmp_path)
    (tmp_path / "home").mkdir()
    gated.ctx("policy", "apply", "prohibit edit lib/**", "--yes")
    Agent(gated).certified()
    monkeypatch.setenv("HOME", str(tmp_path / "private/home"))
    agent = Agent(Repo(tmp_path / "private/shop"))
    assert agent.edit("lib/text.py") and agent.shell("rm .ctx/config.toml") and not agent.edit()
    assert agent.edit(tmp_path / "home/.config/ctx-tui/config.toml")


def test_the_rest_of_dot_github_is_free(gated):
    agent = Agent(gated).certified()
    assert not agent.edit(".github/workflows/a.yml") and not agent.shell(
        "mkdir -p .github; cp Makefile .github/"
    )
    assert agent.edit(".github/copilot/settings.json") and agent.shell("rm -r .github")
