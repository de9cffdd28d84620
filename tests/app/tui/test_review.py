"""The review screen, by keys."""

from contextlib import asynccontextmanager

import pytest

from ctx_tui.app.tui import review_loader
from ctx_tui.app.tui.screens import review as review_screen
from ctx_tui.app.tui.screens.review import ReviewScreen
from support.agent import Agent
from support.review import checkout_state, configure, hooked, land, show
from support.screen import running

LONG = "".join(f"line_{number} = {number}\n" for number in range(1, 121))


@pytest.fixture
def agent(project):
    """It has changed three files in its worktree, and asks for review."""
    project.write("long.py", LONG)
    project.write("README.md", "Orders use `cart.total`.\n")
    project.commit()
    made = hooked(project, "fix_rounding")
    project.ticket(status="review", agent="builder")
    made.repo.write("long.py", LONG.replace("= 30\n", "= 'thirty'\n").replace("= 90\n", "= 'ninety'\n"))
    made.repo.replace("app/tax.py", "return 20", "return 21")
    made.repo.write("new.py", "print('[red]text[/] \x1b]0;title\x07')\n")
    return made


@asynccontextmanager
async def reviewing(repo, size=(140, 40)):
    async with running(repo.root, size) as app:
        await app.press("2", "D")
        await app.sees("Proof")
        yield app


def cursor_line(app):
    """Its row on the screen, and its text."""
    top, diff = app.app.screen.diff.region.y, app.app.screen.diff.region
    rows = (line[diff.x : diff.right] for line in app.text.split("\n")[top : diff.bottom])
    return next((number, line) for number, line in enumerate(rows) if "▌" in line)


async def test_reading_by_hunk_file_search_and_fold_at_80x24(project, agent, monkeypatch):
    opened = []
    monkeypatch.setattr(review_screen, "edit_file", lambda app, path, line, root: opened.append((path, line)))
    async with reviewing(project, (80, 24)) as app:
        await app.sees("3 files", "-     return 20", "+     return 21", "no test, lint or build run was seen")
        await app.press("]")
        assert "line_30 = 30" in cursor_line(app)[1] and "line_35" not in app.text
        await app.press("j", "j", "j", "j", "j", "enter")
        await app.sees("line_35")
        await app.press("/", *"ninety", "enter", "e")
        assert opened == [(agent.repo.root / "long.py", 90)]
        await app.press("w")
        assert "= 90" in cursor_line(app)[1] and "'ninety'" in cursor_line(app)[1]
        await app.press("}")
        await app.sees("[red]text[/]")
        assert "\x1b" not in app.text
        await app.press("escape", "escape")
        await app.wait(lambda: app.app.screen is app.board)


async def test_it_stays_live_without_moving_and_never_marks_what_was_not_seen(project, agent):
    async with reviewing(project) as app:
        await app.press("space", "]")
        await app.sees("1/3 reviewed")
        before = cursor_line(app)[0]
        agent.repo.write("long.py", "import os\n" * 7 + agent.repo.read("long.py"))
        agent.repo.write("a_first.py", "a = 1\n")
        await app.sees("changed while you were reading", "1/4 reviewed")
        assert cursor_line(app)[0] == before and "line_90 = 90" in cursor_line(app)[1]
        await app.press("space")
        await app.sees("Look again")
        await app.press("space")
        await app.sees("2/4 reviewed")
        agent.repo.replace("app/tax.py", "21", "22")
        await app.sees("1/4 reviewed")
    assert [file["path"] for file in show(project, "fix_rounding")["files"] if file["reviewed"]] == [
        "long.py"
    ]


async def test_a_round_of_comments_goes_out_and_only_what_followed_is_shown(project, agent):
    def stored():
        return [(c["line"], c["end_line"], c["text"]) for c in show(project, "fix_rounding")["comments"]]

    async with reviewing(project) as app:
        await app.press("j", "v", "j", "c", *"Too high")
        await app.app.screen.settled()
        assert stored() == [(5, 6, "Too high")]
        await app.press("enter", "}", "C", *"Why?", "enter", "S")
        await app.sees("Send round 1 to builder", "enter confirm")
        await app.press("enter")
        await app.sees("sent  on the file")
        told = str(agent.send("result", tool_name="Read"))
        first = show(project, "fix_rounding")["comments"][0]["id"]
        assert f"[{first}] app/tax.py:5-6" in told and "return 21" in told and "Why?" in told
        project.ctx("review", "reply", first, "It is the law.", "--author", "builder")
        agent.repo.append("new.py", "answered = True\n")
        await app.press("s")
        await app.sees("since round 1 · 1 file · +1 -0")
        await app.press("s", "m")
        await app.sees("builder: It is the law.")
        await app.press("p")
        await app.sees("app/tax.py:5-6", "enter confirm")
        await app.press("enter")
        await app.loses("enter confirm")
        await app.press("x")
        await app.sees("resolved")
    assert ("approve", "Too high") in project.inbox()
    assert [each["state"] for each in show(project, "fix_rounding")["comments"]] == ["resolved", "sent"]


async def test_a_stale_sentence_and_a_disturbed_claim_stand_beside_their_hunks(project, agent):
    project.ctx("proposal", "approve", project.propose(), "--yes")
    agent.repo.replace("app/cart.py", "def total", "def cart")
    async with reviewing(project) as app:
        await app.sees("README.md:1")
        for code, warning in (("def cart", "README.md:1"), ("return 21", "approved claim “Tax is 20”")):
            await app.press("m")
            row, line = cursor_line(app)
            assert warning in line and code in app.text.split("\n")[app.app.screen.diff.region.y + row - 1]


