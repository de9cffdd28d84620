import pytest

from support.agent import Agent
from support.mcp_client import connected
from support.oracles import tool

AS_AGENT = {"CLAUDE_CODE_SESSION_ID": "s1"}


@pytest.fixture
def layer(project):
    project.ctx("docs", "init")
    tool(project, "slate", "agent", "access", "read")
    project.commit()
    return project


async def test_slates_ceiling_stops_agents_writing_the_layer_and_nothing_else(layer):
    assert layer.json("agent", "status")["access"] == "read"
    assert "read for the docs layer" in layer.ctx("agent", "access").out
    layer.write("README.md", "`tax.rate` is 20.\n")
    layer.append(".slate/decisions.md", "\n`tax.rate` stays flat.\n")
    decision = {"decision": "Cents", "rationale": "Exact"}
    async with connected(layer) as (_, call):
        assert ".slate/agent-access" in await call("append_decision", error=True, **decision)
        await call("update_focus", error=True, current_focus="Tax")
        await call(
            "mark_doc", error=True, doc="decisions", line=layer.read(".slate/decisions.md").count("\n")
        )
        await call("mark_doc", doc="README.md")
        await call("new_ticket", title="Round")
        tool(layer, "slate", "agent", "access", "full")
        await call("append_decision", **decision)


@pytest.mark.parametrize(("word", "code"), [("", 1), ("yes\n", 1), ("\ufeffFULL \r\n", 0)])
def test_any_word_but_full_is_a_ceiling_in_every_worktree(layer, word, code):
    branch = layer.worktree("side")
    branch.remove(".slate/agent-access")
    branch.write("web/index.js", "export const a = 1;\n")
    layer.write(".slate/agent-access", word)
    branch.ctx("docs", "sync", env=AS_AGENT, code=code)
    branch.ctx("docs", "sync")


def test_no_agent_lifts_the_ceiling(layer):
    assert "slate agent access full" in layer.ctx("agent", "access", "full", "--yes").out
    layer.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(layer).certified()
    assert agent.edit(".slate/agent-access") and agent.shell("rm .slate/agent-access")
    assert agent.shell("slate agent access full") and not agent.shell("slate agent access")
