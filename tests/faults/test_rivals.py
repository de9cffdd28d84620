"""Two deciders, and a lock that is not given back."""

from functools import partial

import pytest
from filelock import FileLock

from ctx_tui.state.repo import change
from support import boards
from support.crash import forked
from support.screen import running


async def test_of_two_apps_with_one_preview_open_only_the_first_decides(repo):
    boards.install(repo, "review")
    async with running(repo.root) as first:
        await first.press("a")
        await first.sees("enter confirm")
        async with running(repo.root) as second:
            await second.confirm("a")
        decided = repo.files()
        await first.press("enter")
        await first.sees("Nothing was written")
    assert repo.files() == decided and len(repo.status()["closed"]) == 1


@pytest.mark.parametrize("subject", ["proposal", "gate"])
def test_of_rival_decisions_made_at_once_exactly_one_is_recorded(repo, subject):
    key = repo.propose() if subject == "proposal" else repo.request()
    verdicts = [("approve",), ("reject",)] if subject == "proposal" else [("certify",)] * 2
    entries = repo.json("ledger", "verify")["entries"]
    waits = [forked(partial(repo.ctx, subject, *v, key, "--yes", code=None)) for v in verdicts * 2]
    assert [wait() for wait in waits] == [0] * 4
    assert repo.json("ledger", "verify")["entries"] == entries + 1


def test_a_lock_that_is_never_given_back_is_named(repo, monkeypatch):
    repo.request()
    monkeypatch.setattr(change, "LOCK_TIMEOUT", 0)
    with FileLock(repo.root / ".ctx/local/journal/lock"):
        assert "Another ctx-tui" in repo.ctx("gate", "certify", "helper_1", "--yes", code=1).err
        assert repo.status()["gates"][0]["state"] == "pending"
