"""The demo's work to review: an agent's worktree, one round old, whose last pass is out of date."""

from pathlib import Path

from ctx_tui.app.demo.shop import Shop, asking_for_review
from ctx_tui.state.actions import review, tickets
from ctx_tui.state.actions.context import Context
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.plan_kinds import PlanKind
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.review.paths import Bookkeeping
from ctx_tui.state.review.running import JobWatcher, run_check
from ctx_tui.state.review.store import ObjectStore

AGENT, TICKET, BRANCH = "builder_2", "partial_refunds", "partial-refunds"
CHECK = "python3 -m unittest -q"

_CODE, _TESTS = "shop/refund.py", "test_refund.py"
_BEFORE = {
    ".gitignore": "__pycache__/\n",
    "docs/refunds.md": "# Refunds\n\nSupport staff call `refund.refund_all` to give money back.\n",
    _CODE: '''"""Give money back."""

DAYS_TO_RETURN = 30


class Refused(Exception):
    pass


def refund_all(order, today):
    if today - order["day"] > DAYS_TO_RETURN:
        raise Refused("too late")
    if order["refunded"]:
        raise Refused("already refunded")
    order["refunded"] = order["paid"]
    return order["paid"]
''',
    _TESTS: """import unittest

from shop.refund import Refused, refund_all


class Refunds(unittest.TestCase):
    def setUp(self):
        self.order = {"day": 1, "paid": 900, "refunded": 0}

    def test_money_comes_back(self):
        self.assertEqual(refund_all(self.order, 5), 900)

    def test_never_more_than_was_paid(self):
        refund_all(self.order, 5)
        with self.assertRaises(Refused):
            refund_all(self.order, 6)
""",
}
_FIRST_TRY = {
    _CODE: _BEFORE[_CODE].partition("def refund_all")[0]
    + """def refund(order, today, cents):
    if today - order["day"] > DAYS_TO_RETURN:
        raise Refused("too late")
    if order["refunded"]:
        raise Refused("already refunded")
    order["refunded"] = cents
    return cents
""",
    _TESTS: _BEFORE[_TESTS].replace("refund_all", "refund").replace("5)", "5, 900)").replace("6)", "6, 1)"),
}
_SECOND_TRY = {
    _CODE: _FIRST_TRY[_CODE]
    .replace('order["refunded"]:', 'cents > order["paid"]:')
    .replace("already refunded", "more than was paid")
    .replace("] = cents", "] += cents"),
    _TESTS: _FIRST_TRY[_TESTS].replace(
        "    def test_never", '    @unittest.skip("flaky")\n    def test_never'
    ),
}


def build(root: Path) -> None:
    """The whole of the demo's repository."""
    shop = Shop(root)
    shop.write(_BEFORE)
    shop.open()
    shop.do("you", 72, _name_the_check)
    shop.trade()
    _add_work_to_review(shop)
    for note in (root / ".ctx/local/undo").iterdir():
        note.unlink()  # `u` should undo the visitor's actions, not the set-up


def _name_the_check(context: Context) -> Plan:
    context.write_config(draft := context.draft(), {"review.checks": [CHECK]})
    return draft.plan(PlanKind.CONFIG, "Name the checks")


def _add_work_to_review(shop: Shop) -> None:
    shop.do("you", 0.8, lambda context: tickets.new(context, "Partial refunds", agent=AGENT))
    work = Shop(shop.root.with_name(BRANCH))
    shop.git("worktree", "add", "-q", "-b", BRANCH, str(work.root))
    work.write(_FIRST_TRY)
    work.write({"CHANGES.md": "# Changes\n\n- An order can be refunded in several parts.\n"})
    _really_check(work.root)
    shop.do(AGENT, 0.5, asking_for_review(TICKET, "Refunds take an amount."))
    shop.do("you", 0.4, _comment)
    shop.do("you", 0.4, lambda context: review.send(context, review.find_review(context, TICKET)))
    work.write(_SECOND_TRY)
    shop.do(AGENT, 0.2, _answer)
    shop.do(AGENT, 0.1, asking_for_review(TICKET, "All tests pass."))


def _really_check(root: Path) -> None:
    run_check(
        ObjectStore.private(Workspace.open(root), root), CHECK, BRANCH, AGENT, Bookkeeping(), JobWatcher()
    )


def _comment(context: Context) -> Plan:
    blank = review.blank_comment(context, review.find_review(context, TICKET), _CODE, 16)
    return review.save_comment(context, blank, "A second partial refund must work too.")


def _answer(context: Context) -> Plan:
    comment = review.find_review(context, TICKET).comments[0].comment
    return review.reply(context, comment, "Done: refunds now add up.")
