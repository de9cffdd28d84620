"""Finished turns, and what a transcript corrects."""

import json
from datetime import UTC, datetime

import pytest

from ctx_tui.state.hosts.registry import HOSTS
from support.agent import Agent, app_open
from support.knowledge import TOKEN
from support.repo import ATTESTATION, until

MAKE = {"tool_name": "Bash", "tool_input": {"command": "make deploy"}}


@pytest.fixture
def agent(project):
    project.ctx("agent", "enable", "claude", "--yes")
    project.commit()
    return Agent(project).certified()


class Transcript:
    def __init__(self, path):
        self.path, self.fields = path, {"transcript_path": str(path)}
        path.write_text("")

    def add(self, **line):
        with self.path.open("a") as file:
            file.write(json.dumps({"timestamp": datetime.now(UTC).isoformat(), **line}) + "\n")


@pytest.fixture
def transcript(tmp_path):
    return Transcript(tmp_path / "session.jsonl")


def inbox(repo):
    return [(item["kind"], item["title"]) for item in repo.json("status")["inbox"]]


def ask(agent, transcript, **call):
    call = (call or MAKE) | transcript.fields
    agent.send("tool", tool_use_id="use_1", **call)
    hook = agent.start("PermissionRequest", **call)
    return hook, until(lambda: agent.repo.json("gate", "list")["prompts"])[0]


def test_a_finished_turn_waits_until_a_prompt_or_a_dismissal(project, agent):
    agent.send("stop", last_assistant_message="ValueError or\nUsageError?")
    assert inbox(project) == [("finished", "helper_1: ValueError or UsageError?")]
    for _ in range(60):
        agent.send("tool", tool_name="Read", agent_id="background")
    assert agent.gate()["presence"] == "idle"
    agent.send("prompt", prompt="UsageError")
    assert (inbox(project), agent.gate()["last_message"]) == ([], "ValueError or\nUsageError?")
    agent.send("stop", last_assistant_message="Done.")
    project.ctx("agent", "dismiss", "helper_1", "--yes")
    assert inbox(project) == []
    agent.send("stop", last_assistant_message="Done.")
    assert inbox(project) == [("finished", "helper_1: Done.")]
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("host", ["claude", "cursor"])
def test_a_turn_that_ends_without_words_has_finished_too(project, host):
    project.ctx("agent", "enable", host, "--yes")
    agent = Agent(project, host)
    agent.send("prompt", prompt="Fix the tax")
    agent.send("stop")
    assert [kind for kind, _ in inbox(project)] == ["finished"]
    project.ctx("agent", "dismiss", f"{host}_1", "--yes")
    agent.send("stop")
    assert inbox(project) == []


def test_a_stop_without_words_does_not_hide_the_message_before_it(project, agent):
    agent.send("prompt", prompt="Fix the tax")
    agent.send("stop", last_assistant_message="Done.")
    agent.send("stop")
    assert inbox(project) == [("finished", "helper_1: Done.")]


def test_a_turn_that_news_keeps_going_has_not_finished(project, agent):
    project.ctx("mail", "send", "--to", "helper_1", "One more thing")
    assert "One more thing" in agent.send("stop", last_assistant_message="Done.")["reason"]
    assert (inbox(project), agent.gate()["presence"]) == ([], "working")


def test_a_resumed_session_is_idle(agent):
    agent.send("SessionStart", source="resume")
    assert (agent.gate()["presence"], agent.gate()["activity"]) == ("idle", "")


def test_what_is_kept_of_turns_is_redacted_and_bounded(project, agent):
    agent.send("prompt", prompt=f"Use {TOKEN}")
    agent.shell(f"deploy {TOKEN}")
    for _ in range(25):
        agent.send("stop", last_assistant_message=f"I used {TOKEN}. {'Words. ' * 4000}Is that right?")
    assert agent.gate()["last_message"].endswith("Is that right?")
    kept = "".join(path.read_text() for path in (project.root / ".ctx/local/activity").iterdir())
    assert TOKEN not in kept
    assert len(kept) < 300_000


def test_the_context_is_unknown_until_a_transcript_tells(agent, transcript):
    agent.send("tool", tool_name="Read", context_window={"context_window_size": 1000}, **transcript.fields)
    assert agent.gate()["context_used"] is None
    transcript.add(type="assistant", message={"usage": {"input_tokens": 10, "cache_read_input_tokens": 800}})
    transcript.path.write_text(transcript.path.read_text() + '{"type": "assist')
    assert agent.gate()["context_used"] == 0.81


