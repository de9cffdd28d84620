import os
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from ctx_tui.state.gate import caller, run_files
from ctx_tui.state.gate.attestation import Attestation, parse_attestation
from ctx_tui.state.gate.gates import Activity, Gate, made_up_name, shared_files
from ctx_tui.state.gate.prompts import AppPresence, Prompt, is_app_open
from ctx_tui.state.gate.states import GateState, Step
from ctx_tui.state.hooks.waiting import WAKE_SECONDS
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.times import stamp
from ctx_tui.state.repo.workspace import Workspace
from support.agent import Agent
from support.boards import MAILBOX
from support.repo import ATTESTATION

NOW = datetime(2026, 3, 4, tzinfo=UTC)
GATE = Gate("key", "id", "clone", "claude_1")


def test_an_attestation_as_agents_decorate_it():
    text = (
        "```\n**Reonboard:** complete\n> Agent Name: `bob  b`\nROLES:\n- **general**: One\n  rule: wrapped.\n"
        "Resuming: a\n  b\nc\n- d\nNO_ACTION_TAKEN_YET: Yes\n```"
    )
    roles = (("general", "One rule: wrapped."),)
    assert parse_attestation(text) == Attestation(True, True, "bob b", roles, (), "a b d", True)
    assert parse_attestation(text.replace(" ", "\xa0")) == parse_attestation(text)
    older = parse_attestation("ONBOARD: PARTIAL\nAGENT_NAME: <name>\nROLE_SKILLS_READ: a, b")
    assert older == Attestation(False, False, "", (("a", ""), ("b", "")), (), "", False)


def test_an_attestation_is_filled_in_only_with_a_rule_for_each_role():
    rule = "Findings go in the ticket first."
    lacking = [ATTESTATION.replace(*edit) for edit in ((rule, ""), (rule, "<rule>"), ("COMPLETE", "NO"))]
    texts = (ATTESTATION, *lacking, "ONBOARD: COMPLETE")
    assert [parse_attestation(text).is_filled_in for text in texts] == [True, False, False, False, False]


@pytest.mark.parametrize(
    ("state", "minutes", "activity", "presence"),
    [
        ("certified", 120, {"mode": "enforce"}, "working"),
        ("certified", 121, {"mode": "enforce"}, "gone"),
        ("certified", 0, {"mode": "enforce", "event": Step.PERMISSION}, "waiting on you"),
        ("certified", 0, {"mode": "enforce", "denied": True}, "working"),
        ("certified", 1440, {}, "unknown"),
        ("certified", 1441, {}, "gone"),
        ("certified", 9999, {"mode": "enforce", "at": NOW}, "working"),
        ("ended", 0, {}, "gone"),
        ("pending", 1439, {}, "waiting on you"),
        ("pending", 1440, {"mode": "enforce"}, "gone"),
        ("revoked", 0, {"mode": "enforce", "denied": True}, "waiting on you"),
        ("uncertified", 0, {"mode": "enforce"}, "working"),
    ],
)
def test_presence(state, minutes, activity, presence):
    since = stamp(NOW - timedelta(minutes=minutes))
    gate = replace(GATE, state=GateState(state), since=since, activity=Activity(**activity))
    assert gate.presence(NOW) == presence


def test_names_and_ids():
    assert [made_up_name("", taken) for taken in ([], ["agent_1"], ["agent_2"])] == [
        "agent_1",
        "agent_2",
        "agent_1",
    ]
    assert (
        GATE.called("bob").called("eve").former_name == "claude_1" and not GATE.called("claude_1").former_name
    )
    renewed = replace(GATE, past_ids=tuple(map(str, range(30))), decided_by="a").renewed("ended", "")
    assert (renewed.past_ids, renewed.decided_by) == ((*map(str, range(11, 30)), "id"), "")
    assert run_files.run_key("a", "../é" + "b" * 50)[:-8] == f"a-{'b' * 40}-"
    edited = [replace(GATE, agent=name, activity=Activity(files=("a", name))) for name in "xy"]
    assert shared_files(edited, NOW) == {"a": ["x", "y"]}


def test_a_call_is_claimed_once_by_the_newest_announcement_that_fits(tmp_path):
    for key, words in (
        ("old", ["a", "b"]),
        ("new", ["a", "$B"]),
        ("other", ["z", "b"]),
        ("longer", ["a", "b", "c"]),
    ):
        run_files.expect_call(str(tmp_path), key, words)
    assert [caller.claim_call(tmp_path, ["a", "b"]) for _ in range(3)] == ["new", "old", ""]
    for path in tmp_path.glob(".ctx/local/calls/*"):
        os.utime(path, (time.time() - 100,) * 2)
    assert [caller.claim_call(tmp_path, [caller.ANY, "b"], seconds) for seconds in (50, 800)] == ["", "other"]
    assert caller.agent_shell({"GEMINI_CLI": "1"}) == caller.AgentShell("GEMINI_CLI", "gemini")
    assert caller.agent_shell({"CLAUDECODE": "1", "CODEX_THREAD_ID": ""}) is None


def test_the_activity_log_is_cut_back_to_its_newest_lines(tmp_path):
    path = tmp_path / ".ctx/local/activity/a.jsonl"
    for number in range(60):
        run_files.log_activity(str(tmp_path), "a", str(number))
    assert len(path.read_text().splitlines()) == 60
    run_files.log_activity(str(tmp_path), "a", "x" * 256 * 1024)
    assert '"event": "11"' in path.read_text().splitlines()[0]


