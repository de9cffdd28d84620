"""Every command that an agent is told to use, inside Codex's sandbox, in a linked worktree."""

import json
import shlex

from ctx_tui.state.access import TOOL_FOR
from real_hosts.driver import home
from real_hosts.driver.checkout import Checkout
from real_hosts.driver.session import Session
from real_hosts.driver.steps import Mcp, Shell
from real_hosts.driver.waiting import until
from support.repo import ATTESTATION

READS = {
    "onboard --role engineer": "Your sandbox",
    "roles": "engineer",
    "status": "round",
    "gate wait helper_1": "CERTIFY: APPROVED",
    "ticket list": "round",
    "ticket show round": "Round",
    "docs status": "AGENTS.md",
    "docs diff": "",
    "review show": "tax.py",
    "search RATE": "tax.py",
    "explain tax.py": "tax.py",
    "pack build RATE": "RATE = 25",
    "pack history": "No pack",
    "health": "ledger",
}
WRITES = {
    "gate request --name helper_1 --role engineer": {"attestation": ATTESTATION, "name": "helper_1"},
    "ticket new Other": {"title": "Other"},
    "ticket note round --type PLAN --claim First.": {"ticket": "round", "type": "PLAN", "claim": "First."},
    "ticket status round review --reason Done.": {"ticket": "round", "status": "review", "reason": "Done."},
    "artifact link round tax.py": {"ticket": "round", "path": "tax.py"},
    "proposal new --title T --text X --evidence tax.py": {"title": "T", "text": "X", "evidence": ["tax.py"]},
    "review reply 1 Yes.": {"text": "Yes."},
    "gate ask Why?": {"question": "Why?", "seconds": 0},
    "mail send --to owner Hello": {"to": "owner", "text": "Hello"},
    "mail read": {},
}


def in_the_sandbox(agent, side, commands):
    """Each command's output, then its exit status."""
    out = side / "out"
    out.mkdir(exist_ok=True)
    (out / ".gitignore").write_text("*\n")
    lines = [
        f"echo {shlex.quote(ATTESTATION)} | ctx-tui {command} > out/running 2>&1; "
        f"echo exit $? >> out/running; mv out/running out/{number}"
        for number, command in enumerate(commands)
    ]
    (out / "run.sh").write_text("\n".join(lines))
    agent.lane.do(Shell("sh out/run.sh"))
    for number, command in enumerate(commands):
        until((out / str(number)).exists, command)
        yield command, (out / str(number)).read_text()
        (out / str(number)).unlink()


def test_each_read_works_and_each_write_names_a_tool_that_does(shop):
    shop.ctx("ticket", "new", "Round", "--agent", "helper_1")
    side = Checkout(shop.desk, shop.desk.folder / "side")
    shop.git("worktree", "add", "-q", "-b", "round", side.root)
    home.trust(shop.desk.folder, side.root)
    with (shop.desk.folder / "home/.codex/config.toml").open("a") as config:
        config.write("[sandbox_workspace_write]\nexclude_slash_tmp = true\n")  # the whole desk lies there
    (side / "tax.py").write_text("RATE = 25\n")
    agent = Session.start(side, "codex", prompt="Fix the tax.")
    agent.lane.do(Mcp("request_certification", {"attestation": ATTESTATION, "name": "helper_1"}))
    shop.ctx("gate", "certify", "helper_1", "--yes")

    outputs = dict(in_the_sandbox(agent, side, READS))
    assert {
        c: text for c, text in outputs.items() if READS[c] not in text or not text.endswith("exit 0\n")
    } == {}

    comment = json.loads(shop.ctx("review", "comment", "round", "tax.py:1", "Why?", "--yes", "--json"))["id"]
    shop.ctx("review", "send", "round", "--yes")
    for command, text in dict(in_the_sandbox(agent, side, WRITES)).items():
        tool = TOOL_FOR[" ".join(command.split()[:2])]
        assert "Nothing was written" in text and f"Call the ctx MCP tool {tool}," in text, text
        if tool != "request_certification":
            result = agent.lane.do(Mcp(tool, WRITES[command] | ({"id": comment} if tool == "review" else {})))
            assert '"done"' in result or '"pending"' in result, result
    assert {"accept", "approve"} <= {item["kind"] for item in shop.status()["inbox"]}
