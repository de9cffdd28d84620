"""A hook says no more than a host passes on, and the rest follows."""

import re

import pytest

from support.agent import Agent


@pytest.fixture
def agent(project):
    project.ctx("agent", "enable", "claude", "--yes")
    return Agent(project)


def heard(agent):
    answer = agent.send("result", tool_name="Read")
    text = answer.get("hookSpecificOutput", {}).get("additionalContext", "")
    assert len(text.encode()) < 10_000
    return text


@pytest.mark.parametrize("on_the_board", [False, True])
def test_mail_that_does_not_fit_stays_queued(project, agent, on_the_board):
    if not on_the_board:
        agent.certified()
    for letter in "abc":
        project.ctx("mail", "send", "--to", "helper_1", letter * 4000)
    if on_the_board:
        project.ctx("gate", "certify", agent.request(), "--yes")
    first = heard(agent)
    assert "a" * 4000 in first and "b" * 4000 in first and "cc" not in first and "more for you" in first
    assert [message["claim"] for message in project.status()["messages"]] == ["c" * 4000]
    assert heard(agent).endswith("c" * 4000) and heard(agent) == ""


def test_a_message_or_an_answer_too_long_for_one_reply_comes_in_parts(project, agent):
    agent.certified()
    words = [f"語{number}" for number in range(4000)]
    asked = project.json("gate", "ask", "Which?", env={"CLAUDE_CODE_SESSION_ID": "s1"})["id"]
    project.ctx("gate", "answer", asked, " ".join(words[:2000]), "--yes")
    project.ctx("mail", "send", "--to", "helper_1", " ".join(words[2000:]))
    told = heard(agent)
    while project.status()["messages"]:
        more = heard(agent)
        assert more
        told += more
    assert re.findall(r"語\d+", told) == words and heard(agent) == ""


def test_control_characters_in_a_policy_reach_no_agent(project, agent):
    project.ctx("policy", "apply", "use tabs\x1b[2J\u202e", "--yes")
    project.ctx("policy", "apply", "prohibit edit app/[t\x07]ax.py", "--yes")
    brief = agent.send("SessionStart", source="startup")["hookSpecificOutput"]["additionalContext"]
    texts = brief, agent.edit(), project.json("onboard")["text"], project.ctx("pack", "build", "tabs").out
    assert "tabs␛[2" in brief and "[t␇]" in texts[1]
    assert [set(text) & set("\x1b\x07\u202e") for text in texts] == [set()] * 4
