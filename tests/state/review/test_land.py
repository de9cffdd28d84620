"""Landing. The first tests are the bugs that users of other tools have hit."""

import shutil
import subprocess

import pytest

from ctx_tui.state.actions import land as actions
from ctx_tui.state.actions import landed_worktrees
from ctx_tui.state.actions.review import find_target
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.review.running import Cancelled, JobWatcher
from support.repo import Repo
from support.review import checkout_state, configure, git_hook, hooked, land, refused, sign_commits


@pytest.fixture
def work(repo):
    """One commit, then a staged, an unstaged and an untracked edit. Main has moved on."""
    made = repo.worktree("work")
    made.replace("app/tax.py", "return 20", "return 21")
    made.commit("Raise the rate")
    made.write("staged.py", "a = 1\n")
    made.git("add", "staged.py")
    made.append("app/cart.py", "# unstaged\n")
    made.write("untracked.py", "b = 2\n")
    repo.write("other.py", "c = 3\n")
    repo.commit("Other work")
    return made


WORK = ["app/cart.py", "app/tax.py", "staged.py", "untracked.py"]


def landed_files(repo, commit="main"):
    return repo.git("diff", "--name-only", f"{commit}^", commit).split()


def subjects(repo):
    return repo.git("log", "--format=%s", "main").split("\n")


def failing_git(repo, *arguments):
    assert subprocess.run(["git", *arguments], cwd=repo.root, capture_output=True).returncode


def test_the_humans_edits_stay_as_they_were_staged_or_not_and_none_is_swept_in(repo, work):
    repo.git("config", "merge.autoStash", "true")
    repo.append("lib/text.py", "# staged\n")
    repo.git("add", "lib/text.py")
    repo.append("lib/text.py", "# unstaged\n")
    repo.write("notes.txt", "mine\n")
    repo.write(".git/info/exclude", ".env\n")
    repo.write(".env", "KEY=1\n")
    own = [repo.git(*words.split()) for words in ("status -s --ignored", "diff", "diff --cached")]
    land(repo, "work")
    assert landed_files(repo) == WORK and subjects(repo)[:2] == ["Raise the rate", "Other work"]
    repo.git("clean", "-qfdx", ".ctx")
    assert [repo.git(*words.split()) for words in ("status -s --ignored", "diff", "diff --cached")] == own
    assert "return 21" in repo.read("app/tax.py") and not repo.git("stash", "list")
    assert work.git("rev-parse", "work") == repo.git("rev-parse", "main") and not work.git("status", "-s")


@pytest.mark.parametrize("how", ["unstaged", "staged", "untracked", "ignored"])
def test_a_file_of_the_humans_in_the_way_stops_it(repo, work, how):
    repo.git("config", "merge.autoStash", "true")
    path = "app/tax.py" if "staged" in how else "untracked.py"
    repo.write(path, "mine\n")
    if how == "staged":
        repo.git("add", path)
    if how == "ignored":
        repo.write(".gitignore", f"{path}\n")
    assert f"would overwrite your own {path}" in refused(repo, work)


def test_the_ticket_stays_open_unless_the_commit_is_on_main(project):
    project.ticket(status="review")
    work = project.worktree("fix_rounding")
    work.write("new.py", "a = 1\n")
    git_hook(project, "reference-transaction", '[ "$1" != prepared ] || ! grep -q " refs/heads/main$"')
    before = checkout_state(project)
    error = project.ctx("land", "fix_rounding", "--yes", code=1).err
    assert "Nothing has landed" in error
    assert "accept" in dict(project.inbox()) and checkout_state(project) == before


def test_a_ticket_that_cannot_be_closed_does_not_hide_that_the_work_has_landed(project):
    ticket, work = project.ticket(status="review"), project.worktree("fix_rounding")
    work.write("new.py", "a = 1\n")
    sound = project.read(ticket)
    git_hook(project, "post-merge", f"printf '<<<<<<< a\\n=======\\n>>>>>>> b\\n' >> {project.root / ticket}")
    error = project.ctx("land", "fix_rounding", "--yes", code=1).err
    assert f"The work is on main as {project.git('rev-parse', 'main')[:7]}" in error
    project.write(ticket, sound)
    land(project, "fix_rounding")
    assert landed_files(project) == ["new.py"]
    assert len(project.status()["closed"]) == 1


def test_our_dirty_boards_block_nothing_and_never_land(project):
    agent = hooked(project, "fix_rounding")
    ticket = project.ticket(status="review", agent="builder")
    agent.repo.write("new.py", "a = 1\n")
    agent.repo.write("context_compass/artifacts/log.txt", "3 passed\n")
    agent.repo.commit("Round once")
    land(project, "fix_rounding")
    assert landed_files(project) == ["new.py"] and not (project.root / ticket).exists()
    assert project.read("context_compass/artifacts/log.txt") == "3 passed\n"
    assert "accept" not in dict(project.inbox())
    assert "has landed on main" in str(agent.send("result", tool_name="Read"))
    assert "Tell it that this is undone" in project.ctx("undo", "--yes").out
    assert not (project.root / "new.py").exists()


