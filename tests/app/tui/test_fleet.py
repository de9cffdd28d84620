import pytest

from support.repo import Repo
from support.terminal import Terminal


@pytest.fixture
def fleet(repo, tmp_path):
    Repo.create(tmp_path / "bank")
    repo.worktree("side").propose("From the side")
    repo.write("../rotten/.git", "gitdir: nowhere\n")
    return Repo(tmp_path)


def test_the_roll_up_has_each_clone_once_and_a_broken_one_with_its_cause(fleet):
    repos = {found["name"]: found for found in fleet.json("fleet", ".", "shop/app", "missing")["repos"]}
    assert list(repos) == ["bank", "rotten", "shop", "missing"]
    assert [(item["title"], item["worktree"]) for item in repos["shop"]["inbox"]] == [
        ("From the side", "side")
    ]
    assert "damaged" in repos["rotten"]["error"] and "not a folder" in repos["missing"]["error"]
    assert "2 repositories: 1 waiting" in fleet.ctx("fleet", "shop", "bank", "--ci").out
    assert "FAIL  rotten" in fleet.ctx("fleet", "shop", "rotten", "--ci", code=1).out


def test_the_inbox_is_live_and_enter_steps_in_and_esc_returns(fleet):
    bank = Repo(fleet.root / "bank")
    with Terminal(["ctx-tui", "fleet", "."], fleet.root) as terminal:
        for text in ("[shop/side] From the side", "broken  rotten", "clear   bank"):
            terminal.sees(text)
        bank.request()
        terminal.sees("[bank] helper_1")
        bank.propose("Second in its inbox")
        terminal.sees("[bank] Second")
        terminal.type("/second\r\r")
        terminal.sees("a approve")
        terminal.type("k")
        terminal.sees("c certify")
        terminal.confirm("c", "Certify helper_1")
        terminal.type("\x1b")
        terminal.sees("enter step in")
        terminal.type("\x1b")
        terminal.sees("broken  rotten")
        terminal.loses("[bank] helper_1")
        terminal.type("/side\r")
        terminal.sees("a approve")
        terminal.type("a")
        terminal.sees("Note (optional)")
        terminal.type("\r")
        terminal.sees("Nothing matches")
        assert Repo(fleet.root / "shop").status()["proposals"][0]["status"] == "approved"
        assert terminal.quit() == 0 and bank.status()["gates"][0]["state"] == "certified"
