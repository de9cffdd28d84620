"""An absent ledger entry raises an alarm unless Git explains it."""

import pytest

EARLIER = "--date=2026-01-01T00:00:00Z"


@pytest.fixture
def history(repo):
    """The commits `one`, `two` and `three`, each with a proposal and its entry."""
    for name in ("one", "two", "three"):
        repo.propose(name)
        repo.git("add", "-A")
        repo.git("commit", "-qm", name, EARLIER)
        repo.git("tag", name)
    return repo


def entry(repo, number):
    return sorted((repo.root / ".ctx/ledger").iterdir())[number]


def gaps(repo):
    report = repo.json("ledger", "verify")
    return len(report["findings"]), len(report["explained"])


def pick(repo):
    repo.git("reset", "-q", "--hard", "one")
    repo.git("cherry-pick", "three")


def squash_a_revert(repo):
    repo.git("revert", "--no-edit", "two")
    repo.git("checkout", "-qb", "trunk", "one")
    repo.git("merge", "--squash", "main")
    repo.git("commit", "--no-edit")


def revert_a_merge(repo):
    repo.git("checkout", "-qb", "trunk", "one")
    repo.git("merge", "--no-ff", "--no-edit", "three")
    repo.propose("four")
    repo.commit()
    repo.git("revert", "--no-edit", "-m", "1", "HEAD^")


def reset_under_new_work(repo):
    repo.propose("four")
    repo.git("tag", "-d", "three")
    repo.git("reset", "-q", "--hard", "two")


ORDINARY = {
    "revert": lambda repo: repo.git("revert", "--no-edit", "two"),
    "reworded revert": lambda repo: (repo.git("revert", "-n", "two"), repo.commit("Drop it")),
    "revert of a merge": revert_a_merge,
    "cherry-pick": pick,
    "rebase": lambda repo: repo.git("rebase", "--onto", "one", "two"),
    "squash": squash_a_revert,
}


@pytest.mark.parametrize("way", ORDINARY)
def test_what_git_explains_raises_no_alarm_here_or_in_a_fresh_clone(history, way):
    ORDINARY[way](history)
    assert gaps(history) == (0, 1)
    assert gaps(history.clone("clone", "--single-branch", "--no-tags")) == (0, 1)


@pytest.mark.parametrize("way", [reset_under_new_work, lambda repo: repo.git("revert", "-n", "two")])
def test_so_does_work_that_is_not_committed_yet(history, way):
    way(history)
    assert gaps(history) == (0, 1)


def test_health_stays_healthy_after_a_revert(history):
    history.git("revert", "--no-edit", "two")
    assert history.json("health")["verdict"] == "healthy"
    assert history.problem_codes() == set()
    assert "reverted it" in history.ctx("ledger", "verify").out


@pytest.mark.parametrize("message", [None, "Tidy", "Revert\n\nThis reverts commit {three}."])
def test_deleting_an_entry_by_hand_still_shows(history, message):
    entry(history, 1).unlink()
    if message:
        history.commit(message.format(three=history.git("rev-parse", "three")))
    assert gaps(history) == (1, 0)


def test_so_does_a_deletion_among_later_work_on_the_same_files(repo):
    repo.ticket("Work")
    for claim in ("First.", "Second."):
        repo.commit()
        repo.ctx("ticket", "note", "work", "--type", "PLAN", "--claim", claim)
    entry(repo, 1).unlink()
    repo.commit()
    assert gaps(repo) == (1, 0)


@pytest.mark.parametrize("amend", [False, True])
def test_so_does_an_entry_that_was_kept_out_of_its_commit(history, amend):
    history.propose("four")
    history.propose("five")
    if amend:
        history.git("add", "-A")
        history.git("commit", "-qm", "More", EARLIER)
    entry(history, 3).unlink()
    history.git("add", "-A")
    history.git("commit", "-qm", "More", *(["--amend"] if amend else []))
    assert gaps(history) == (1, 0)


def test_a_revert_excuses_no_other_damage(history):
    history.git("revert", "--no-edit", "two")
    assert gaps(history) == (0, 1)
    history.replace(entry(history, 0), "Tester", "Someone")
    assert [found["kind"] for found in history.json("ledger", "verify", code=1)["findings"]] == ["edited"]
