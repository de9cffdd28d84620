"""Each plugin, installed by the commands that we print, in its real host."""

import json
import shlex
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

from real_hosts.driver import home
from real_hosts.driver.checkout import Checkout
from real_hosts.driver.session import Session
from real_hosts.driver.steps import Mcp, Say, Tool, Write
from real_hosts.driver.waiting import until
from support.repo import ATTESTATION, PROJECT

HOSTS = ["claude", "codex", "gemini"]
RENAMED = "mcp__plugin_ctx-tui_ctx"
FLAGS = {
    "claude": [f"--allowedTools={RENAMED},mcp__ctx,Write"],
    "codex": [],
    "gemini": ["--approval-mode=auto_edit"],
}


def succeeds(desk, *command):
    """Inside the namespace, since it is a host."""
    pane = desk.open(*command, cwd=desk.folder)
    assert pane.exit_code() == 0, pane.screen()
    return pane.screen()


def install(desk, host):
    settings = desk.folder / "home/.codex/config.toml"
    settings.write_text(settings.read_text().replace("features.plugins = false\n", ""))
    for line in json.loads(desk.run("ctx-tui", "agent", "plugin", host, "--yes", "--json"))["install"]:
        succeeds(desk, *shlex.split(line), *(["--consent"] if host == "gemini" else []))


def below(checkout):
    (checkout / "src").mkdir()
    home.trust(checkout.desk.folder, checkout / "src")
    return Checkout(checkout.desk, checkout / "src")


def our_tool(host, name, /, **arguments):
    return Tool(f"{RENAMED}__{name}", arguments) if host == "claude" else Mcp(name, arguments)


def servers(checkout):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "cwd").readlink() == checkout.root:
                found += [process] if (process / "cmdline").read_bytes().endswith(b"/ctx-tui\0mcp\0") else []
    return found


def test_the_committed_plugins_are_valid(desk):
    for folder in (PROJECT, PROJECT / "plugins/claude"):
        succeeds(desk, "claude", "plugin", "validate", "--strict", folder)
    succeeds(desk, "gemini", "extensions", "validate", PROJECT / "plugins/gemini")


@pytest.mark.parametrize("host", HOSTS)
def test_it_gates_a_subdirectory_of_a_worktree_with_no_project_hooks(desk, host):
    install(desk, host)
    shop = Checkout.create(desk, "shop", hosts=())
    shop.git("worktree", "add", "-q", desk.folder / "side")
    shop.ctx("agent", "enable", host, "--plugin", "--yes")  # not committed, so the worktree knows nothing
    assert not [path for path in shop.root.iterdir() if host in path.name.lower()]
    folder = below(Checkout(desk, desk.folder / "side"))
    flags = ["--approval-mode=yolo"] if host == "gemini" else FLAGS[host]  # it trusts no extension's tools
    agent = Session.start(folder, host, *flags, prompt="Fix the tax.")
    edit = Write(folder / "first.txt", "one\n")
    assert "You are not certified yet" in agent.lane.do(edit) and not edit.path.exists()

    until(lambda: "gate request" in agent.lane.do(our_tool(host, "onboard")), "an answer from our server")
    agent.lane.do(our_tool(host, "request_certification", attestation=ATTESTATION, name="helper_1"))
    shop.ctx("gate", "certify", "helper_1", "--yes")
    agent.lane.do(edit)
    assert edit.path.read_text() == "one\n"
    agent.lane.do(our_tool(host, "new_ticket", title="Round the tax"))
    assert [ticket["agents"] for ticket in json.loads(shop.ctx("ticket", "list", "--json"))] == [["helper_1"]]
    assert ("ctx-tui/SKILL.md" if host == "codex" else "Work with tickets, cert") in agent.lane.request
    checks = {check["name"]: check["ok"] for check in json.loads(shop.ctx("doctor", "--json"))["checks"]}
    assert checks[f"{host} plugin"] and checks[f"{host} hook"]


@pytest.mark.parametrize("host", HOSTS)
def test_with_project_hooks_too_nothing_happens_twice(desk, host):
    install(desk, host)
    shop = Checkout.create(desk, "shop")
    agent = Session.start(shop, host, *FLAGS[host], prompt="Fix the tax.")
    assert agent.lane.do(Write(shop / "a.txt", "one\n")).count("You are not certified yet") == 1
    agent.reach_server()
    shop.ctx("gate", "certify", shop.gate(host=host)["id"], "--yes")
    agent.lane.do(Write(shop / "a.txt", "one\n"))
    agent.end_turn("That is all.")
    [log] = (shop / ".ctx/local/activity").glob("*.jsonl")
    until(lambda: '"stop"' in log.read_text(), "the end of the turn")
    if host != "gemini":  # it has too little to compress
        agent.compact()
        assert shop.gate(state="revoked")["compactions"] == 1
    steps = Counter(json.loads(line)["event"] for line in log.read_text().splitlines())
    assert [steps[step] for step in ("start", "prompt", "denied", "stop")] == [1] * 4
    if host == "gemini":  # it merges the two entries, though it leaves a spare process running
        assert json.dumps(json.loads(agent.lane.request)["tools"]).count('"mcp_ctx_onboard"') == 1
    else:
        assert len(until(lambda: servers(shop), "our server")) == 1
    # Both hooks did run: each event found its twin.
    until(lambda: not (shop / ".ctx/local/cache/events").read_text(), "every event to be paired")


@pytest.mark.parametrize("host", HOSTS)
def test_elsewhere_it_does_nothing(desk, host):
    install(desk, host)
    plain = Checkout(desk, desk.folder / "plain")
    desk.run("git", "init", "-q", plain.root)
    home.trust(desk.folder, plain.root)
    agent = Session.start(plain, host, *FLAGS[host], prompt="Fix the tax.")
    [server] = until(lambda: servers(plain), "the idle server")
    agent.lane.do(Write(plain / "a.txt", "one\n"))
    agent.lane.play(Say("That is all."))
    agent.pane.wait("That is all.")
    assert plain.git("status", "--short", "--ignored") == "?? a.txt\n"
    assert "request_certification" not in agent.lane.request
    assert "pydantic" not in (server / "maps").read_text()  # the SDK was never loaded
    assert not agent.pane.shows(r"(?i)fail|error"), agent.pane.screen()
