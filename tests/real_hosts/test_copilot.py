"""GitHub Copilot CLI, with its own hooks and with only Claude Code's."""

import pytest

from real_hosts.driver.session import Session
from real_hosts.driver.steps import Say, Shell, Tool, Write
from real_hosts.driver.waiting import until


@pytest.mark.parametrize("hooks", ["its own", "lent"])
def test_it_is_certified_gets_mail_once_ends_its_turn_and_is_revoked_by_compaction(shop, app, hooks):
    if hooks == "lent":
        shop.ctx("agent", "disable", "copilot", "--yes")
    agent = Session.start(shop, "copilot", "--allow-tool=write", prompt="Fix the tax.")
    edit = Write(shop / "first.txt", "one\n")
    assert "You are not certified yet" in agent.lane.do(edit) and not edit.path.exists()

    app.certify("copilot_1")
    child = shop.desk.model.lane("Do this part.")
    task = {"name": "part", "description": "A part", "prompt": child.cue, "agent_type": "general-purpose"}
    delegated = agent.lane.play(Tool("task", task | {"mode": "sync"}))
    child.do(edit)
    child.play(Say("It is written."))
    delegated.wait()
    assert edit.path.read_text() == "one\n"

    ran = agent.lane.play(Shell("touch ran"))
    agent.pane.wait(r"1\. Yes")
    if hooks == "its own":
        shop.gate(host="copilot", presence="waiting on you")
    agent.pane.keys("Enter")
    ran.wait()

    shop.ctx("mail", "send", "--to", "copilot_1", "Use cents.")
    agent.lane.play(Say("The tax is fixed."))
    agent.lane.hears("Use cents.")
    agent.end_turn("Cents it is.")  # Claude Code's wake hook would hold it here
    assert "".join(agent.lane.context).count("Use cents.") == 1
    assert [gate["host"] for gate in shop.status()["gates"]] == ["copilot"]
    shop.gate(last_message="Cents it is.")

    agent.pane.type("/compact")  # its menu of commands hides which line is the input
    until(lambda: agent.lane.summaries or agent.pane.keys("Enter"), "a request for a summary")
    agent.pane.wait("Compaction completed")
    assert shop.gate(host="copilot", state="revoked")["compactions"] == 1
    agent.send("Now fix the cart.")
    assert "Your certification was revoked" in agent.lane.do(Write(shop / "second.txt", "two\n"))
