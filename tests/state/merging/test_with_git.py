import os
import shutil
import subprocess

import pytest

from support.boards import ATTENTION


def attempt(repo, *arguments, **env):
    return subprocess.run(
        ["git", *arguments], cwd=repo.root, capture_output=True, text=True, env=os.environ | env
    )


def diverge(repo, ours, theirs):
    repo.git("checkout", "-qb", "side")
    theirs()
    repo.commit()
    repo.git("checkout", "-q", "main")
    ours()
    repo.commit()


def names(repo):
    return sorted(row.key for row in repo.context().boards.attention)


@pytest.fixture
def two_tickets(project):
    diverge(project, lambda: project.ticket("Left"), lambda: project.ticket("Right"))
    return project


def unregister(repo):
    repo.git("config", "--remove-section", "merge.ctx-tui")


@pytest.mark.parametrize("command", [["init"], ["agent", "enable", "codex", "--yes"]])
def test_a_teammate_registers_the_driver_in_their_clone(two_tickets, command):
    clone = two_tickets.clone("clone")
    clone.ctx(*command)
    clone.commit()
    clone.git("merge", "--no-edit", "origin/side")
    assert names(clone) == ["left", "right"]
    assert clone.problem_codes() == set()


def test_registering_leaves_nothing_to_commit_and_happens_once(project):
    clone = project.clone("clone")
    assert "Registered the merge driver" in clone.ctx("init").out
    assert clone.git("status", "--porcelain") == ""
    assert clone.json("init")["edits"] == []


@pytest.mark.parametrize("program", [None, "#!/bin/sh\necho Traceback >&2; exit 1\n"], ids=["gone", "broken"])
def test_without_the_program_git_merges_by_lines_and_says_nothing_of_us(project, tmp_path, program):
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    if program:
        (folder / "ctx-tui").write_text(program)
        (folder / "ctx-tui").chmod(0o755)

    def change(title, old, new):
        project.ticket(title)
        project.replace(".slate/read-next.md", old, new)

    diverge(
        project,
        lambda: change("Left", "# Read next", "# Next"),
        lambda: change("Right", "Landmines", "Traps"),
    )
    done = attempt(project, "merge", "side", PATH=str(folder))
    assert done.stderr == ""
    assert project.git("diff", "--name-only", "--diff-filter=U") == ATTENTION
    assert "Traps" in project.read(".slate/read-next.md")
    project.ctx("board", "repair", "--yes")
    assert names(project) == ["left", "right"]


@pytest.mark.parametrize(
    ("then", "style"),
    [("nothing", "zdiff3"), ("edit", "merge"), ("edit", "diff3"), ("add", "merge"), ("commit", "merge")],
)
def test_repair_settles_markers_at_any_stage(two_tickets, style, then):
    repo = two_tickets
    unregister(repo)
    assert attempt(repo, "-c", f"merge.conflictStyle={style}", "merge", "side").returncode == 1
    assert "`ctx-tui board repair` fixes" in repo.ctx("board", "check", code=1).out
    if then == "edit":
        repo.replace(ATTENTION, "| Right |", "| Edited by hand |")
    elif then == "add":
        repo.git("add", "-A")
    elif then == "commit":
        repo.commit()
    repo.ctx("board", "repair", "--yes")
    assert names(repo) == ["left", "right"]
    assert repo.problem_codes() == set()
    assert ("Edited by hand" in repo.read(ATTENTION)) == (then == "edit")


@pytest.mark.parametrize("driver", [True, False])
def test_only_the_disputed_cell_is_left_and_repair_says_where(project, driver):
    path = project.ticket("Shared")
    project.commit()

    def work(agent):
        project.ctx("ticket", "priority", "shared", "p0" if agent == "left" else "p3")
        project.ctx("ticket", "note", "shared", "--type", "PLAN", "--claim", f"From {agent}.")
        project.ticket(agent)

    diverge(project, lambda: work("left"), lambda: work("right"))
    if not driver:
        unregister(project)
    assert attempt(project, "merge", "side").returncode == 1
    assert f"{path}:9: both sides changed this" in project.ctx("board", "repair", "--yes").out
    assert project.json("board", "repair", "--yes")["edits"] == []
    project.replace(
        path, "<<<<<<< ours\n- Priority: p0\n=======\n- Priority: p3\n>>>>>>> theirs\n", "- Priority: p0\n"
    )
    assert project.json("board", "repair", "--yes")["edits"] == []
    assert project.read(path).count("CLAIM: From") == 2
    assert project.problem_codes() == set()


@pytest.mark.parametrize("driver", [True, False])
@pytest.mark.parametrize("lookalike", [True, False])
def test_a_note_follows_a_ticket_whose_move_git_cannot_follow(project, lookalike, driver):
    path = project.ticket("Fix it")
    project.commit()

    def grow_and_close():
        project.ctx("ticket", "note", "fix_it", "--type", "PLAN", "--claim", "At length. " * 300)
        project.ctx("ticket", "accept", "fix_it", "--yes")
        if lookalike:
            project.ticket("Fix that")

    diverge(
        project,
        grow_and_close,
        lambda: project.ctx("ticket", "note", "fix_it", "--type", "RISK", "--claim", "Late word."),
    )
    if not driver:
        unregister(project)
    attempt(project, "merge", "--no-commit", "side")
    project.ctx("board", "repair", "--yes")
    holding = [name for name, data in project.files("context_compass").items() if b"Late word." in data]
    assert holding == [path.replace("tasks/", "tasks/completed/")]
    assert project.problem_codes() == set()


def test_a_title_that_another_branch_has_used_gets_another_id(project):
    diverge(project, lambda: project.ticket("Same"), lambda: project.ticket("Same"))
    project.git("merge", "--no-edit", "side")
    assert names(project) == ["same", "same_2"]


def test_one_id_from_two_clones_becomes_one_ticket_with_both_objectives(project):
    clone = project.clone("clone")
    for repo, objective in ((project, "Round up."), (clone, "Log it.")):
        made = repo.json("ticket", "new", "Same", "--objective", objective)
        repo.commit()
    project.git("pull", "--no-rebase", "--no-edit", str(clone.root), "main")
    assert "Round up.\nLog it.\n" in project.read(f"context_compass/{made['path']}")
    assert names(project) == ["same"]


def test_two_branches_that_each_sync_the_docs_merge(project):
    def add(package):
        project.write(f"{package}/main.py", "VALUE = 1\n")
        project.ctx("docs", "sync")

    diverge(project, lambda: add("web"), lambda: add("zoo"))
    project.git("merge", "--no-edit", "side")
    project.ctx("docs", "sync")
    assert [project.read(".slate/modules.md").count(f"| `{name}/`") for name in ("web", "zoo")] == [1, 1]


def test_an_install_with_odd_characters_in_its_path_is_covered(project):
    folder = 'my [app] "é"'
    (project.root / folder).mkdir()
    project.git("mv", "context_compass", folder)
    project.ctx("init")
    assert project.git("check-attr", "merge", f"{folder}/{ATTENTION}").endswith("merge: ctx-tui")
