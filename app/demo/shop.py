"""The demo's repository: a small shop, with work in every state."""

import os
import subprocess
from collections.abc import Callable, Mapping
from datetime import timedelta
from pathlib import Path

from ctx_tui.state.actions import (
    artifacts,
    docs,
    hosts,
    mail,
    policies,
    proposals,
    review_checks,
    roster,
    setup,
    tickets,
)
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.lookup import find_work
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.repo import change, times
from ctx_tui.state.repo.plan import Actor, Plan
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader

RETRY = '''"""Retry a flaky call."""

import time

ATTEMPTS = 5


def with_retry(call, base=0.2):
    for attempt in range(ATTEMPTS):
        try:
            return call()
        except TimeoutError:
            time.sleep(base * 2**attempt)
    raise TimeoutError("gave up")
'''
_FILES = {
    "README.md": "# Shop\n\n`tax.rate` is 20 percent.\n\nTotals are worked out in `shop/cart.py`.\n",
    "Makefile": "test:\n\tpytest\n\nlint:\n\truff check .\n",
    "shop/tax.py": "def rate():\n    return 20\n",
    "shop/cart.py": (
        "from shop.tax import rate\n\n\ndef total(prices):\n    return sum(prices) * (100 + rate()) // 100\n"
    ),
    "shop/retry.py": "def with_retry(call):\n    return call()\n",
    "docs/payments.md": "# Payments\n\nEvery call to the bank goes through `retry.with_retry`.\n",
}


def isolated_environment() -> dict[str, str]:
    """Neither the user's Git settings nor an agent's variables reach the demo."""
    kept = {
        k: v
        for k, v in os.environ.items()
        if not k.startswith(("GIT_", "CLAUDE", "CODEX", "GEMINI", "CURSOR", "CTX_"))
    }
    return kept | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def asking_for_review(ticket: str, reason: str) -> Callable[[Context], Plan]:
    def ask(context: Context) -> Plan:
        work = find_work(context, ticket)
        review_checks.reminder_for(context, work)  # which this agent ignores
        return tickets.set_status(context, work, "review", reason)

    return ask


class Shop:
    def __init__(self, root: Path) -> None:
        self.root = root

    def open(self) -> None:
        """Set it up. Nothing is committed yet."""
        self.write(_FILES)
        self.git("init", "-q", "-b", "main")
        self.git("config", "user.name", "you")
        self.git("config", "user.email", "you@example.invalid")
        self.git("config", "commit.gpgSign", "false")
        self.do("you", 72, setup.init)
        self.do("you", 72, lambda c: hosts.enable(c, ["claude"]))
        self.do("you", 72, lambda c: policies.apply_directive(c, "prohibit run git push"))

    def trade(self) -> None:
        """Three days of work."""
        self.commit("Open the shop", 72)
        self._work()
        self.write(
            {
                "shop/tax.py": "def rate():\n    return 21\n",
                "billing/invoice.py": "from shop.cart import total\n",
            }
        )
        self.commit("Raise the tax rate, and start on invoices", 1)
        self.do("you", 1, lambda c: docs.sync(c, [".slate/architecture.md"]))
        self.do("you", 1, lambda c: docs.mark(c, ["docs/payments.md"]))

    def _work(self) -> None:
        exit_gate = {"exit_gate": "A timed-out payment is tried five times, with growing pauses."}
        self.do("builder_1", 50, lambda c: roster.check_in(c, "builder_1", "codex"))
        self.do(
            "builder_1", 50, lambda c: tickets.new(c, "Payment retry", agent="builder_1", texts=exit_gate)
        )
        self.do("builder_1", 30, lambda c: tickets.new(c, "Invoice totals", agent="helper_1"))
        self.do("reviewer_1", 9, lambda c: tickets.new(c, "Cart discounts", agent="reviewer_1"))
        self.do(
            "reviewer_1",
            3,
            lambda c: tickets.set_status(
                c, find_work(c, "cart_discounts"), "in_progress", "Writing the tests."
            ),
        )
        self.do("reviewer_1", 3, lambda c: roster.check_in(c, "reviewer_1", "gemini"))
        ticket = next(self.root.glob("context_compass/tickets/tasks/*payment_retry*"))
        steps = "Checklist\n- [x] Back off\n- [x] Give up after five tries\n"
        ticket.write_text(
            ticket.read_text().replace("Checklist\n", steps).replace("- Not run.", "pytest: 14 passed.")
        )
        log = "context_compass/artifacts/retry_timings.txt"
        self.write({"shop/retry.py": RETRY, log: "attempt 1  0.2 s\nattempt 2  0.4 s\nattempt 3  0.8 s\n"})
        self.commit("Retry payments that time out", 27)
        claim, lines = "The pause doubles after each timeout.", ["shop/retry.py:9-13"]
        self.do(
            "builder_1", 27, lambda c: tickets.note(c, find_work(c, "payment_retry"), "FACT", claim, lines)
        )
        self.do("builder_1", 27, lambda c: artifacts.link(c, find_work(c, "payment_retry"), log))
        self.do("builder_1", 26, asking_for_review("payment_retry", "Tests pass."))
        text = (
            "Calls to the bank are tried five times, and the pause doubles from 0.2 s. Callers "
            "must not add retries."
        )
        self.do(
            "builder_1",
            2,
            lambda c: proposals.new(c, "Retries back off exponentially", text, ["retry.with_retry"]),
        )
        self.do(
            "builder_1",
            40,
            lambda c: proposals.new(c, "Prices are whole cents", "No floats.", ["cart.total"]),
        )
        self.do("you", 39, lambda c: proposals.review(c, c.reader.proposals([])[:1], ProposalStatus.APPROVED))
        self.do("builder_1", 2, lambda c: roster.check_in(c, "builder_1", "codex"))
        self.do(
            "builder_1", 2, lambda c: mail.send(c, "helper_1", "Use with_retry for the invoice upload too.")
        )

    def do(self, name: str, hours_ago: float, action: Callable[[Context], Plan]) -> None:
        workspace = Workspace.open(self.root)
        moment = times.now() - timedelta(hours=hours_ago)
        change.apply(
            workspace, action(Context(Reader(workspace), Actor(name, human=name == "you"), now=moment))
        )

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def commit(self, subject: str, hours_ago: float) -> None:
        self.git("add", "-A")
        self.git("commit", "-q", "-m", subject, when=times.stamp(times.now() - timedelta(hours=hours_ago)))

    def git(self, *arguments: str, when: str = "") -> None:
        dates = {"GIT_AUTHOR_DATE": when, "GIT_COMMITTER_DATE": when} if when else {}
        subprocess.run(["git", *arguments], cwd=self.root, env=isolated_environment() | dates, check=True)
