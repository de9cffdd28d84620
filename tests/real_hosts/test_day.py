"""A whole day: three tickets, three agents in worktrees, and a human who only presses keys in the app."""

import re

from real_hosts.driver.app import App
from real_hosts.driver.session import Session
from real_hosts.driver.steps import Mcp, Say, Shell
from support.repo import ATTESTATION, Repo
from support.review import configure

CHECK = "python3 -m unittest -q"
FILES = {
    ".gitignore": "__pycache__/\n",
    "CHANGES.md": "",
    "README.md": "# Shop\n\nCall `cart.add_up` for the price.\n",
    "cart.py": "def add_up(prices):\n    subtotal = sum(prices)\n    return subtotal\n",
    "test_tax.py": (
        "import unittest\n\nimport tax\n\n\nclass Tax(unittest.TestCase):\n"
        "    def test_rate(self):\n        self.assertEqual(tax.RATE, 20)\n"
    ),
}


class Worker:
    """An agent that the human starts on a new ticket, and certifies."""

    def __init__(self, shop, app, title, host, name):
        self.app, self.host, self.name, self.ticket = app, host, name, title.lower().replace(" ", "_")
        self.lane = shop.desk.model.lane(f"You are {name}")
        app.confirm("n", "New ticket", title)
        app.pane.wait(rf"▌.*{self.ticket}")
        app.confirm("N", "Start", host)
        self.session = Session(shop.desk.window(name), self.lane).begin()
        attestation = ATTESTATION.replace("helper_1", name)
        self.lane.do(Shell(f"ctx-tui gate request --name {name} --role engineer <<'END'\n{attestation}END"))
        app.certify(name)

    def run(self, command):
        """Claude Code asks about each command. Codex leaves it to its sandbox."""
        reply = self.lane.play(Shell(command))
        if self.host == "claude":
            self.app.select("allow", self.name)
            self.app.confirm("a", "Allow")
        return reply.wait()

    def ask_for_review(self):
        if self.host == "claude":
            return self.run(f"ctx-tui ticket status {self.ticket} review --reason Done")
        return self.lane.do(Mcp("set_status", {"ticket": self.ticket, "status": "review", "reason": "Done"}))

    def finish(self, words):
        self.lane.play(Say(words))
        self.app.select("finished", f"{self.name}: {words[:12]}")
        self.session.wait_idle()


def press(app, keys, *then):
    app.pane.keys(*keys.split())
    for pattern in then:
        app.pane.wait(pattern)


def comment(app, code, text):
    press(app, "/", "Find")
    app.pane.type(code)
    press(app, "Enter c", "saved as you type")
    app.pane.type(text)
    press(app, "Enter", re.escape(text), "x delete")


def land(app, worker, files):
    """From the review screen: mark each file, and accept."""
    for number in range(1, files + 1):
        press(app, "Space", f"{number}/{files} reviewed")
    press(app, "a", f"Land {worker.ticket} on main", "enter confirm")
    press(app, "Enter", "Landed on main", "x remove the worktree")
    press(app, "x", "Waiting on you", "✓ Removed")


def test_the_day(shop):
    for name, text in FILES.items():
        (shop / name).write_text(text)
    configure(Repo(shop.root), checks=[CHECK])
    shop.ctx("docs", "sync")
    shop.commit()
    start, app = shop.git("rev-parse", "main").strip(), App(shop)
    boaster = Worker(shop, app, "Raise the tax", "claude", "claude_1")
    renamer = Worker(shop, app, "Rename the sum", "codex", "codex_1")
    asker = Worker(shop, app, "List the changes", "claude", "claude_2")

    # One claims a pass that it did not get. It is told once, and then the human is.
    assert "FAILED" in boaster.run(f"sed -i s/20/21/ tax.py; {CHECK} 2>&1 | tail -3")
    assert "not ready for review" in boaster.ask_for_review()
    assert "not ready for review" not in boaster.ask_for_review()
    boaster.finish("The rate is 21, and all tests pass.")
    app.pane.wait(rf"(?s)✗ {CHECK}: failed.*unproven-claim.*tax\.py +\+1 -1")
    press(app, "D", r"\+ RATE = 21", "unproven-claim")
    press(app, "t", "approve and run")
    press(app, "Enter", "21 != 20", "r hand it to claude_1")
    press(app, "r", "round 1")
    boaster.lane.hears("21 != 20")
    press(app, "Escape", "Waiting on you")

    # One is sent back with two comments.
    renamer.run("sed -i s/add_up/total/ cart.py")
    assert "OK" in renamer.run(CHECK)
    renamer.ask_for_review()
    renamer.lane.play(Say("Renamed."))
    renamer.lane.hears("made these doc lines stale")  # which it ignores
    renamer.finish("The sum is called total now.")
    press(app, "D", f"✓ {CHECK}: passed on this content", r"README\.md:3 .*add_up")
    comment(app, "def total", "The README has the old name.")
    comment(app, "subtotal = ", "Return it directly.")
    app.confirm("S", "Send round 1 to codex_1")
    heard = renamer.lane.hears("Return it directly.")
    ids = re.findall(r"\[(r-\w+)\] cart\.py:[12]\n> ", heard)
    assert len(ids) == 2 and "> def total(prices):" in heard
    renamer.run("sed -i s/add_up/total/ README.md; sed -i '3d; s/subtotal =/return/' cart.py")
    for each in ids:
        renamer.lane.do(Mcp("review", {"id": each, "text": "Done as asked."}))
    renamer.run(CHECK)
    renamer.ask_for_review()
    press(app, "s", r"since round 1 · 2 files · \+2 -3")
    assert not app.pane.shows(r"README\.md:3")
    for left in ("●1", "cart.py +\\+"):
        press(app, "m", "codex_1: Done as asked", "x resolve")
        press(app, "x", left)
    renamer.lane.play(Say("Both comments are dealt with."))
    shop.gate(agent="codex_1", presence="idle")
    press(app, "s", "s since round 1")
    land(app, renamer, 2)

    # One asks a question.
    asker.lane.do(Shell("ls"))  # with which it hears that it is certified
    asker.finish("Where does the list go?")
    app.confirm("r", "Reply", "It goes in CHANGES.md")
    asker.lane.hears("It goes in CHANGES.md")
    asker.run(f"echo '- The tax is 21.' > CHANGES.md && {CHECK}")
    asker.ask_for_review()
    asker.finish("The list is written.")
    press(app, "D", "The tax is 21")
    land(app, asker, 1)

    # The first has a real pass now, and main has moved on twice.
    assert "OK" in boaster.run(f"sed -i s/20/21/ test_tax.py && {CHECK}")
    boaster.ask_for_review()
    boaster.finish("Now all tests pass.")
    press(app, "D", f"✓ {CHECK}: passed on this content")
    assert not app.pane.shows("unproven-claim")
    land(app, boaster, 2)

    history = shop.git("log", "--reverse", "--format=%s", "--name-only", f"{start}..main")
    assert [line for line in history.split("\n") if line] == [
        *("Rename the sum", "README.md", "cart.py"),
        *("List the changes", "CHANGES.md"),
        *("Raise the tax", "tax.py", "test_tax.py"),
    ]
    assert (shop / "cart.py").read_text() == "def total(prices):\n    return sum(prices)\n"
    assert len(shop.git("worktree", "list").splitlines()) == 1
    assert {gate["presence"] for gate in shop.status()["gates"]} == {"gone"}
    assert "Nothing since" in shop.ctx("docs", "status", "--since", start)
    assert len(list(shop.root.glob("context_compass/tickets/tasks/completed/*.md"))) == 3
