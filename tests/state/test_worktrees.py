import pytest

from support.boards import ATTENTION, MAILBOX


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


def edit_by_hand(repo, old, new):
    repo.replace(ATTENTION, f"| shared | {old} |", f"| shared | {new} |")


@pytest.mark.parametrize("committed", [False, True])
def test_a_row_edited_by_hand_in_a_worktree_shows_once_and_an_action_edits_that_copy(
    project, side, committed
):
    edit_by_hand(side, "in_progress", "review")
    if committed:
        side.commit()
    assert shown(project, "attention", "status") == [("review", "side")]
    board = project.read(ATTENTION)
    project.ctx("ticket", "accept", "shared", "--yes")
    assert project.read(ATTENTION) == board
    assert shown(project, "attention", "work_item") == []


def test_a_squash_merge_of_a_row_edited_by_hand_brings_nothing_back(project, side):
    edit_by_hand(side, "in_progress", "review")
    project.ctx("ticket", "assign", "shared", "carol")
    assert shown(project, "attention", "agent_name") == [("carol", "side")]
    side.commit()
    project.git("checkout", "-q", "--", ATTENTION)
    project.git("merge", "-q", "--squash", "side")
    project.ctx("ticket", "accept", "shared", "--yes")
    assert project.status()["attention"] == []


def test_a_change_on_both_sides_hides_neither(project, side):
    project.ctx("ticket", "status", "shared", "review", "--reason", "Done.")
    edit_by_hand(side, "in_progress", "ready")
    assert shown(project, "attention", "status") == [("review", ""), ("ready", "side")]


def test_what_commands_make_in_a_worktree_goes_home(project, side):
    side.ctx("ticket", "status", "shared", "review", "--reason", "Done.")
    side.ticket("Extra")
    side.propose("New")
    assert side.git("status", "--porcelain") == ""
    assert shown(project, "attention", "status") == [("review", ""), ("ready", "")]


def test_a_worktree_sees_a_ticket_that_was_never_committed_and_cites_its_own_files(project, side):
    project.ticket("Fresh", "in_progress")
    side.write("app/new.py", "x = 1\n")
    side.ctx(
        "ticket",
        "note",
        "fresh",
        "--type",
        "FACT",
        "--claim",
        "Added it.",
        "--evidence",
        "app/new.py:1",
        "--author",
        "helper_1",
    )
    side.ctx("ticket", "status", "fresh", "review", "--reason", "Done.", "--author", "helper_1")
    assert project.problem_codes() == set()
    side.remove("app/new.py")
    assert project.problem_codes() != set()


def test_a_claim_outlives_the_worktree_that_proposed_it(project, side):
    side.write("app/new.py", "x = 1\n")
    project.ctx("proposal", "approve", side.propose("New", "app/new.py"), "--yes")
    project.git("worktree", "remove", "--force", str(side.root))
    assert "New" in project.ctx("claim", "list").out


def test_gates_belong_to_the_clone_and_mail_for_an_agent_without_hooks_goes_on_the_board(project, side):
    project.ctx("gate", "certify", side.request("far_1"), "--yes")
    project.ctx("mail", "send", "--to", "far_1", "Hello")
    assert not (side.root / ".ctx/local").exists()
    assert "CLAIM: Hello" in project.read(MAILBOX)
    assert "Hello" in side.ctx("mail", "read", "--as", "far_1").out
    assert project.status()["messages"] == []
