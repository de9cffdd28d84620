"""`agent enable --local` gates agents, and leaves nothing to commit."""

import pytest

from ctx_tui.state.hosts.registry import HOSTS
from support.agent import Agent


def changes(repo):
    return repo.git("status", "--porcelain", "-uall")


def is_gated(repo, host="claude"):
    return "not certified" in Agent(repo, host).edit()


@pytest.mark.parametrize("host", HOSTS)
def test_each_host_is_gated_in_a_repository_that_knows_nothing_of_us(repo, host):
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".mcp.json", ".claude/settings.json"):
        repo.write(name, "{}\n")
    repo.commit()
    repo.ctx("agent", "enable", host, "--local", "--yes")
    assert is_gated(repo, host)
    repo.ticket()
    repo.propose()
    repo.ctx("policy", "apply", "prohibit run git push", "--yes")
    assert changes(repo) == ""
    assert len(repo.json("ticket", "list")) == 1
    assert [check for check in repo.json("doctor")["checks"] if check["ok"] is False] == []
    repo.ctx("agent", "disable", host, "--yes")
    assert not is_gated(repo, host)
    assert changes(repo) == ""


def test_a_committed_config_and_ledger_stay_as_they_are(project):
    project.ctx("agent", "enable", "claude", "--local", "--yes")
    assert (changes(project), is_gated(project)) == ("", True)
    assert project.json("agent", "enable", "claude", "--local", "--yes")["edits"] == []
    project.ctx("agent", "disable", "claude", "--yes")
    assert (changes(project), is_gated(project)) == ("", False)


def test_a_host_whose_only_hook_file_is_tracked_is_named_and_left_out(repo):
    repo.write(".gemini/settings.json", "{}\n")
    repo.commit()
    assert "which Git tracks" in repo.ctx("agent", "enable", "gemini", "--local", "--yes", code=1).err
    assert "gemini is not enabled" in repo.ctx("agent", "enable", "all", "--local", "--yes").out
    assert [name for name, is_on in repo.json("agent", "status")["clients"].items() if not is_on] == [
        "gemini"
    ]
    assert changes(repo) == ""


def test_enabling_it_for_everyone_later_shows_the_files_again(repo):
    repo.write(".git/info/exclude", "/mine\n")
    repo.ctx("agent", "enable", "codex", "--local", "--yes")
    repo.ctx("agent", "enable", "codex", "--yes")
    assert all(name in changes(repo) for name in (".codex/hooks.json", ".ctx/config.toml"))
    assert repo.read(".git/info/exclude") == "/mine\n"
