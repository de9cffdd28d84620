import re
import shlex

import pytest

from ctx_tui.app.cli import parser
from ctx_tui.app.cli.parser import whole_parser
from ctx_tui.app.cli.registry import COMMANDS
from ctx_tui.app.cli.top_help import EXAMPLES
from ctx_tui.state import access
from support.agent import Agent
from support.repo import Repo
from support.terminal import Terminal


def test_the_access_table_lists_every_command_and_no_other():
    parser.whole_parser()
    assert set(access.COMMANDS) == {*COMMANDS, *parser._MEANS}


def test_a_command_that_is_missing_from_the_table_is_the_humans(project, monkeypatch):
    project.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(project).certified()
    assert not agent.shell("ctx-tui ticket new Mine")
    monkeypatch.delitem(access.COMMANDS, "ticket new")
    assert "not a command that agents may run" in agent.shell("ctx-tui ticket new Mine")
    refused = project.ctx("ticket", "new", "Mine", "--yes", env={"CLAUDE_CODE_SESSION_ID": "s1"}, code=1)
    assert "is the human's" in refused.err


def test_the_help_lists_each_command_once_with_the_daily_ones_first(repo):
    listed = re.findall(r"(?m)^  ([a-z]+)  ", repo.ctx("--help").out)
    assert sorted(listed) == sorted({name.split()[0] for name in COMMANDS})
    assert listed[:2] == ["status", "ticket"]
    for example in EXAMPLES:
        whole_parser().parse_args(shlex.split(example)[1:])


def test_every_command_has_help(repo):
    assert "proposal" in repo.ctx("--help").out
    for name in COMMANDS:
        assert "--json" in repo.ctx(*name.split(), "--help").out


def test_a_humans_command_needs_yes_without_a_terminal_and_refuses_an_agents_shell(repo):
    key = repo.request()
    assert "--yes" in repo.ctx("gate", "certify", key, code=1).err
    for variable in ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID", "GEMINI_CLI", "CURSOR_CONVERSATION_ID"):
        assert variable in repo.ctx("gate", "certify", key, "--yes", code=1, env={variable: "1"}).err
    assert repo.json("gate", "certify", key, "--yes", env={"CLAUDECODE": "1"})["written"]


@pytest.mark.parametrize(
    "command",
    [
        ("init",),
        ("docs", "init"),
        ("ticket", "new", "A"),
        ("agent", "enable", "all"),
        ("policy", "apply", "use a"),
    ],
)
def test_check_shows_the_plan_and_writes_nothing(repo, command):
    before = repo.files()
    plan = repo.json(*command, "--check")
    assert (
        plan["edits"] and not plan["written"] and "Nothing was written" in repo.ctx(*command, "--check").out
    )
    assert repo.files() == before and not (repo.root / ".ctx").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "needs a terminal"),
        (("nonsense",), "invalid choice"),
        (("-C", "nowhere", "status"), "not a folder"),
    ],
)
def test_bad_usage_exits_2(repo, arguments, cause):
    assert cause in repo.ctx(*arguments, code=2).err


def test_without_git_the_boards_still_read_and_the_cause_is_named(repo, tmp_path):
    repo.ticket()
    status = repo.json("status", env={"PATH": str(tmp_path)})
    assert len(status["attention"]) == 1 and "Git is not on PATH" in status["problems"][0]["message"]
    assert "git init" in Repo(tmp_path).ctx("docs", "status", code=2).err


def test_output_is_safe_for_a_terminal_and_json_keeps_the_text(repo):
    repo.propose("a\x1b[2J [/]")
    assert "a␛[2J [/]" in repo.ctx("status").out and repo.status()["proposals"][0]["title"] == "a\x1b[2J [/]"


def test_only_a_terminal_gets_a_count_after_the_list_of_docs(repo):
    repo.write("README.md", "See [it](gone.md).\n")
    assert "in doubt" not in repo.ctx("docs", "status").out
    with Terminal(["ctx-tui", "docs", "status"], repo.root) as terminal:
        terminal.sees("1 of 1 doc in doubt")


def test_a_file_to_read_is_named_from_the_folder_that_c_gives(repo):
    repo.ctx("policy", "apply", "prohibit peanuts", "--yes")
    repo.write("app/state.json", repo.ctx("policy", "export").out)
    repo.ctx("undo", "--yes")
    repo.ctx("-C", "app", "policy", "import", "state.json", "--yes")
    assert "prohibit peanuts" in repo.ctx("policy", "show").out
