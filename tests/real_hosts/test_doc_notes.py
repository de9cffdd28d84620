"""What each host's model hears of stale docs."""

import pytest

from real_hosts.driver.session import Session
from real_hosts.driver.steps import Say, Shell

OPTIONS = {"claude": ("--allowedTools=Bash",), "codex": (), "gemini": ("--approval-mode=yolo",)}


@pytest.mark.parametrize("host", OPTIONS)
def test_an_agent_is_told_of_the_line_that_its_turn_made_stale(shop, host):
    (shop / "rates.py").write_text("RATE = 20\n")
    (shop / "README.md").write_text("The rate is in `rates.py`.\n")
    shop.desk.run("sh", "-c", "git add rates.py README.md && git commit -qm Rates", cwd=shop.root)
    agent = Session.start(shop, host, *OPTIONS[host], prompt="Fix the tax.")
    shop.ctx("gate", "certify", shop.gate(host=host)["id"], "--yes")
    agent.lane.do(Shell("mv rates.py tariffs.py"))
    agent.lane.play(Say("It is renamed."))
    assert "now tariffs.py" in agent.lane.hears("README.md:1: rates.py is gone")
