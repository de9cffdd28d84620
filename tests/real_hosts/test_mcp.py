"""Each host starts our MCP server from the settings that `agent enable` wrote."""

import json

import pytest

from real_hosts.driver.session import Session
from real_hosts.driver.steps import Mcp
from support.repo import ATTESTATION


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_an_agent_asks_for_certification_and_opens_a_ticket_over_mcp(shop, app, host):
    flags = ["--allowedTools=mcp__ctx"] if host == "claude" else []  # or it asks about each call
    flags += ["--allow-tool=ctx"] if host == "copilot" else []
    agent = Session.start(shop, host, *flags, prompt="Fix the tax.")
    if host != "codex":  # which waits for it
        agent.reach_server()
    assert "\nAGENT_NAME: " in agent.lane.do(Mcp("onboard"))
    assert "You are not certified yet" in agent.lane.do(Mcp("new_ticket", {"title": "Too early"}))

    agent.lane.do(Mcp("request_certification", {"attestation": ATTESTATION, "name": "helper_1"}))
    app.certify("helper_1")
    assert shop.gate(agent="helper_1")["host"] == host

    agent.lane.do(Mcp("new_ticket", {"title": "Round the tax"}))
    tickets = json.loads(shop.ctx("ticket", "list", "--json"))
    assert [(ticket["title"], ticket["agents"]) for ticket in tickets] == [("Round the tax", ["helper_1"])]
