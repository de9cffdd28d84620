"""What one change did to the docs: `--since`, a push, and a review."""

import subprocess

import pytest

from ctx_tui.state.docs.names.views import BeforeChange
from support.review import show


@pytest.fixture
def shop(repo):
    """One line is stale already."""
    repo.write("old.py", "")
    repo.write("README.md", "See `old.py`.\n\nRun `make lint`.\n\n`tax.rate` is flat.\n")
    repo.commit()
    repo.remove("old.py")
    repo.commit()
    return repo


def break_the_target(repo):
    repo.replace("Makefile", "lint:", "check:")
    repo.commit("Rename the target")


def test_since_fails_only_for_what_the_change_broke(shop):
    shop.git("checkout", "-qb", "work")
    shop.replace("app/tax.py", "20", "25")
    shop.append("README.md", "\nMore.\n")
    assert "Nothing since main" in shop.ctx("docs", "status", "--since", "main").out
    assert "README.md:5" in shop.ctx("docs", "status", "--since", "main", "--strict", code=1).out
    break_the_target(shop)
    out = shop.ctx("docs", "status", "--since", "main", code=1).out
    assert "README.md:3" in out and "old.py" not in out
    assert "no commit mian" in shop.ctx("docs", "status", "--since", "mian", code=2).err


def test_since_counts_a_vouched_statement_only_if_the_change_disturbed_it(shop):
    shop.ctx("docs", "mark", "README.md", "--line", 5)
    shop.commit()
    shop.replace("app/tax.py", "20", "25")
    assert "needs-verification" in shop.ctx("docs", "status", "--since", "HEAD", code=1).out
    shop.commit()
    shop.append("app/cart.py", "MORE = 1\n")
    shop.ctx("docs", "status", "--since", "HEAD")


def test_a_review_lists_the_sentences_that_its_change_makes_stale(shop):
    work = shop.worktree("work")
    work.replace("app/tax.py", "def rate", "def tax_rate")
    (line,) = show(shop, "work")["docs"]
    assert (line["path"], line["line"], line["cause"]) == ("README.md", 5, {"path": "app/tax.py", "line": 4})
    assert "now tax_rate" in line["message"]
    work.commit()
    shop.git("worktree", "remove", str(work.root))
    assert [line["line"] for line in show(shop, "work")["docs"]] == [5]


def test_the_pre_push_hook_judges_what_is_pushed(shop, tmp_path):
    def push(*refs):
        return subprocess.run(["git", "push", "origin", *refs], cwd=shop.root, capture_output=True, text=True)

    shop.git("init", "-q", "--bare", str(tmp_path / "remote"))
    shop.git("remote", "add", "origin", str(tmp_path / "remote"))
    shop.git("push", "-q", "origin", "main", "main:old")
    shop.ctx("docs", "hook", "install")
    shop.git("checkout", "-qb", "work")
    break_the_target(shop)
    shop.git("checkout", "-q", "main")
    shop.commit()
    shop.remove("app/tax.py")
    assert push(":old", "main").returncode == 0
    refused = push("work")
    assert refused.returncode == 1 and "README.md:3" in refused.stdout and "old.py" not in refused.stdout


@pytest.mark.parametrize("scope", ["--global", "--local"])
def test_the_hook_is_not_put_where_other_repositories_would_run_it(shop, tmp_path, monkeypatch, scope):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    shop.git("config", scope, "core.hooksPath", str(tmp_path / "hooks"))
    assert "other repositories" in shop.ctx("docs", "hook", "install", code=1).err
    assert not (tmp_path / "hooks").exists()


def test_a_blobless_clone_never_passes_for_lack_of_history(repo):
    repo.write("README.md", "Run `make lint`.\n")
    repo.commit()
    break_the_target(repo)
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("blobless", "--filter=blob:none")
    assert "lacks an old version" in clone.ctx("docs", "status", "--ci", code=1).out
    assert "lacks an old version" in clone.ctx("docs", "status", "--since", "HEAD~1", code=1).out


def test_since_searches_no_code_for_a_name_that_the_change_cannot_have_removed(shop, monkeypatch):
    shop.append("README.md", "\nSet `SHOP_GONE_LONG_AGO`, then call `tax_total()`.\n")
    shop.append("app/cart.py", "\n\ndef tax_total():\n    pass\n")
    shop.commit()
    shop.replace("app/cart.py", "tax_total", "total_tax")
    searched, search = [], BeforeChange._paths_with
    monkeypatch.setattr(BeforeChange, "_paths_with", lambda *a: searched.extend(a[1]) or search(*a))
    assert "tax_total" in shop.ctx("docs", "status", "--since", "HEAD", code=1).out
    assert "taxtotal" in searched
    assert "shopgonelongago" not in searched