def test_an_answer_counts_only_when_the_transcript_shows_that_the_host_took_it(project, agent, transcript):
    with app_open(project):
        hook, prompt = ask(agent, transcript)
        answering = project.spawn("gate", "answer", prompt["id"], "--deny", "--yes")
        assert agent.finish(hook)["hookSpecificOutput"]["decision"]["behavior"] == "deny"
        transcript.add(type="call-started", toolUseId="use_1")
        with answering:
            assert "Too late" in answering.stderr.read()
        assert answering.returncode == 1

        transcript.path.write_text("")
        hook, prompt = ask(agent, transcript)
        answering = project.spawn("gate", "answer", prompt["id"], "--allow", "--yes")
        agent.finish(hook)
        transcript.add(type="call-started", toolUseId="use_1")  # who allowed it is written only later
        with answering:
            assert answering.stdout.read() == "Allowed: helper_1 goes on.\n"


def test_a_yes_in_the_host_ends_the_wait(project, agent, transcript):
    with app_open(project):
        hook, _ = ask(agent, transcript)
        transcript.add(type="call-started", toolUseId="use_1")
        assert agent.finish(hook) == {}
    assert inbox(project) == []


def test_with_no_app_open_a_prompt_waits_in_its_terminal_until_escape(project, agent, transcript):
    hook, prompt = ask(agent, transcript)
    assert agent.finish(hook) == {}
    assert inbox(project) == [("allow", "helper_1 (answer in its terminal): Bash make deploy")]
    assert "terminal" in project.ctx("gate", "answer", prompt["id"], "--allow", "--yes", code=1).err
    transcript.add(
        type="user", message={"content": [{"type": "text", "text": "[Request interrupted by user]"}]}
    )
    assert (inbox(project), agent.gate()["presence"]) == ([], "idle")


def test_numbers_pick_the_labels_of_several_choices(project, agent, transcript):
    question = {"question": "Which?", "multiSelect": True, "options": [{"label": each} for each in "ABC"]}
    with app_open(project):
        hook, prompt = ask(
            agent, transcript, tool_name="AskUserQuestion", tool_input={"questions": [question]}
        )
        transcript.path.unlink()
        [outcome] = project.json("gate", "answer", prompt["id"], "1,3", "--yes")["outcomes"]
    assert agent.finish(hook)["hookSpecificOutput"]["decision"]["updatedInput"]["answers"] == {
        "Which?": "A, C"
    }
    assert outcome["confirmed"] is None


@pytest.mark.parametrize(
    ("command", "is_allowed"),
    [
        ("ctx-tui onboard --role engineer", True),
        (f"ctx-tui gate request --name a <<'END'\n{ATTESTATION}$(x)\nEND", True),
        ("ctx-tui gate wait g-12\n", True),
        ('echo "I read it.\\nAll." | ctx-tui gate request', True),
        ("cat <<'END' | ctx-tui gate request --name a\nI read it.\nEND", True),
        ('echo "$(rm x)" | ctx-tui gate request', False),
        ("ctx-tui onboard; rm -r .", False),
        ("ctx-tui onboard > tax.py", False),
        ("ctx-tui onboard\nrm x", False),
        ("./ctx-tui onboard", False),
        ("ctx-tui gate certify g-12", False),
        ("ctx-tui gate request <<END\n$(rm x)\nEND", False),
        ("ctx-tui gate request <<'END'\na\nEND\nrm x\nEND", False),
    ],
)
def test_only_our_plain_onboarding_needs_no_permission(agent, command, is_allowed):
    assert (
        bool(agent.send("PermissionRequest", tool_name="Bash", tool_input={"command": command})) == is_allowed
    )


def test_attesting_after_being_certified_takes_the_name_and_keeps_the_ticket(project, agent):
    other = Agent(project, session="s2")
    other.edit()
    project.ctx("ticket", "new", "Fix the tax", "--agent", "claude_2")
    session = {"CLAUDE_CODE_SESSION_ID": "s2"}
    assert "### fix_the_tax" in project.ctx("onboard", env=session).out
    project.ctx("gate", "certify", other.gate()["id"], "--yes")
    project.ctx("gate", "request", "--name", "builder", stdin=ATTESTATION, env=session)
    assert (other.gate()["agent"], other.gate()["state"]) == ("builder", "certified")
    assert "### fix_the_tax" in project.ctx("onboard", env=session).out


def test_copilots_last_message_is_read_once_its_transcript_has_caught_up(tmp_path, monkeypatch):
    transcript = Transcript(tmp_path / "events.jsonl")
    transcript.add(
        type="assistant.message", data={"content": "Earlier."}, timestamp="2026-01-01T10:00:00.000Z"
    )
    stop = {"hook_event_name": "Stop", "timestamp": "2026-01-01T10:00:05.000Z", **transcript.fields}
    late = [
        {"type": "hook.start", "timestamp": stop["timestamp"]},
        {"type": "assistant.message", "data": {"content": "Done."}, "timestamp": "2026-01-01T10:00:04.000Z"},
    ]
    monkeypatch.setattr("time.sleep", lambda _: transcript.add(**late.pop()))
    assert HOSTS["copilot"].read_event(stop).words == "Done."
