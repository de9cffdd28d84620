import os

import pytest

from ctx_tui.state.code import diff
from ctx_tui.state.review import store
from support.crash import forked, obey_permissions
from support.repo import Repo
from support.review import files, hooked, show


def summary(repo, *arguments):
    return {path: (f["status"], f["added"], f["removed"]) for path, f in files(repo, *arguments).items()}


def test_everything_since_the_merge_base_is_listed_and_nothing_of_gits_is_touched(repo):
    work = repo.worktree("work")
    repo.write("on_main.txt", "later\n")
    repo.commit()
    work.replace("app/tax.py", "20", "21")
    work.commit()
    work.write("staged.py", "a = 1\n")
    work.git("add", "staged.py")
    work.git("mv", "lib/text.py", "lib/words.py")
    work.append("Makefile", "x:\n")
    work.remove("app/cart.py")
    work.write('new folder/é "odd"\n.txt', "one\ntwo")
    work.write("logo.png", b"\x89PNG\0\0")
    (work.root / "staged.py").chmod(0o755)
    (work.root / "link").symlink_to("/etc/passwd")
    before = {path: path.read_bytes() for path in (repo.root / ".git").rglob("*") if path.is_file()}

    assert summary(repo, "work") == {
        "app/tax.py": ("modified", 1, 1),
        "staged.py": ("added", 1, 0),
        "lib/words.py": ("renamed", 0, 0),
        "Makefile": ("modified", 1, 0),
        "app/cart.py": ("deleted", 0, 5),
        'new folder/é "odd"\n.txt': ("added", 2, 0),
        "logo.png": ("added", 0, 0),
        "link": ("added", 1, 0),
    }
    about = {path: file["about"] for path, file in files(work).items() if file["about"]}
    assert about == {
        "lib/words.py": "was lib/text.py",
        "logo.png": "binary, 6 bytes",
        "staged.py": "executable",
        "link": "a symlink",
    }
    assert {path: path.read_bytes() for path in (repo.root / ".git").rglob("*") if path.is_file()} == before
    assert repo.git("status", "--porcelain") == ""


def test_files_that_change_type_keep_the_others_counts_right(repo):
    repo.remove("Makefile")
    (repo.root / "Makefile").symlink_to("app/tax.py")
    repo.remove("lib/text.py")
    (repo.root / "lib").rmdir()
    repo.write("lib", "diff --git a/x b/x\n--- a\n+++ b\n")
    repo.remove("app/cart.py")
    repo.write("app/cart.py/inner.txt", "x\n")
    assert summary(repo) == {
        "Makefile": ("modified", 1, 4),
        "app/cart.py": ("deleted", 0, 5),
        "app/cart.py/inner.txt": ("added", 1, 0),
        "lib": ("added", 3, 0),
        "lib/text.py": ("deleted", 0, 2),
    }


def test_a_repository_with_no_commit_and_a_branch_with_no_worktree(repo, tmp_path):
    empty = Repo(tmp_path / "empty")
    empty.write("a.txt", "a\n")
    empty.git("init", "-q")
    assert summary(empty) == {"a.txt": ("added", 1, 0)}
    repo.git("switch", "-qc", "side")
    repo.write("side.txt", "s\n")
    repo.commit()
    assert list(files(repo)) == ["side.txt"]
    repo.git("switch", "-q", "main")
    repo.write("mine.txt", "m\n")
    assert list(files(repo, "side")) == ["side.txt"]


def test_upstream_commits_that_local_main_lacks_are_no_part_of_the_work(repo):
    clone = repo.clone("clone")
    repo.write("upstream.txt", "u\n")
    repo.commit()
    clone.git("fetch", "-q")
    clone.git("switch", "-qc", "work", "origin/main")
    clone.write("work.txt", "w\n")
    assert list(files(clone)) == ["work.txt"]


def test_a_worktree_inside_the_checkout_is_not_its_change_but_another_repository_is_named(repo):
    repo.git("worktree", "add", "-q", "--detach", ".claude/worktrees/one")
    repo.git("init", "-q", "cloned")
    assert {path: file["about"] for path, file in files(repo).items()} == {"cloned": "not read"}


def test_past_the_stated_sizes_a_file_is_listed_and_not_drawn(repo, monkeypatch):
    monkeypatch.setattr(store, "MAX_FILE_BYTES", 2 * diff.MAX_DRAWN_BYTES)
    repo.write("large.txt", "line\n" * 300_000)
    repo.write("huge.txt", "line\n" * 500_000)
    about = {path: file["about"] for path, file in files(repo).items()}
    assert about == {"large.txt": "too large to draw, 1,500,000 bytes", "huge.txt": "not read"}


def test_it_works_where_the_clone_cannot_be_written(repo):
    repo.write("new.txt", "n\n")
    repo.root.chmod(0o555)

    def look():
        obey_permissions()
        assert list(files(repo)) == ["new.txt"]

    assert forked(look)() == 0
    assert not (repo.root / ".ctx").exists()


def test_an_uncommitted_ticket_leads_to_its_agents_worktree(project):
    agent = hooked(project, "elsewhere")
    project.ticket("Fix rounding", "review", agent="builder")
    agent.repo.replace("app/tax.py", "20", "21")
    agent.repo.write("uv.lock", "x\n")
    for name in ("fix_rounding", "builder", "elsewhere"):
        answer = show(project, name)
        assert answer["worktree"] == str(agent.repo.root)
        assert [(f["path"], f["folded"]) for f in answer["files"]][:2] == [
            ("app/tax.py", None),
            ("uv.lock", "generated"),
        ]
    detail = project.ctx("ticket", "show", "fix_rounding").out
    assert "1 file, +1 -1, on elsewhere" in detail
    assert "+    return 21" in detail


@pytest.mark.parametrize("commit", [("add", "-A"), ("add", "-u")])
def test_in_a_shared_checkout_it_is_all_since_the_work_began_with_authors_where_known(project, commit):
    agent = hooked(project)
    project.ticket("Fix rounding", "review", agent="builder")
    project.replace("app/tax.py", "20", "21")
    agent.edit("app/tax.py", "result")
    project.git(*commit)
    project.git("commit", "-qm", "Work")
    project.append("lib/text.py", "# by a script\n")
    touched = {path: file["touched_by"] for path, file in files(project, "fix_rounding").items()}
    assert touched == {"app/tax.py": ["builder"], "lib/text.py": []}
    folded = {file["folded"] for file in show(project, "fix_rounding")["files"]}
    assert folded == {None, "bookkeeping"}


def test_generated_files_fold_unless_the_change_itself_says_so(repo):
    repo.write(".gitattributes", "api.py linguist-generated\n")
    repo.write("api.py", "x = 1\n")
    assert "api.py" in files(repo)
    repo.commit()
    repo.write("api.py", "x = 2\n")
    assert files(repo) == {}


def test_bad_targets_are_named(repo, tmp_path):
    assert "nothing is no open ticket, agent, branch" in repo.ctx("review", "show", "nothing", code=2).err
    os.mkdir(tmp_path / "plain")
    assert "git init" in Repo(tmp_path / "plain").ctx("review", "show", code=2).err
