"""Cursor and Copilot CLI, which also run Claude Code's hooks."""

import pytest

from support.agent import Agent, denial

COPILOT = {"timestamp": "2026-03-04T10:00:00.000Z"}
CURSOR = {"cursor_version": "3.1", "conversation_id": "c1"}


@pytest.mark.parametrize(
    ("event", "answer"),
    [
        ("preToolUse", {"permission": "allow"}),
        ("PreToolUse", {"permission": "allow"}),
        ("beforeSubmitPrompt", {"continue": True}),
    ],
)
def test_cursor_gets_an_answer_from_claudes_hook(repo, event, answer):
    repo.ctx("agent", "enable", "claude", "--yes")
    assert Agent(repo).send(event, **CURSOR, tool_name="Write") == answer and repo.status()["gates"] == []


def test_mail_does_not_restart_a_turn_that_the_user_aborted(repo):
    repo.ctx("agent", "enable", "cursor", "--yes")
    agent = Agent(repo, "cursor").certified()
    repo.ctx("mail", "send", "--to", "helper_1", "Use cents.")
    assert agent.send("stop", status="aborted") == agent.send("stop", status="error") == {}
    assert "Use cents." in agent.send("stop", status="completed")["followup_message"]


def test_copilot_is_gated_once_and_by_its_own_name_with_claudes_hooks_alone(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(repo)
    assert agent.edit(**COPILOT) and agent.edit(**COPILOT)
    repo.ctx("gate", "certify", "copilot_1", "--yes")
    agent.send("PreCompact", **COPILOT)
    repo.ctx("gate", "certify", "copilot_1", "--yes")
    agent.send("PreCompact", **COPILOT)  # the same event, by the second settings file
    assert [(gate["host"], gate["state"]) for gate in repo.status()["gates"]] == [("copilot", "certified")]


def test_with_its_own_hooks_claudes_stand_aside(repo):
    repo.ctx("agent", "enable", "all", "--yes")
    assert Agent(repo).edit(**COPILOT) == "" and repo.status()["gates"] == []
    assert Agent(repo, "copilot").edit(**COPILOT) and Agent(repo).edit(transcript_path="/a.jsonl", **COPILOT)


def test_a_subagent_of_copilot_shares_the_gate_and_a_patch_names_its_files(repo):
    repo.ctx("agent", "enable", "copilot", "--yes")
    Agent(repo, "copilot").certified()
    child, lineage = Agent(repo, "copilot", "child"), {"agent_id": "child", "parent_agent_id": "s1"}
    child.send("PreCompact", **lineage)
    assert not child.edit(**lineage) and len(repo.status()["gates"]) == 1
    patch = "*** Begin Patch\n*** Delete File: .ctx/config.toml\n*** End Patch"
    assert "hook settings" in denial(child.send("tool", tool_name="Edit", tool_input=patch, **lineage))