def test_a_target_that_is_checked_out_elsewhere_or_nowhere(repo, work):
    repo.git("checkout", "-qb", "side")
    repo.git("worktree", "add", "-q", "../elsewhere", "main")
    elsewhere = Repo(repo.root.parent / "elsewhere")
    land(repo, "work")
    assert "return 21" in elsewhere.read("app/tax.py") and not elsewhere.git("status", "-s")
    repo.git("worktree", "remove", "../elsewhere")
    work.write("more.py", "d = 4\n")
    land(repo, "work", "--onto", "main")
    assert landed_files(repo) == ["more.py"] and "return 20" in repo.read("app/tax.py")


def test_upstream_commits_stay_out_of_the_squash_and_nothing_is_pushed(repo):
    clone = repo.clone("clone")
    repo.write("upstream.py", "a = 1\n")
    repo.commit("Upstream")
    clone.git("fetch", "-q")
    work = clone.worktree("work")
    work.git("merge", "-q", "origin/main")
    work.write("new.py", "b = 2\n")
    clone.commit("Diverge")
    assert "have diverged" in refused(clone, work)
    clone.git("reset", "-q", "--hard", "HEAD^")
    land(clone, "work")
    assert landed_files(clone) == ["new.py"] and subjects(clone)[1] == "Upstream" == subjects(repo)[0]


def test_conflict_markers_never_land(repo, work):
    work.write("untracked.py", "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n")
    assert "untracked.py holds merge conflict markers" in refused(repo, work)


@pytest.mark.parametrize("where", ["main", "work"])
def test_a_rebase_that_the_user_began_is_left_open(repo, work, where):
    work.commit()
    checkout = repo if where == "main" else work
    failing_git(checkout, "rebase", "--exec", "false", "HEAD^")
    assert "in the middle of a rebase" in refused(repo, work)
    checkout.git("rebase", "--continue")


@pytest.mark.parametrize("style", ["squash", "keep"])
def test_a_commit_that_fails_leaves_nothing_half_done(repo, work, style):
    configure(repo, commits=style)
    git_hook(repo, "pre-commit", "echo No trailing spaces; exit 1")
    assert "`git commit` failed" in refused(repo, work)


def test_removal_spares_another_repository_at_the_worktrees_path(repo, work):
    land(repo, "work")
    [shown] = landed_worktrees.kept_worktrees(context := repo.context())
    shutil.rmtree(work.root)
    stranger = Repo.create(work.root)
    with pytest.raises(Refusal, match="another repository"):
        landed_worktrees.remove(context, shown)
    repo.ctx("land", "work", "--yes", "--remove", code=None)
    assert "app/tax.py" in stranger.files() and stranger.git("log", "--oneline")


@pytest.mark.parametrize("edited_since", [False, True])
def test_a_branch_that_was_squashed_by_hand_is_known_to_have_landed(repo, work, edited_since):
    work.commit()
    repo.git("merge", "-q", "--squash", "work")
    repo.commit("Squashed")
    if edited_since:
        repo.replace("app/tax.py", "return 21", "return 22")
        repo.commit()
    before = repo.git("rev-parse", "main")
    assert "It was on main already" in land(repo, "work", "--remove")
    assert repo.git("rev-parse", "main") == before and not work.root.exists()


def test_neither_a_sessions_end_nor_a_landing_removes_a_worktree_unasked(project):
    agent = hooked(project, "work")
    agent.repo.write("new.py", "a = 1\n")
    agent.repo.commit()
    before = checkout_state(agent.repo)
    agent.send("SessionEnd", reason="other")
    assert checkout_state(agent.repo) == before
    assert "and the branch work" in land(project, "work") and agent.repo.root.exists()


def test_a_worktree_stays_while_a_session_needs_it_or_it_holds_an_ignored_file(project):
    agent = hooked(project, "work")
    agent.repo.write("new.py", "a = 1\n")
    project.append(".git/info/exclude", ".env\n")
    agent.repo.write(".env", "KEY=1\n")
    assert "builder is still running" in land(project, "work", "--remove")
    agent.send("SessionEnd", reason="other")
    assert "still holds .env" in land(project, "work", "--remove")
    agent.repo.remove(".env")
    land(project, "work", "--remove")
    assert not agent.repo.root.exists() and not project.git("branch", "--list", "work")


def test_a_conflict_changes_nothing_and_can_be_handed_to_the_agent(project):
    agent = hooked(project, "work")
    agent.repo.replace("app/tax.py", "return 20", "return 21")
    project.replace("app/tax.py", "return 20", "return 22")
    project.commit()
    assert "conflicts with main in app/tax.py" in refused(project, agent.repo)
    project.ctx("land", "work", "--yes", "--hand-back", code=1)
    assert "rebase it on main" in str(agent.send("result", tool_name="Read"))


