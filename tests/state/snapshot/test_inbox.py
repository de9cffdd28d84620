import pytest

from support import boards
from support.boards import note

LATER = "2026-03-05T00:00:00Z"


@pytest.mark.parametrize(
    ("changes", "kind"),
    [
        ({}, None),
        ({"exit_signal": "Owner accepts the fix."}, None),
        ({"next": "Owner requested a retry; write it."}, None),
        ({"next": "User model gets an email field."}, None),
        ({"mode": "handoff", "next": "helper_2 takes over."}, None),
        ({"blocker": "None."}, None),
        ({"status": "review", "mode": "handoff"}, "accept"),
        ({"status": "blocked"}, "answer"),
        ({"status": "Ready for review"}, "accept"),
        ({"blocker": "No access to prod"}, "answer"),
        ({"notes": note("DECISION_REQUEST", when="2999-01-01")}, "answer"),
        ({"blocker": "AWAITING OWNER ruling"}, "answer"),
        ({"next": "Tests pass. Owner picks the vendor."}, "decide"),
        ({"next": "Waiting for the owner to choose."}, "decide"),
        ({"status": "ready", "mode": "handoff", "exit_signal": "Owner selects a plan."}, "decide"),
        ({"notes": note(rest="  NEXT: Raise a DECISION_REQUEST on the vendor.\n")}, "decide"),
        ({"notes": note("DECISION_REQUEST")}, "answer"),
        ({"notes": note("BLOCKER") + note("DECISION")}, None),
        ({"notes": note("DECISION", when=LATER) + note("DECISION_REQUEST")}, None),
        ({"notes": note("DECISION") + note("DECISION_REQUEST", when=LATER)}, "answer"),
    ],
)
def test_what_waits_on_the_human_and_that_deciding_clears_it(repo, changes, kind):
    boards.install(repo, **changes)
    assert [found for found, _ in repo.inbox()] == [kind] * bool(kind)
    if kind:
        repo.ctx(
            "ticket", *(("accept", "retry") if kind == "accept" else ("answer", "retry", "Take B.")), "--yes"
        )
        assert repo.inbox() == []


def test_what_blocks_an_agent_comes_first_then_the_oldest(project):
    project.propose()
    project.ticket("Ask")
    project.ctx("ticket", "note", "ask", "--type", "BLOCKER", "--claim", "No key.")
    project.write(f"context_compass/{boards.ticket_path('retry')}", boards.ticket("review"))
    project.request()
    assert [kind for kind, _ in project.inbox()] == ["certify", "answer", "accept", "approve"]


def test_the_ticket_wins_over_its_row(repo):
    repo.write(boards.install(repo, "review"), boards.ticket("in_progress"))
    assert repo.inbox() == []


def test_a_blocker_ends_when_its_agent_moves_on(repo):
    boards.install(repo, "blocked", note("BLOCKER"))
    repo.ctx("ticket", "status", "retry", "review", "--reason", "Got the key.")
    assert repo.inbox() == [("accept", "retry")]
