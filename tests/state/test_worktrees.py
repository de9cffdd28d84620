import pytest

from support.boards import MAILBOX


@pytest.fixture
def side(project):
    project.ticket("Shared", "in_progress")
    project.propose("Old")
    project.commit()
    return project.worktree("side")


def shown(repo, name, key):
    return [(item[key], item["worktree"]) for item in repo.status()[name]]


def test_what_a_worktree_only_inherited_shows_once_and_stays_closed(project, side):
    assert (
        shown(side, "attention", "work_item") == shown(project, "attention", "work_item") == [("shared", "")]
    )
    project.ctx("ticket", "accept", "shared", "--yes")
    assert project.status()["attention"] == project.status()["tickets"] == []


@pytest.mark.parametrize("committed", [False, True])
def test_a_worktrees_change_shows_once_and_an_action_edits_that_copy(project, side, committed):
    side.ctx("ticket", "status", "shared", "review", "--reason", "Done.")
    side.ticket("Extra")
    if committed:
        side.commit()
    assert shown(project, "attention", "status") == [("review", "side"), ("ready", "side")]
    untouched = project.files()
    project.ctx("ticket", "accept", "shared", "--yes")
    assert project.files() == untouched
    assert shown(project, "attention", "work_item") == [("extra", "side")] and project.inbox() == [
        ("approve", "Old")
    ]


def test_evidence_resolves_in_the_proposals_own_worktree(project, side):
    side.write("app/new.py", "x = 1\n")
    key = side.propose("New", "app/new.py")
    assert sorted(shown(project, "proposals", "title")) == [("New", "side"), ("Old", "")]
    project.ctx("proposal", "approve", key, "--yes")
    assert '"approved"' in side.read(f".ctx/proposals/{key}.json")


def test_gates_belong_to_the_clone_and_mail_goes_where_its_recipient_works(project, side):
    project.ctx("gate", "certify", side.request("far_1"), "--yes")
    project.ctx("mail", "send", "--to", "far_1", "Hello")
    assert not (side.root / ".ctx/local").exists()
    assert "far_1" not in project.read(MAILBOX) and "CLAIM: Hello" in side.read(MAILBOX)
    assert "Hello" in side.ctx("mail", "read", "--as", "far_1").out and project.status()["messages"] == []


def test_the_human_edits_the_copy_on_screen_and_a_squash_merge_brings_nothing_back(project, side):
    side.ctx("ticket", "status", "shared", "review", "--reason", "Done.")
    project.ctx("ticket", "assign", "shared", "carol")
    assert shown(project, "attention", "agent_name") == [("carol", "side")]
    side.commit()
    project.git("merge", "-q", "--squash", "side")
    project.ctx("ticket", "accept", "shared", "--yes")
    assert project.status()["attention"] == []


def test_a_change_on_both_sides_hides_neither(project, side):
    project.ctx("ticket", "status", "shared", "review", "--reason", "Done.")
    side.ctx("ticket", "status", "shared", "ready", "--reason", "Again.")
    assert shown(project, "attention", "status") == [("review", ""), ("ready", "side")]
