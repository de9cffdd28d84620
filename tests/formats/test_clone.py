"""A whole clone as release 0.1.0 left it, with its agents still running. Only commands and hooks look at it.

| Session   | Agent    | State                                                                      |
| ended     | helper_0 | was certified                                                              |
| certified | helper_1 | has had one message, is due another, and has asked a question              |
| requested | helper_2 | waits for the human                                                        |
| linked    | helper_3 | in the linked worktree; certified and sent a message, and told of neither  |
"""

from pathlib import Path

import pytest
from formats.clone_sample import lay

from support.agent import Agent


@pytest.fixture
def clone(repo):
    return lay(Path(__file__).parent / "clone-0.1.0", repo)


def as_then(rows, then):
    """A later release may add keys."""
    return [{key: row.get(key) for key in then[0]} for row in rows]


def told(checkout, session):
    return str(Agent(checkout, session=session).send("result", tool_name="Read"))


def waiting_mail(repo):
    return sorted(message["claim"] for message in repo.status()["messages"])


def test_each_gate_still_decides(clone):
    certified, requested = Agent(clone.shop, session="certified"), Agent(clone.shop, session="requested")
    assert not certified.edit() and not Agent(clone.side, session="linked").edit()
    assert "Your request is with the human" in requested.edit()
    assert "not certified" in Agent(clone.shop, session="ended").edit()
    assert "git push" in certified.shell("git push")
    certified.send("PreCompact")
    assert "compacted" in certified.edit()


@pytest.mark.parametrize("checkout", ["shop", "side"])
def test_status_is_as_it_was(clone, checkout):
    status = getattr(clone, checkout).status()
    assert {key: as_then(status[key], then) for key, then in clone.status.items()} == clone.status
    assert status["problems"] == []


def test_all_that_waits_can_be_settled_by_its_old_id(clone):
    request, question, proposal = (item["id"] for item in clone.status["inbox"])
    clone.shop.ctx("gate", "certify", request, "--yes")
    clone.shop.ctx("gate", "answer", question, "Towards zero.", "--yes")
    clone.shop.ctx("proposal", "approve", proposal, "--yes")
    assert not Agent(clone.shop, session="requested").edit() and clone.shop.inbox() == []
    assert "Towards zero." in told(clone.shop, "certified")


def test_waiting_mail_is_delivered_once_and_delivered_mail_never(clone):
    assert "Mind the cap." not in told(clone.shop, "requested")
    first, second = told(clone.shop, "certified"), told(clone.shop, "certified")
    assert first.count("Mind the cap.") == 1 and "Start with the tests." not in first and second == "{}"
    assert clone.shop.json("mail", "read", "--as", "helper_1")["messages"] == []
    assert waiting_mail(clone.shop) == ["Stay on your branch."]


def test_the_agent_in_the_worktree_is_told_its_news_once(clone):
    first, second = told(clone.side, "linked"), told(clone.side, "linked")
    assert first.count("Stay on your branch.") == 1 and "CERTIFY: APPROVED" in first and second == "{}"
    assert waiting_mail(clone.shop) == ["Mind the cap."]


def test_the_ledger_has_every_entry_and_goes_on(clone):
    assert as_then(clone.shop.json("ledger", "list")["entries"], clone.ledger) == clone.ledger
    assert "Certify helper_3" in [entry["title"] for entry in clone.side.json("ledger", "list")["entries"]]
    clone.shop.ctx("policy", "apply", "use uv", "--yes")
    report = clone.shop.json("ledger", "verify")
    assert (report["ok"], report["entries"], report["findings"]) == (True, len(clone.ledger) + 1, [])
    assert clone.side.json("ledger", "verify")["findings"] == []


def test_undo_takes_back_a_ticket_change_then_mail_then_a_certification(clone):
    def priority():
        return clone.shop.json("ticket", "show", "fix_rounding")["metadata"]["priority"]

    assert priority() == "p0"
    assert clone.shop.json("undo", "--yes")["undoes"] == clone.ledger[0]["id"] and priority() == "p2"
    clone.shop.ctx("undo", "--yes")
    assert waiting_mail(clone.shop) == ["Stay on your branch."]
    clone.shop.ctx("undo", "--yes")
    assert waiting_mail(clone.shop) == [] and "Mind the cap." not in told(clone.shop, "certified")
    clone.shop.ctx("undo", "--yes")
    assert "Your request is with the human" in Agent(clone.side, session="linked").edit()
    assert clone.shop.json("ledger", "verify")["findings"] == []


def test_disabling_the_host_gives_back_the_original_bytes(clone):
    clone.shop.ctx("agent", "disable", "claude", "--yes")
    assert clone.shop.read("CLAUDE.md") == "Be brief." and not (clone.shop.root / ".claude").exists()
