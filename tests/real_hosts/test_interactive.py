"""Each host in a terminal, with the app in the next window."""

import pytest

from real_hosts.driver.session import Session
from real_hosts.driver.steps import Shell, Write


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_an_agent_is_certified_granted_a_command_and_revoked_by_compaction(shop, app, host):
    agent = Session.start(shop, host, prompt="Fix the tax.")
    edit = Write(shop / "first.txt", "one\n")
    assert "You are not certified yet" in agent.lane.do(edit)
    assert not edit.path.exists()

    app.certify(f"{host}_1")
    written = agent.lane.play(edit)
    if host == "claude":  # it asks about edits too, which Codex leaves to its sandbox
        app.select("allow", "Write")
        app.confirm("a", "Allow")
    written.wait()
    assert edit.path.read_text() == "one\n"

    # Outside Codex's sandbox, so nothing but the grant can let it run.
    ran = agent.lane.play(Shell("touch .git/ran", escalate=True))
    app.select("allow", "touch .git/ran")
    assert not (shop / ".git/ran").exists()
    app.confirm("a", "Allow")
    ran.wait()
    assert (shop / ".git/ran").exists()

    agent.end_turn("The tax is fixed.")
    certified = shop.gate(host=host, state="certified")
    agent.compact()
    assert shop.gate(session=certified["session"], state="revoked")["compactions"] == 1

    agent.send("Now fix the cart.")
    agent.lane.hears("Summary 1")
    assert "Your certification was revoked" in agent.lane.do(Write(shop / "second.txt", "two\n"))
    assert not (shop / "second.txt").exists()
    app.waits("certify", f"{host}_1")


def test_gemini_asks_in_its_own_terminal_and_is_revoked_by_compaction(shop, app):
    agent = Session.start(shop, "gemini", prompt="Fix the tax.")
    command = Shell("touch ran")
    assert "You are not certified yet" in agent.lane.do(command)

    app.certify("gemini_1")
    ran = agent.lane.play(command)
    agent.pane.wait(r"1\. Allow once")  # no hook can answer this
    shop.gate(host="gemini", presence="waiting on you")
    assert not (shop / "ran").exists()
    agent.pane.keys("1")
    ran.wait()
    assert (shop / "ran").exists()

    agent.end_turn("The tax is fixed.")
    certified = shop.gate(host="gemini", state="certified", presence="idle")
    agent.send("Now fix the cart.")
    agent.lane.hears("Now fix the cart.")
    agent.end_turn("The cart is fixed.")
    agent.compact("/compress")
    assert shop.gate(session=certified["session"], state="revoked")["compactions"] == 1

    agent.send("Now fix the till.")
    assert "Your certification was revoked" in agent.lane.do(Write(shop / "till.txt", "one\n"))
    assert not (shop / "till.txt").exists()
