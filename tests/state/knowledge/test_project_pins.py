import json

import pytest

from support.knowledge import claim, propose, standing


def manifest(repo, path="package.json", **dependencies):
    repo.write(path, json.dumps({"name": "shop", "dependencies": dependencies}, indent=1))


def status(repo):
    (found,) = repo.json("claim", "list")
    return found["status"], found["reason"]


@pytest.mark.parametrize("spelling", ["{long}", "{short}", "HEAD", "git:main", "commit:{short}"])
def test_a_commit_holds_while_it_is_in_the_history(repo, spelling):
    repo.commit("Choose cents")
    commit = repo.git("rev-parse", "HEAD")
    key = claim(repo, evidence=spelling.format(long=commit, short=commit[:7]))
    repo.append("app/tax.py", "MORE = 1\n")
    assert status(repo) == ("current", "") and "Choose cents" in repo.ctx("claim", "show", key).out
    repo.git("commit", "-q", "--amend", "--allow-empty", "-m", "Rewritten")
    assert status(repo) == ("unsettled", f"git:{commit[:12]} is not in this branch's history")
    assert "not in this branch" in repo.ctx("claim", "reaffirm", key, "--yes", code=1).err
    assert "not in this branch" in repo.ctx("evidence", commit, code=1).err


@pytest.mark.parametrize("spelling", ["app", "app/", "component:app"])
def test_a_folder_holds_while_its_files_are_the_same(repo, spelling):
    key = claim(repo, evidence=spelling)
    repo.write("lib/new.py", "")
    repo.write("app/.env", "A=1")
    repo.write("app/tax.py", repo.read("app/tax.py").replace("\n", "\r\n"))
    assert status(repo) == ("current", "")
    repo.write("app/test_tax.py", "")
    assert status(repo) == ("unsettled", "app/ had 2 files, and has 3 (not committed yet)")
    assert "app/test_tax.py" in repo.ctx("claim", "show", key).out
    repo.ctx("claim", "reaffirm", key, "--yes")
    repo.append("app/cart.py", "FEE = 1\n")
    assert status(repo)[0] == "unsettled"


def test_a_dependency_holds_while_its_own_entry_is_the_same(repo):
    manifest(repo, zod="^4")
    repo.commit()
    key = claim(repo, evidence="zod")
    manifest(repo, react="19", zod="^4")
    assert status(repo) == ("current", "")
    manifest(repo, zod="^5")
    assert status(repo) == ("unsettled", "package.json now asks for zod differently (not committed yet)")
    repo.ctx("claim", "reaffirm", key, "--yes")
    repo.write("package.json", "{")
    assert "does not parse" in status(repo)[1]
    manifest(repo)
    assert "no longer declares zod" in repo.ctx("claim", "reaffirm", key, "--yes", code=1).err


def test_a_dependency_of_several_manifests_must_be_named_with_one(repo):
    manifest(repo, "web/package.json", zod="4")
    manifest(repo, "api/package.json", zod="3")
    assert "package.json::zod" in repo.ctx("evidence", "zod", code=1).err
    assert "a commit or a dependency" in repo.ctx("evidence", "yup", code=1).err
    claim(repo, evidence="web/package.json::zod")
    manifest(repo, "api/package.json")
    assert status(repo) == ("current", "")


def test_a_claim_is_in_force_only_within_its_period(repo):
    claim(repo, "Past", "Tax was low.", "--valid-from", "1 Jan 2001", "--valid-until", "2001-12-31")
    key = claim(repo, "Future", "Tax will be high.", "--valid-from", "2999-01-01")
    assert standing(repo) == {"Past": "expired", "Future": "upcoming"} and not repo.inbox()
    assert "Tax w" not in repo.ctx("pack", "build", "tax rate").out
    for date, titles in {"2001-12-31": ["Past"], "2002-01-01": [], "2999-01-01 00:00": ["Future"]}.items():
        assert [found["title"] for found in repo.json("claim", "list", "--valid-at", date)] == titles
    assert repo.json("claim", "list", "--valid-at", "2001-06-01", "--as-of", "2001-06-01") == []
    assert "never hold" in repo.ctx("claim", "edit", key, "--valid-until", "2998-01-01", "--yes", code=2).err
    assert "not a clear date" in repo.ctx("claim", "edit", key, "--valid-until", "soon", "--yes", code=2).err
    repo.ctx("claim", "edit", key, "--valid-from", "none", "--yes")
    assert standing(repo)["Future"] == "current"


def test_a_statement_that_starts_later_ends_the_one_before_it(repo):
    claim(repo, "Tax", "It is 20.")
    repo.ctx("proposal", "approve", propose(repo, "Tax", "It is 21.", "--valid-from", "2999-01-01"), "--yes")
    assert {(c["text"], c["status"], c.get("valid_until")) for c in repo.json("claim", "list")} == {
        ("It is 20.", "current", "2998-12-31"),
        ("It is 21.", "upcoming", None),
    }
