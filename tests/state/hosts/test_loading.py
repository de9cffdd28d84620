"""`doctor` checks that each host will load us, here and in every worktree."""

import json
from pathlib import Path

import pytest

OBSTACLES = [
    ("gemini", ".gemini/settings.json", {"mcp": {"allowed": ["other"]}}, "out of mcp.allowed"),
    ("gemini", "~/.gemini/settings.json", {"mcp": {"excluded": ["ctx"]}}, "in excluded"),
    ("gemini", "~/.gemini/settings.json", {"hooksConfig": {"enabled": False}}, "hooksConfig.enabled"),
    ("gemini", ".gemini/settings.json", {"hooksConfig": {"disabled": ["ctx-tui"]}}, "in disabled"),
    ("claude", "~/.claude/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
    ("claude", ".claude/settings.local.json", {"disabledMcpjsonServers": ["ctx"]}, "disabledMcpjsonServers"),
    ("claude", ".claude/settings.json", {"hooks": {"note": "ctx-tui hook claude"}}, "lacks our hook for"),
    ("claude", ".mcp.json", "// A comment.\n", "cannot read .mcp.json"),
    ("codex", "~/.codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
    ("codex", ".codex/config.toml", "enabled = false\n", "mcp_servers.ctx.enabled"),
    ("copilot", ".github/copilot/settings.json", {"disableAllHooks": True}, "disableAllHooks"),
]


@pytest.fixture(autouse=True)
def no_host_is_started(monkeypatch):
    monkeypatch.setattr("ctx_tui.state.doctor._version_of", lambda _: "1")
    monkeypatch.setattr("ctx_tui.state.doctor.version", lambda _: "")


def failures(repo):
    checks = repo.json("doctor", code=None)["checks"]
    return [
        f"{check['detail']} {check['fix']}"
        for check in checks
        if check["ok"] is False and check["name"] != "command"
    ]


@pytest.mark.parametrize(("host", "name", "added", "told"), OBSTACLES)
def test_a_setting_that_shuts_us_out_is_named(repo, host, name, added, told):
    repo.ctx("agent", "enable", host, "--yes")
    assert failures(repo) == []
    path = repo.root / Path(name).expanduser()
    before = path.read_text() if path.exists() else ""
    repo.write(
        path, before + added if isinstance(added, str) else json.dumps(json.loads(before or "{}") | added)
    )
    [failure] = failures(repo)
    assert told in failure and name.removeprefix("~") in failure


def test_a_project_setting_outweighs_the_users(repo):
    repo.write(Path.home() / ".claude/settings.json", '{"disableAllHooks": true}')
    repo.write(".claude/settings.json", '{"disableAllHooks": false}')
    repo.ctx("agent", "enable", "claude", "--yes")
    assert failures(repo) == []


def test_a_worktree_without_the_uncommitted_hooks_is_an_error_until_it_has_them(repo):
    for host in ("claude", "codex", "gemini"):
        repo.ctx("agent", "enable", host, "--yes")
    side = repo.worktree("side")
    [failure] = failures(repo)
    assert "side, codex, gemini would run UNGATED" in failure and repo.problem_codes() == {"ungated"}
    repo.commit()
    side.git("merge", "-q", "main")
    assert failures(repo) == [] and repo.problem_codes() == set()
