"""Gemini CLI with `-p`. It then has no `/compress` and no permission prompts."""

from real_hosts.driver.lane import FULL_CONTEXT
from real_hosts.driver.session import Session
from real_hosts.driver.steps import Say, Shell, Write


def test_gemini_is_certified_and_revoked_by_an_automatic_compaction(shop, app):
    agent = Session.start(shop, "gemini", "--approval-mode", "yolo", "-p", prompt="Fix the tax.")
    edit = Write(shop / "first.txt", "one\n")
    assert "You are not certified yet" in agent.lane.do(edit)
    assert not edit.path.exists()

    app.certify("gemini_1")
    agent.lane.do(edit)
    assert edit.path.read_text() == "one\n"
    agent.lane.do(Shell("touch ran"))
    assert (shop / "ran").exists()

    # It compacts only a history with a second prompt, and mail at the end of a turn becomes one.
    app.pane.keys("5")
    app.pane.wait("x revoke")
    app.confirm("m", "Message", "Now fix the cart.")
    agent.lane.play(Say("The tax is fixed."))
    agent.lane.hears("Now fix the cart.")
    certified = shop.gate(host="gemini", state="certified")
    agent.lane.do(Shell("true"), tokens=FULL_CONTEXT)
    agent.lane.hears("Summary")
    assert shop.gate(session=certified["session"], state="revoked")["compactions"] == 1

    assert "Your certification was revoked" in agent.lane.do(Write(shop / "second.txt", "two\n"))
    assert not (shop / "second.txt").exists()
    app.waits("certify", "gemini_1")
    agent.lane.play(Say("I was stopped."))
    assert agent.pane.exit_code() == 0


def test_gemini_offers_no_tool_that_it_would_have_to_ask_about(shop, app):
    agent = Session.start(shop, "gemini", "-p", prompt="Fix the tax.")
    shop.ctx("gate", "certify", shop.gate(host="gemini")["id"], "--yes")
    assert "not found" in agent.lane.do(Shell("touch ran"))
    assert not (shop / "ran").exists()
    assert shop.status()["inbox"] == []
