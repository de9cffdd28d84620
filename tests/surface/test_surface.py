"""The public surface only grows. `record/` holds what has been promised."""

from pathlib import Path

import pytest
from surface import growth, tour
from surface.commands import command_surface
from surface.mcp_tour import reply_surface
from surface.names import name_surface
from surface.tools import tool_surface

from ctx_tui.app.cli.parser import whole_parser
from ctx_tui.state import extensions, policy
from ctx_tui.state.policy import grammar
from support.knowledge import publish
from support.mcp_client import connected

RECORD = Path(__file__).parent / "record"


@pytest.fixture
def check(request):
    recording = request.config.getoption("--record-surface", False)
    return lambda name, current, **options: growth.check(RECORD / name, current, recording, **options)


def test_commands(check):
    check("commands.txt", command_surface(whole_parser()))


def test_json(check, repo, tmp_path, monkeypatch):
    publish(tmp_path / "site", monkeypatch, tour.EXTENSION, "def extract(self, file): return []")
    current = tour.json_surface(repo)
    check("json.txt", current, is_output=True)
    offered = {name for name, arguments in command_surface(whole_parser()).items() if "--json" in arguments}
    not_run = offered - {name.partition(" --")[0] for name in current} - tour.PRINT_NO_REPORT
    assert not not_run, "Run these commands in tests/surface/tour.py."


async def test_mcp_tools(check, project):
    async with connected(project) as (client, call):
        tools = await tool_surface(client)
        replies = await reply_surface(call, project)
    check("mcp.txt", tools)
    check("mcp_replies.txt", replies, is_output=True)
    not_called = tools.keys() - {name.split()[0] for name in replies}
    assert not not_called, "Call these tools in tests/surface/mcp_tour.py."


def test_python_names(check):
    check("python.txt", name_surface(policy) | name_surface(grammar) | name_surface(extensions))
