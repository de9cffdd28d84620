"""What the app says of an answer is what the host did with it."""

import json
import os
import re
import signal
import time

import pytest

from real_hosts.driver.app import App
from real_hosts.driver.session import Session
from real_hosts.driver.steps import Mcp, Shell, Tool, Write
from real_hosts.driver.waiting import until
from support.repo import ATTESTATION

DIALOGS = {"claude": "Do you want to proceed", "codex": "Would you like to run"}


def certified(shop, host, *options):
    agent = Session.start(shop, host, *options, prompt="Fix the tax.")
    shop.ctx("gate", "certify", shop.gate(host=host)["id"], "--yes")
    agent.lane.do(Shell("ls"))
    return agent


def prompt_of(shop):
    return until(lambda: json.loads(shop.ctx("gate", "list", "--json"))["prompts"], "a prompt")[0]


def test_a_plan_is_readable_and_the_host_goes_on(shop, app):
    agent = certified(shop, "claude", "--permission-mode", "plan")
    path = re.search(r"/\S+/plans/\S+\.md", agent.lane.hears("/plans/"))[0]
    agent.lane.do(Write(path, "# Round once\n\n1. Change **tax.py**\n"))
    approved = agent.lane.play(Tool("ExitPlanMode"))
    app.select("allow", "Plan: Round once")
    app.pane.wait("1 Change tax.py")
    app.confirm("a", "Allow")
    assert "approved your plan" in approved.wait()
    app.pane.wait("✓ Allowed")


def test_a_denial_after_a_yes_in_the_host_claims_no_success(shop, app):
    agent = certified(shop, "claude")
    agent.lane.play(Shell("touch began; sleep 25; touch x"))
    app.select("allow", "sleep 25")
    app.pane.keys("x")
    app.pane.wait("enter confirm")
    agent.pane.wait(DIALOGS["claude"])
    until(lambda: (shop / "began").exists() or agent.pane.keys("1"), "the command to start")
    app.pane.keys("Enter")
    app.pane.wait("no longer|no open prompt|Too late|did not get|Nothing was written")
    assert "✓ Den" not in app.pane.screen()
    until(lambda: not shop.status()["inbox"], "the item to go")
    assert not (shop / "x").exists()


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_denial_is_confirmed_by_the_host(shop, app, host):
    agent = certified(shop, host)
    denied = agent.lane.play(Shell("touch .git/ran", escalate=True))
    app.select("allow", "touch .git/ran")
    app.confirm("x", "Deny", "Not there")
    app.pane.wait("✓ Denied")
    assert "Not there" in denied.wait()
    assert not (shop / ".git/ran").exists()


def test_an_allow_is_confirmed_while_its_command_still_runs(shop, app):
    agent = certified(shop, "claude")
    agent.lane.play(Shell("sleep 60; touch x"))
    app.select("allow", "sleep 60")
    app.confirm("a", "Allow")
    app.pane.wait("✓ Allowed")
    assert not (shop / "x").exists()


def test_escape_in_the_hosts_dialog_takes_the_item_away_and_leaves_the_agent_idle(shop, app):
    agent = certified(shop, "claude")
    agent.lane.play(Shell("touch ran"))
    app.waits("allow", "touch ran")
    agent.pane.wait(DIALOGS["claude"])
    while agent.pane.shows(DIALOGS["claude"]):  # a new dialog drops keys, and two quick ones open another
        agent.pane.keys("Escape")
        time.sleep(3)
    app.pane.wait("Nothing waits on you")
    shop.gate(presence="idle")
    assert "has your message" in shop.ctx("mail", "send", "--to", "claude_1", "Try another way")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_killed_hook_takes_its_item_away(shop, app, host):
    agent = certified(shop, host)
    agent.lane.play(Shell("touch .git/ran", escalate=True))
    app.waits("allow", "touch .git/ran")
    os.kill(prompt_of(shop)["waiter"], signal.SIGKILL)
    app.pane.wait("Nothing waits on you")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_prompt_from_before_the_app_opened_waits_in_its_terminal(shop, host):
    agent = certified(shop, host)
    ran = agent.lane.play(Shell("touch .git/ran", escalate=True))
    agent.pane.wait(DIALOGS[host])
    app = App(shop, "answer in its terminal")
    assert "Queued" in shop.ctx("mail", "send", "--to", f"{host}_1", "1")
    assert not (shop / ".git/ran").exists()
    until(lambda: not agent.pane.shows(DIALOGS[host]) or agent.pane.keys("1"), "the dialog to close")
    ran.wait()
    app.pane.wait("Nothing waits on you")


@pytest.mark.parametrize(("host", "dialog"), [("codex", DIALOGS["codex"]), ("gemini", r"1\. Allow once")])
def test_a_yes_in_the_hosts_dialog_takes_the_item_away_while_the_command_runs(shop, host, dialog):
    agent = Session.start(shop, host, prompt="Fix the tax.")
    shop.ctx("gate", "certify", shop.gate(host=host)["id"], "--yes")
    agent.lane.play(Shell("touch .git/ran && sleep 600", escalate=True))
    agent.pane.wait(dialog)
    until(lambda: shop.status()["inbox"], "the item")
    until(lambda: not agent.pane.shows(dialog) or agent.pane.keys("1"), "the dialog to close")
    until(lambda: not shop.status()["inbox"], "the item to go")
    assert (shop / ".git/ran").exists()


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_an_agent_that_waits_idle_is_prompted_once_it_is_certified(shop, app, host):
    agent = Session.start(shop, host, prompt="Fix the tax.")
    assert "not certified yet" in agent.lane.do(Shell("touch one"))
    agent.end_turn("I wait for you.")
    app.certify(f"{host}_1")
    agent.lane.hears("You are certified. Go on.")
    assert f"AGENT_NAME: {host}_1" in agent.lane.hears("CERTIFY: APPROVED")


