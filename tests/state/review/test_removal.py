"""Removing a landed worktree later, when anything may have happened to it."""

import pytest

from ctx_tui.state.actions import landed_worktrees, workplace
from ctx_tui.state.hosts.registry import HOSTS
from support.review import configure, land
from support.screen import running


def landed(repo, name="w", *options):
    worktree = repo.worktree(name)
    worktree.write(f"{name}.py", "rate = 1\n")
    worktree.commit()
    land(repo, name, *options)
    return worktree


def why_it_stays(repo):
    (removal,) = landed_worktrees.kept_worktrees(repo.context())
    assert not removal.takes
    return removal.why_it_stays


@pytest.mark.parametrize("branch", ["release", "other"])
def test_a_worktree_that_is_now_on_another_branch_is_not_offered(repo, branch):
    repo.git("branch", "release")
    repo.git("branch", "other")
    worktree = landed(repo, "w", "--onto", "release")
    assert len(landed_worktrees.kept_worktrees(repo.context())) == 1
    worktree.git("checkout", "-q", branch)
    assert landed_worktrees.kept_worktrees(repo.context()) == []


def test_the_branch_that_work_landed_on_never_goes(repo):
    repo.git("branch", "release")
    worktree = landed(repo, "w", "--onto", "release")
    (shown,) = landed_worktrees.kept_worktrees(repo.context())
    worktree.git("checkout", "-q", "release")
    now = landed_worktrees.removal_of(repo.context(), shown.target, shown.note)
    landed_worktrees.remove(repo.context(), now)
    assert not worktree.root.exists()
    assert repo.git("show", "release:w.py").strip() == "rate = 1"


def test_it_stays_once_its_landing_has_been_reset_away(repo):
    configure(repo, commits="keep")
    repo.commit()
    landed(repo)
    repo.git("reset", "--hard", "HEAD~1")
    assert "has commits that are not on main" in why_it_stays(repo)


def test_it_stays_for_an_edit_that_is_only_in_its_index(repo):
    worktree = landed(repo)
    worktree.write("w.py", "rate = 2\n")
    worktree.git("add", "w.py")
    worktree.write("w.py", "rate = 1\n")
    assert "still holds w.py" in why_it_stays(repo)


def test_it_stays_for_a_worktree_in_a_folder_that_it_ignores(repo):
    repo.write(".gitignore", "build/\n")
    repo.commit()
    worktree = landed(repo)
    repo.git("worktree", "add", "-q", "-b", "inner", str(worktree.root / "build/inner"))
    assert "holds another worktree" in why_it_stays(repo)


async def test_one_that_must_stay_does_not_keep_the_others(repo):
    first, second = landed(repo, "a"), landed(repo, "b")
    async with running(repo.root, (200, 40)) as app:
        await app.press("X")
        await app.sees("[x] a", "[x] b")
        first.write("late.py", "rate = 3\n")
        await app.press("enter")
        await app.sees("late.py")
    assert (first.root.exists(), second.root.exists()) == (True, False)


@pytest.mark.parametrize("is_edited", [False, True])
def test_our_copy_of_uncommitted_host_settings_keeps_a_worktree_only_if_it_was_edited(project, is_edited):
    project.ctx("agent", "enable", "codex", "--yes")
    workspace = project.context().workspace
    place = workplace.choose(workspace, "work")
    workplace.make(workspace, place, HOSTS["codex"])
    (place.root / "new.py").write_text("a = 1\n")
    assert (place.root / ".codex/hooks.json").exists()
    if is_edited:
        (place.root / ".codex/config.toml").write_text("model = 'mine'\n")
    land(project, "work", "--remove")
    assert place.root.exists() == is_edited