def test_a_prompt_is_open_while_it_is_unanswered_and_its_waiter_lives():
    prompt = Prompt("id", "gate", "agent", "question", "title", "")
    variants = ({}, {"waiter": os.getpid()}, {"waiter": 2**30}, {"waiter": 2**70}, {"verdict": "allow"})
    assert [replace(prompt, **variant).is_open for variant in variants] == [True, True, False, False, False]


def test_an_app_is_open_only_while_it_holds_its_lock(repo):
    workspace = Workspace.open(repo.root)
    repo.write(".ctx/local/apps/crashed.lock", "")
    presence = AppPresence(workspace)
    presence.announce()
    assert is_app_open(workspace)
    repo.git("clean", "-fdxq")
    presence.announce()
    assert is_app_open(workspace)
    presence.leave()
    assert not is_app_open(workspace) and not list(workspace.local.glob("apps/*"))


def test_a_host_waits_for_as_long_as_the_hook_may():
    def timeouts(host, event):
        entries = HOSTS[host].hook_entries(event)
        return [hook["timeout"] for entry in entries for hook in entry.get("hooks", [entry])]

    assert [timeouts(host, "Stop") for host in ("codex", "cursor", "gemini")] == [[30], [30], [30_000]]
    assert timeouts("claude", "PermissionRequest") == [600] and timeouts("claude", "Stop")[1] > WAKE_SECONDS
    assert HOSTS["claude"].hook_entries("Stop")[1]["hooks"][0]["asyncRewake"] is True
    assert len(timeouts("claude", "PreToolUse")) == 1
    assert [name for name, host in HOSTS.items() if '"allow"' in str(host.hook_entries("stop"))] == ["cursor"]


@pytest.fixture
def agent(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    return Agent(repo)


def only_gate(repo):
    [gate] = repo.context().reader.gates()
    return gate


def test_a_denial_waits_on_the_human_until_a_write_passes_and_says_what_to_do(repo, agent):
    assert "not certified yet, and Write changes files" in agent.edit()
    agent.shell("ls")
    assert (only_gate(repo).activity.denied, only_gate(repo).compactions) == (True, 0)
    key = agent.request()
    assert f"gate wait {key}" in agent.edit()
    repo.ctx("gate", "reject", key, "--reason", "Read first.", "--yes")
    assert "was rejected (Read first.)," in agent.edit()
    agent.certified().edit()
    assert (only_gate(repo).activity.denied, only_gate(repo).activity.action) == (False, "Write tax.py")


def test_which_tools_need_a_certification(agent):
    tools = {"Read": False, "AskUserQuestion": False, "mcp__ctx__wait": False, "mcp__ctx__note": True}
    tools |= {"ask": True, "PowerShell": True, "Bash": False}
    answers = {tool: agent.send("tool", tool_name=tool, tool_input={"command": "ls"}) for tool in tools}
    assert {
        tool: "deny" in str(answer.get("hookSpecificOutput", {}).get("permissionDecision"))
        for tool, answer in answers.items()
    } == tools


def test_only_finished_edits_inside_the_checkout_and_only_our_commands_are_noted(repo, agent):
    agent.certified()
    agent.edit("app/cart.py")
    agent.edit("Makefile", "PostToolUseFailure")
    repo.write("../outside", "")
    for path in ("app/tax.py", "absent", "../outside"):
        agent.edit(path, "result")
    agent.send("result", tool_name="Read", tool_input={"file_path": "lib/text.py"})
    agent.shell("cat a; ctx-tui status --json; ls")
    assert only_gate(repo).activity.files == (f"{repo.root}/app/tax.py",)
    calls = [run_files.read_json(str(path))["words"] for path in repo.root.glob(".ctx/local/calls/*")]
    assert calls == [["status", "--json"]]


def test_a_prompt_is_cleared_only_by_what_ends_it(repo, agent):
    agent.certified()
    key, folder = only_gate(repo).key, repo.root / ".ctx/local/prompts"
    names = [f"{key}.{call}.q" for call in ("ask", "sub1", "1", "notice")] + ["a.1.q", "z.1.q"]
    for name in names:
        repo.write(folder / name, "")
    for event, fields, gone in (("result", {"tool_name": "Read"}, 3), ("stop", {}, 2), ("SessionEnd", {}, 1)):
        agent.send(event, **fields)
        del names[gone]
        assert sorted(os.listdir(folder)) == sorted(names)


def test_a_run_that_goes_on_after_its_end_is_uncertified(repo, agent):
    agent.certified().send("SessionEnd")
    agent.send("stop")
    assert only_gate(repo).state == "ended"
    assert agent.edit() and only_gate(repo).state == "uncertified"


def test_mail_reaches_an_agent_in_a_worktree_whichever_checkout_holds_the_mailbox(repo, agent):
    for name in ("aa", "bb", "cc"):  # the two checkouts are looked at in no fixed order
        side = Agent(repo.worktree(name), session=name).certified(name)
        repo.ctx("mail", "send", "--to", "someone", "Hello.")
        side.repo.write(MAILBOX, repo.read(MAILBOX).replace("- TO: someone", f" - **TO**: {name}"))
        repo.root.joinpath(MAILBOX).unlink(missing_ok=True)
        assert "Hello." in str(side.send("result", tool_name="Read"))


def test_a_result_or_a_prompt_shows_the_agent_at_work(repo, agent):
    agent.certified()
    for event, presence in (("stop", "idle"), ("prompt", "working"), ("stop", "idle"), ("result", "working")):
        agent.send(event, tool_name="Read")
        assert agent.gate()["presence"] == presence