def test_the_checks_run_on_the_rebased_result_and_are_the_home_checkouts(repo, work):
    configure(repo, checks=["test ! -e other.py"])
    repo.commit()
    assert "`test ! -e other.py` failed on the result" in refused(repo, work)
    configure(repo, checks=["test -e other.py -a -e untracked.py"])
    repo.commit()
    work.write(".ctx/config.toml", repo.read(".ctx/config.toml"))
    land(repo, "work")
    assert landed_files(repo) == WORK


def test_commits_can_be_kept_with_their_authors(repo, work):
    configure(repo, commits="keep")
    work.git("commit", "-qm", "Stage", "--author", "Agent <agent@example.invalid>")
    land(repo, "work", "--message", "The rest")
    assert repo.git("log", "-4", "--format=%s, %an").split("\n") == [
        *("The rest, Tester", "Stage, Agent", "Raise the rate, Tester", "Other work, Tester")
    ]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")
@pytest.mark.parametrize("style", ["squash", "keep"])
def test_the_users_hooks_and_signing_apply(repo, work, tmp_path, style):
    configure(repo, commits=style)
    sign_commits(repo, tmp_path / "key")
    git_hook(repo, "commit-msg", 'printf "\\nTicket: 7\\n" >> "$1"')
    git_hook(repo, "post-merge", f"touch {tmp_path}/merged")
    before = repo.git("rev-parse", "main")
    land(repo, "work")
    assert all(
        "SSH SIGNATURE" in repo.git("cat-file", "commit", each)
        for each in repo.git("rev-list", f"{before}..main").split()
    )
    assert "Ticket: 7" in repo.git("log", "-1") and (tmp_path / "merged").exists()


def test_the_users_hooks_judge_commits_that_are_kept_too(repo, work):
    configure(repo, commits="keep")
    work.commit()
    git_hook(repo, "pre-rebase", "echo Not on this branch; exit 1")
    assert "pre-rebase" in refused(repo, work)


def test_a_branch_with_no_worktree_is_checked_in_one_that_is_thrown_away(repo, work):
    work.commit()
    repo.git("worktree", "remove", str(work.root))
    configure(repo, checks=["test -e other.py -a -e untracked.py"])
    land(repo, "work")
    assert landed_files(repo) == WORK and len(repo.git("worktree", "list").split("\n")) == 1


@pytest.mark.parametrize("moment", ["before", "Committing"])
def test_what_lands_is_what_was_shown(repo, work, moment):
    def edit(line):
        if line == moment:
            work.write("late.py", "unseen\n")

    context, before = repo.context(), repo.git("rev-parse", "main")
    shown = actions.preview(context, find_target(context, "work"))
    edit("before")
    with pytest.raises(Conflict, match="changed"):
        actions.land(context, shown, JobWatcher(edit))
    assert repo.git("rev-parse", "main") == before
    assert work.read("late.py") == "unseen\n" and work.git("branch", "--show-current") == "work"


def test_a_commit_on_main_meanwhile_is_never_dropped_and_cancelling_changes_nothing(repo, work):
    context, before = repo.context(), checkout_state(work)
    shown = actions.preview(context, find_target(context, "work"))
    watcher = JobWatcher(lambda line: line == "Committing" and watcher.cancelled.set())
    with pytest.raises(Cancelled):
        actions.land(context, shown, watcher)
    with pytest.raises(Conflict, match="main moved"):
        actions.land(
            context, shown, JobWatcher(lambda line: line == "Committing" and repo.commit("Meanwhile"))
        )
    assert subjects(repo)[0] == "Meanwhile" and checkout_state(work) == before


def test_undo_takes_it_back_with_its_ticket_and_the_work_stays_reachable(project):
    ticket = project.ticket(status="review")
    work = project.worktree("fix_rounding")
    work.write("new.py", "a = 1\n")
    project.append("lib/text.py", "# mine\n")
    before = project.git("rev-parse", "main"), project.read(ticket), project.read("lib/text.py")
    land(project, "fix_rounding", "--remove")
    project.ctx("undo", "--yes")
    assert (project.git("rev-parse", "main"), project.read(ticket), project.read("lib/text.py")) == before
    assert "new.py" not in project.files() and project.git("show", "fix_rounding:new.py") == "a = 1"


@pytest.mark.parametrize(
    ("then", "why"), [("commit", "has moved on"), ("push", "pushed"), ("edit", "your own")]
)
def test_undo_is_refused_once_something_follows(repo, work, then, why):
    land(repo, "work")
    if then == "commit":
        repo.commit()
    elif then == "push":
        repo.git("update-ref", "refs/remotes/origin/main", "main")
    else:
        repo.append("untracked.py", "# mine\n")
    before = checkout_state(repo)
    assert why in repo.ctx("undo", "--yes", code=1).err and checkout_state(repo) == before


def test_check_writes_nothing_and_an_agent_may_not_land(project):
    agent = hooked(project, "work")
    agent.repo.write("new.py", "a = 1\n")
    before = checkout_state(project), checkout_state(agent.repo)
    assert "Nothing was written" in project.ctx("land", "work", "--check").out
    assert agent.shell("ctx-tui land work --yes")
    assert (checkout_state(project), checkout_state(agent.repo)) == before
