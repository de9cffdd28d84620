import pytest

from ctx_tui.state.actions import proposals
from ctx_tui.state.actions.lookup import find_proposal
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.repo import change
from ctx_tui.state.repo.errors import Refusal


def test_a_decision_keeps_its_note_and_reviewer_and_is_final(repo):
    good, bad = repo.propose("Good"), repo.propose("Bad")
    repo.ctx("proposal", "approve", good, "--note", "Checked.", "--yes")
    repo.ctx("proposal", "reject", bad, "--yes")
    found = {proposal["title"]: proposal for proposal in repo.json("proposal", "list")}
    assert (found["Good"]["status"], found["Bad"]["status"], repo.inbox()) == ("approved", "rejected", [])
    assert [(review["by"], review["note"]) for review in found["Good"]["reviews"]] == [("Tester", "Checked.")]
    assert "already rejected" in repo.ctx("proposal", "approve", bad, "--yes", code=1).err


def test_approval_is_refused_when_evidence_changed_or_is_missing(repo):
    key = repo.propose()
    repo.replace("app/tax.py", "20", "25")
    assert "app/tax.py:4-5 has changed" in repo.ctx("proposal", "approve", key, "--yes", code=1).err
    assert "+    return 25" in repo.ctx("proposal", "show", key).out
    repo.remove("app/tax.py")
    assert "is missing" in repo.ctx("proposal", "approve", key, "--yes", code=1).err
    bare = repo.json("proposal", "new", "--title", "t", "--text", "x")["id"]
    assert "is missing" in repo.ctx("proposal", "approve", bare, "--yes", code=1).err


def test_edits_around_the_evidence_do_not_stop_approval(repo):
    key = repo.propose()
    repo.replace("app/tax.py", "CAP = 500", "import os\n\nCAP = 900")
    assert repo.json("proposal", "approve", key, "--yes")["status"] == "approved"


def test_evidence_that_changes_between_preview_and_confirm_stops_approval(repo):
    key, context = repo.propose(), repo.context()
    plan = proposals.review(context, [find_proposal(context, key)], ProposalStatus.APPROVED)
    repo.replace("app/tax.py", "20", "25")
    with pytest.raises(Refusal, match="has changed"):
        change.apply(context.workspace, plan)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format": 1', '"format": 2', "Upgrade ctx-tui"),
        ("]\n}", "", "half-written"),
        ('"title": "Bad"', '"title": 3', "`title`"),
    ],
)
def test_a_bad_record_is_a_problem_that_hides_no_other(repo, old, new, cause):
    repo.propose("Good")
    repo.replace(f".ctx/proposals/{repo.propose('Bad')}.json", old, new)
    assert repo.inbox() == [("approve", "Good")] and cause in repo.status()["problems"][0]["message"]