async def test_checks_run_once_approved_with_live_output_and_can_be_cancelled(project, agent, tmp_path):
    configure(
        project,
        checks=[f"touch {tmp_path}/ran; echo beg''un; until [ -e {tmp_path}/go ]; do sleep 0.1; done"],
    )
    async with reviewing(project) as app:
        await app.press("t")
        await app.sees("approve and run")
        assert not (tmp_path / "ran").exists()
        await app.press("enter")
        await app.sees("begun")
        await app.press("escape")
        await app.sees("The checks were cancelled")
        assert show(project, "fix_rounding")["checks"] == []
        (tmp_path / "go").touch()
        await app.press("t")
        await app.sees("enter close")
        await app.press("enter")
        await app.wait(lambda: [proof.holds for proof in app.app.screen.reading.review.proofs] == [True])


async def test_accepting_lands_what_was_shown_and_u_takes_it_back(project, agent):
    before = project.git("rev-parse", "main")
    agent.send("SessionEnd", reason="other")
    async with running(project.root) as app:
        await app.press("2", "a")
        await app.sees("Land fix_rounding on main", "3 uncommitted files", "enter confirm")
        agent.repo.write("late.py", "a = 1\n")
        await app.press("enter")
        await app.sees("has changed since it was shown", "late.py", "enter confirm")
        assert project.git("rev-parse", "main") == before
        await app.press("enter")
        await app.sees("Landed on main", "x remove the worktree")
        await app.press("x")
        await app.wait(lambda: app.app.screen is app.board)
        assert project.git("show", "main:late.py") and not agent.repo.root.exists()
        await app.confirm("u")
        await app.wait(lambda: project.git("rev-parse", "main") == before)
    assert project.git("show", "fix_rounding:late.py")


async def test_a_failed_landing_is_handed_to_the_agent_with_one_key(project, agent):
    configure(project, checks=["echo rate is wrong; false"])
    before = checkout_state(agent.repo), project.git("rev-parse", "main")
    async with reviewing(project) as app:
        await app.press("a")
        await app.sees("New to you in this clone", "enter confirm")
        await app.press("enter")
        await app.sees("main is untouched", "r hand it to builder")
        await app.press("r")
        await app.wait(lambda: isinstance(app.app.screen, ReviewScreen))
    assert "rate is wrong" in str(agent.send("result", tool_name="Read"))
    assert (checkout_state(agent.repo), project.git("rev-parse", "main")) == before


async def test_a_plain_repository_needs_no_set_up_and_help_lists_the_keys(repo):
    repo.replace("app/tax.py", "return 20", "return 21")
    async with running(repo.root, (140, 70)) as app:
        await app.press("D")
        await app.sees("return 21")
        await app.press("?")
        await app.sees("Comment on the line or the range", "Next hunk")
    assert repo.git("status", "--short") == "M app/tax.py"


async def test_a_landings_result_stays_up_although_its_ticket_has_closed(project, agent, monkeypatch):
    readings, read = [], review_loader.read_review

    def noting(*arguments, **options):
        readings.append(read(*arguments, **options))
        return readings[-1]

    monkeypatch.setattr(review_loader, "read_review", noting)
    async with reviewing(project) as app:
        await app.press("a")
        await app.sees("enter confirm")
        await app.press("enter")
        await app.wait(lambda: any(review.work is None for review in readings))
        await app.pilot.pause()
        await app.sees("Landed on main", "builder is still running")
        await app.press("enter")
        await app.wait(lambda: app.app.screen is app.board)


async def test_a_landings_next_steps_fit_a_small_screen(project):
    agent = hooked(project, "fix_rounding")
    project.ticket(status="in_progress", agent="builder")
    agent.repo.write("new.py", "a = 1\n")
    project.ctx("review", "comment", "fix_rounding", "new.py:1", "Why?", "--yes")
    async with running(project.root, (80, 24)) as app:
        await app.press("2", "a")
        await app.sees("not in review", "1 comment of yours not sent yet", "enter confirm")
        await app.press("enter")
        await app.sees("Landed on main", "U commits the closed ticket", "later.")
        assert "not in review" not in app.text


async def test_kept_worktrees_are_removed_later_but_not_one_with_new_work(repo):
    worktrees = {name: repo.worktree(name) for name in ("done", "resumed", "spared", "unlanded")}
    for name in ("done", "resumed", "spared"):
        worktrees[name].write(f"{name}.py", "a = 1\n")
        land(repo, name)
    worktrees["resumed"].write("more.py", "b = 2\n")
    worktrees["resumed"].commit()
    async with running(repo.root, (200, 40)) as app:
        await app.press("X")
        await app.sees("[x] done", "[x] spared", "/resumed", "commits", "enter confirm")
        await app.press("tab", "space")
        await app.sees("[ ] spared")
        await app.confirm()
    left = ["resumed", "spared", "unlanded"]
    assert [name for name, worktree in worktrees.items() if worktree.root.exists()] == left
    assert repo.git("branch", "--format=%(refname:short)").split() == ["main", *left]


async def test_a_worktree_that_an_agent_enters_during_the_question_stays(project):
    project.ctx("agent", "enable", "claude", "--yes")
    project.commit()
    work = project.worktree("work")
    work.write("new.py", "a = 1\n")
    land(project, "work")
    async with running(project.root, (200, 40)) as app:
        await app.press("X")
        await app.sees("[x] work", "enter confirm")
        Agent(work).certified("late")
        await app.press("enter")
        await app.sees("late is still running")
    assert work.root.exists()