@pytest.mark.parametrize("key", ["t", "W", "none"])
def test_a_codex_prompt_is_handed_back_by_a_key_or_after_a_minute(shop, app, key):
    agent = certified(shop, "codex")
    agent.lane.play(Shell("touch .git/ran", escalate=True))
    app.select("allow", "touch .git/ran")
    assert not agent.pane.shows(DIALOGS["codex"])
    if key != "none":
        app.pane.keys(key)
        until(lambda: agent.pane.shows(DIALOGS["codex"]), "its dialog", seconds=30)
    until(lambda: app.pane.shows("answer in its terminal"), "the mark", seconds=90)
    agent.pane.wait(DIALOGS["codex"])


def test_going_to_its_pane_hands_a_codex_prompt_back(shop, app):
    agent = certified(shop, "codex")
    desk = shop.desk
    desk.tmux(
        "new-session",
        "-d",
        "-s",
        "viewer",
        "env",
        "TMUX=",
        "tmux",
        "-S",
        desk.folder / "tmux",
        "attach",
        "-t",
        app.pane.id,
    )
    client = until(lambda: desk.tmux("list-clients", "-F", "#{client_name}").strip(), "a client")
    agent.lane.play(Shell("touch .git/ran", escalate=True))
    app.waits("allow", "touch .git/ran")
    desk.tmux("switch-client", "-c", client, "-t", agent.pane.id)
    until(lambda: agent.pane.shows(DIALOGS["codex"]), "its dialog", seconds=30)


def test_a_background_subagents_prompt_names_it_and_is_handed_back(shop, app):
    agent = certified(shop, "claude")
    lane = shop.desk.model.lane("Count the beans.")
    task = {"description": "Count", "prompt": "Count the beans.", "subagent_type": "general-purpose"}
    agent.lane.do(Tool("Agent", task | {"run_in_background": True}))
    agent.end_turn("It is counting.")
    first = lane.play(Shell("touch one"))
    app.select("allow", "subagent general-purpose")
    app.confirm("a", "Allow")
    first.wait()
    app.pane.wait("✓ Allowed")
    lane.play(Shell("touch two"))
    app.pane.wait("touch two")
    app.select("allow", "subagent general-purpose")
    app.pane.keys("t")
    agent.pane.wait(DIALOGS["claude"])


def test_several_choices_are_ticked_and_reach_the_model_as_labels(shop, app):
    agent = certified(shop, "claude")
    options = [{"label": label, "description": f"About {label}"} for label in ("Lint", "Types", "Tests")]
    question = {"question": "Which checks?", "header": "Checks", "options": options, "multiSelect": True}
    answered = agent.lane.play(Tool("AskUserQuestion", {"questions": [question]}))
    app.select("answer", "Which checks?")
    app.pane.keys("r")
    app.pane.wait(r"\[ \] Types: About Types")
    app.pane.keys("Space", "Tab", "Tab", "Space")
    app.pane.wait(r"\[x\] Tests")
    app.pane.keys("Enter")
    assert '"Lint, Tests"' in answered.wait()
    app.pane.wait("✓ claude_1 has your answer")


def test_always_allow_adds_the_rule_that_the_host_offers(shop, app):
    agent = certified(shop, "claude")
    first = agent.lane.play(Tool("Bash", {"command": "node --print 1", "description": "See that Node runs"}))
    app.select("allow", "node --print")
    app.pane.wait("why +See that Node runs")
    app.pane.wait(r"always allow +Bash\(node")
    app.confirm("A", "Always allow")
    first.wait()
    assert agent.lane.do(Shell("node --print 1")).strip() == "1"


@pytest.mark.parametrize("by", ["shell", "mcp"])
def test_a_first_certification_takes_two_keys(shop, app, by):
    agent = Session.start(shop, "claude", prompt="Fix the tax.")
    if by == "shell":
        assert "gate request" in agent.lane.do(Shell("ctx-tui onboard --role engineer"))
        asked = agent.lane.do(
            Shell(f"ctx-tui gate request --name helper_1 --role engineer <<'END'\n{ATTESTATION}END")
        )
    else:
        agent.reach_server()
        asked = agent.lane.do(Mcp("request_certification", {"attestation": ATTESTATION, "role": "engineer"}))
    request = re.search(r"g-\w+", asked)[0]
    told = agent.lane.play(
        Shell(f"ctx-tui gate wait {request}") if by == "shell" else Mcp("wait", {"id": request})
    )
    app.waits("certify", "helper_1")
    app.confirm("c", "Certify helper_1")
    assert "CERTIFY: APPROVED" in told.wait()
