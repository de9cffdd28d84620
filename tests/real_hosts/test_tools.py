"""Every tool that a pinned host offers is one that we have classified."""

import pytest

from ctx_tui.state.hosts.event import CallKind
from ctx_tui.state.hosts.registry import HOSTS
from real_hosts.driver.session import Session
from real_hosts.driver.steps import Say, Tool

IN_HOOKS = {"exec_command": "Bash"}


def unclassified(name, tools):
    host = HOSTS[name]
    calls = (
        host.read_event(
            {
                "hook_event_name": "BeforeTool" if name == "gemini" else "PreToolUse",
                "tool_name": IN_HOOKS.get(tool, tool),
                "tool_input": {"command": "ls"},
            }
        ).call
        for tool in tools
        if "ctx" not in tool
    )
    listed = host.tools.get(CallKind.OTHER, "").split()
    return [call.tool for call in calls if call.kind is CallKind.OTHER and call.tool not in listed]


@pytest.mark.parametrize(
    ("command", "among_them"),
    [
        ("claude", "EnterWorktree"),
        ('claude -p --json-schema={"type":"object"}', "StructuredOutput"),
        ("codex", "apply_patch"),
        ("codex -m gpt-6.2-sol", "collaborationwait_agent"),
        ("copilot", "read_agent"),
    ],
)
def test_each_tool_on_offer(shop, command, among_them):
    tools = Session.start(shop, *command.split(), prompt="Fix the tax.").lane.tools
    assert among_them in tools and unclassified(command.split()[0], tools) == []


def test_an_uncertified_subagent_of_gemini_can_return(shop):
    agent, child = Session.start(shop, "gemini", prompt="Fix the tax."), shop.desk.model.lane("Look round.")
    asked = agent.lane.play(Tool("invoke_agent", {"agent_name": "generalist", "prompt": "Look round."}))
    child.play(Tool("complete_task", {"result": {"response": "It is flat."}}))
    assert "It is flat." in asked.wait()
    assert "complete_task" in child.tools and unclassified("gemini", agent.lane.tools | child.tools) == []
    agent.lane.play(Say("Done."))
