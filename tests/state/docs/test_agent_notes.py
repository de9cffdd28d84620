"""An agent hears of stale docs first."""

import json

import pytest

from support.agent import Agent
from support.review import hooked, runs


@pytest.fixture
def shop(repo):
    repo.write("README.md", "# Shop\n\n`tax.rate` is flat.\n\n`tax.limit` caps it.\n")
    repo.write("CLAUDE.md", "Run `make lint` first.\n")
    repo.commit()
    return repo


def rename(agent, old, new, path="app/tax.py"):
    agent.repo.replace(path, old, new)
    agent.edit(path, "result")


def said(agent, event, **fields):
    answer = agent.send(event, **fields)
    return json.dumps(answer) if answer else ""


def reads(agent, path):
    return said(agent, "result", tool_name="Read", tool_input={"file_path": str(agent.repo.root / path)})


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor"])
def test_a_turn_that_made_a_sentence_stale_is_told_once_and_not_of_older_findings(shop, host):
    agent = hooked(shop, host=host)
    shop.replace("app/tax.py", "def limit", "def cap")
    agent.send("prompt", prompt="Rename it.")
    rename(agent, "def rate", "def tax_rate")
    note = said(agent, "stop")
    assert "README.md:3" in note and "now tax_rate" in note and "limit" not in note
    rename(agent, "20", "21")
    assert said(agent, "stop") == ""


def test_a_turn_that_corrects_the_doc_too_is_told_nothing(shop):
    agent = hooked(shop)
    agent.send("prompt", prompt="Rename it.")
    rename(agent, "def rate", "def tax_rate")
    rename(agent, "tax.rate", "tax.tax_rate", "README.md")
    assert said(agent, "stop") == ""


def test_what_a_script_did_and_committed_is_the_agents_but_another_agents_edit_is_not(shop):
    agent, other = hooked(shop), hooked(shop, name="other")
    for each in (agent, other):
        each.send("prompt", prompt="Go.")
    rename(other, "lint:", "check:", "Makefile")
    runs(agent, "echo app/tax.py | xargs perl -pi -e s/rate/share/ && git commit -qam Rename", really=True)
    first, second = said(agent, "stop"), said(other, "stop")
    assert "README.md:3" in first and "CLAUDE.md" not in first
    assert "CLAUDE.md:1" in second and "README.md" not in second


def test_a_name_that_was_never_committed_has_a_past_too(shop):
    agent = hooked(shop)
    shop.append("app/tax.py", "\n\ndef round_up():\n    return 1\n")
    shop.append("README.md", "\nCall `round_up()`.\n")
    agent.send("prompt", prompt="Rename it.")
    rename(agent, "round_up", "round_half_up")
    assert "README.md:7" in said(agent, "stop")


def test_reading_a_doc_brings_its_known_stale_lines_once(shop):
    agent = hooked(shop)
    shop.replace("app/tax.py", "def rate", "def tax_rate")
    assert reads(agent, "README.md") == ""  # nothing has looked yet
    shop.ctx("docs", "status")
    shop.replace("README.md", "# Shop\n", "# Shop\n\nNew.\n")
    assert "README.md:5" in reads(agent, "README.md")
    assert reads(agent, "README.md") == ""
    shell = {"tool_name": "Bash", "tool_input": {"command": "cd app && sed -n 1,9p ../README.md"}}
    assert "now tax_rate" in said(Agent(shop, session="s2"), "result", **shell)
    shop.git("checkout", "app/tax.py")
    assert "stale" not in reads(Agent(shop, session="s3"), "README.md")


def test_a_session_starts_with_the_stale_lines_of_its_instructions_even_in_a_new_worktree(shop):
    hooked(shop)
    shop.replace("Makefile", "lint:", "check:")
    shop.commit()
    shop.status()
    assert "CLAUDE.md:1: make target lint is gone" in said(
        Agent(shop.worktree("w"), session="s2"), "SessionStart"
    )
