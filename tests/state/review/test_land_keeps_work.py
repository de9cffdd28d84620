"""Work that is easy to overlook survives a landing, and the removal of its worktree."""

import pytest

from ctx_tui.state.actions.landed_worktrees import kept_worktrees
from support.repo import Repo
from support.review import checkout_state, configure, files, land, refused, show

HIDING = ["--assume-unchanged", "--skip-worktree"]


@pytest.fixture
def work(repo):
    made = repo.worktree("work")
    made.write("new.py", "a = 1\n")
    made.commit("Work")
    return made


@pytest.fixture
def library(repo, work):
    """The worktree's checkout of a submodule."""
    origin = Repo.create(repo.root.parent / "origin")
    local = ("-c", "protocol.file.allow=always", "submodule", "-q")
    repo.git(*local, "add", str(origin.root), "deps/library")
    repo.commit()
    work.git("rebase", "-q", "main")
    work.git(*local, "update", "--init")
    return Repo(work.root / "deps/library")


def test_a_submodules_commits_keep_the_worktree_until_they_are_pushed(repo, work, library):
    library.append("app/tax.py", "A = 1\n")
    library.commit()
    said = land(repo, "work", "--remove")
    assert "which is on no remote" in said and "commits of the submodule deps/library" in said
    work.git("submodule", "-q", "deinit", "--force", "--all")
    assert "commits of the submodule deps/library" in land(repo, "work", "--remove")
    clone = repo.root / ".git/worktrees/work/modules/deps/library"
    repo.git(f"--git-dir={clone}", "push", "-q", "origin", "HEAD:refs/heads/kept")
    land(repo, "work", "--remove")
    assert not work.root.exists()


def test_edits_in_a_submodule_are_listed_end_a_pass_and_keep_the_worktree(repo, work, library):
    configure(repo, checks=["true"])
    library.write("__pycache__/tax.pyc", "")
    assert list(files(work)) == ["new.py"]
    library.append("app/tax.py", "A = 1\n")
    assert "deps/library" in files(work) and "not read" in work.ctx("review", "show").out
    assert "deps/library could not be read" in repo.ctx("land", "work", "--yes", code=1).err
    repo.ctx("review", "check", "work", "--yes")
    assert show(work)["checks"][0]["current"]
    library.append("app/tax.py", "B = 2\n")
    assert not show(work)["checks"][0]["current"]
    library.git("checkout", "-q", ".")
    library.write("notes.txt", "mine\n")
    assert "still holds deps/library/notes.txt" in land(repo, "work", "--remove")


def test_only_a_build_folder_that_is_itself_ignored_goes_with_the_worktree(repo, work):
    repo.write(".git/info/exclude", ".env\ndist/\n")
    for path in ("build/deploy.sh", "build/.env", "dist/app.js"):
        work.write(path, "x\n")
    assert "still holds build/.env, which" in land(repo, "work", "--remove")


@pytest.mark.parametrize("hiding", HIDING)
def test_an_edit_hidden_in_a_worktree_lands_and_one_at_home_does_not(repo, work, hiding):
    repo.write("app/tax.py", "# main\n" + repo.read("app/tax.py"))
    repo.commit()
    for checkout, path in ((work, "app/tax.py"), (repo, "lib/text.py")):
        checkout.git("update-index", hiding, path)
        checkout.append(path, "# hidden\n")
    land(repo, "work")
    assert repo.git("grep", "-l", "# hidden", "main") == "main:app/tax.py"
    assert "# main" in work.read("app/tax.py") and "# hidden" in repo.read("lib/text.py")
    work.git("update-index", hiding, "app/cart.py")
    work.append("app/cart.py", "# later\n")
    [kept] = kept_worktrees(repo.context())
    assert "still holds app/cart.py" in kept.why_it_stays


def test_the_humans_hidden_edit_is_neither_committed_nor_overwritten(repo):
    repo.git("checkout", "-qb", "work")
    repo.write("new.py", "a = 1\n")
    repo.commit()
    repo.git("update-index", "--assume-unchanged", "lib/text.py")
    repo.append("lib/text.py", "# hidden\n")
    land(repo, "work")
    assert not repo.git("log", "--all", "-S# hidden")
    other = repo.worktree("other")
    other.append("lib/text.py", "# theirs\n")
    repo.ctx("land", "other", "--onto", "work", "--yes", code=1)
    assert repo.read("lib/text.py").endswith("# hidden\n")


def test_what_a_sparse_checkout_leaves_out_is_not_deleted(repo, work):
    work.git("sparse-checkout", "set", "app")
    repo.append("lib/text.py", "# main\n")
    repo.commit()
    land(repo, "work", "--remove")
    assert repo.git("diff", "--name-only", "main^", "main") == "new.py" and not work.root.exists()


def test_work_that_differs_from_main_only_in_white_space_has_not_landed(repo):
    work = repo.worktree("work")
    for checkout, indent in ((work, "  "), (repo, "    ")):
        checkout.replace("app/tax.py", "return 20", f"{indent}return 20")
        checkout.commit()
    assert "conflicts with main" in refused(repo, work)


def test_a_failed_landing_puts_back_what_it_can_and_names_the_rest(repo, work):
    configure(repo, checks=["git init -q nested; echo more >> edited.py; false"])
    repo.write("edited.py", "b = 2\n")
    repo.write("other.py", "c = 3\n")
    repo.commit()
    before = checkout_state(work)[:3]
    error = repo.ctx("land", "work", "--yes", code=1).err
    assert "failed on the result" in error and f"edited.py in {work.root} changed during" in error
    assert work.git("status", "-s").split("\n") == ["?? edited.py", "?? nested/"]
    assert checkout_state(work)[:3] == before


def test_a_branch_with_an_upstream_outlives_its_worktree(repo, work):
    repo.git("branch", "shared", "work")
    work.git("branch", "-qu", "shared")
    assert "the branch work stays" in land(repo, "work", "--remove")
    assert not work.root.exists() and repo.git("branch", "--list", "work")
