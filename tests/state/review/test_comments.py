import pytest

from ctx_tui.state.actions import review as actions
from ctx_tui.state.repo import change
from support.review import comment, files, hooked, land, show

CODE = """def first():
    prepare()
    return None


def second():
    charge_the_card()
    return None
"""


@pytest.fixture
def work(repo):
    made = repo.worktree("work")
    made.write("pay.py", CODE)
    return made


def placed(repo, *target):
    return [(c["path"], c["line"], c["state"]) for c in show(repo, *target)["comments"]]


def test_a_mark_outlives_a_commit_and_a_rebase_but_not_an_edit(repo, work):
    work.replace("app/tax.py", '"tax"', '"VAT"')
    repo.ctx("review", "mark", "work", "app/tax.py", "pay.py", "--yes")
    repo.replace("app/tax.py", "CAP = 500\n", "CAP = 600\nFLOOR = 1\n")
    repo.commit()
    work.commit()
    work.git("rebase", "-q", "main")
    assert [file["reviewed"] for file in files(work).values()] == [True, True]
    work.replace("pay.py", "prepare()", "prepare(1)")
    assert [file["reviewed"] for file in files(work).values()] == [True, False]
    assert repo.git("status", "--porcelain") == ""


def test_moving_an_added_line_clears_the_mark(repo):
    original = repo.read("app/tax.py")
    repo.replace("app/tax.py", "    return 20", "    audit()\n    return 20")
    repo.ctx("review", "mark", "main", "app/tax.py", "--yes")
    repo.write("app/tax.py", original.replace("    return CAP", "    audit()\n    return CAP"))
    assert not files(repo)["app/tax.py"]["reviewed"]


@pytest.mark.parametrize(
    ("line", "new", "expected"),
    [
        (7, "# one\n# two\n" + CODE, 9),
        (7, CODE.replace("\n", "\r\n"), 7),
        (7, CODE[CODE.index("def second") :] + "\n\n" + CODE[: CODE.index("def second")], 2),
        (7, CODE.replace("    charge", "    if ok:\n        charge"), 8),
        (7, CODE.replace("charge_the_card()", "charge_the_card(once=True)"), None),
        (7, CODE.replace("    charge_the_card()\n", ""), None),
        (8, CODE[: CODE.index("def second")], None),
        (3, CODE[CODE.index("def second") :], None),
        (8, "def zero():\n    return None\n\n\n" + CODE, 12),
        (3, CODE.replace("prepare()\n    return None", "prepare()"), None),
    ],
)
def test_a_comment_follows_its_code_or_is_outdated(repo, work, line, new, expected):
    comment(repo, "work", f"pay.py:{line}")
    work.write("pay.py", new)
    assert placed(work) == [("pay.py", expected, "draft" if expected else "outdated")]


def test_it_follows_a_rename_and_outlasts_the_files_deletion(repo, work):
    comment(repo, "work", "pay.py:6-7")
    (work.root / "pay.py").rename(work.root / "billing.py")
    assert placed(work) == [("billing.py", 6, "draft")]
    work.remove("billing.py")
    assert placed(work) == [("pay.py", None, "outdated")]


def test_a_comment_on_a_removed_line_stays_with_it(repo, work):
    work.replace("app/tax.py", "    return 20\n", "    return 21\n")
    comment(repo, "work", "app/tax.py:5", "Keep this", "--removed")
    work.replace("app/tax.py", "CAP = 500", "CAP = 1\n\n")
    [found] = show(work)["comments"]
    assert (found["line"], found["side"], found["code"]) == (5, "old", ["    return 20"])


def test_a_detached_worktree_keeps_its_comments_when_it_gets_a_branch(repo, work):
    work.git("switch", "-q", "--detach")
    comment(repo, str(work.root), "pay.py")
    work.git("switch", "-qc", "named")
    assert placed(repo, "named") == [("pay.py", None, "draft")]
    assert placed(repo) == []


def test_a_round_reaches_the_agent_which_replies_and_the_human_resolves(project):
    agent = hooked(project, "work")
    project.ticket("Fix rounding", "review", agent="builder")
    agent.repo.write("pay.py", CODE)
    one, two = (
        comment(project, "builder", "pay.py:7", "Not [twice]."),
        comment(project, "work", "pay.py", "Test it"),
    )
    assert project.json("review", "send", "fix_rounding", "--yes")["round"] == 1

    told = agent.send("result", tool_name="Read")["hookSpecificOutput"]["additionalContext"]
    assert f"[{one}] pay.py:7" in told
    assert "charge_the_card()" in told
    assert "Not [twice]." in told
    assert f"[{two}] pay.py" in told
    assert project.json("ticket", "show", "fix_rounding")["status"] == "in_progress"
    assert "for the human" in agent.shell(f"ctx-tui review resolve {one} --yes")

    agent.repo.ctx("review", "reply", one, "Done.", "--author", "builder")
    assert placed(project, "work") == [("pay.py", 7, "answered"), ("pay.py", None, "sent")]
    project.ctx("review", "resolve", one, "--yes")
    assert placed(project, "work")[0] == ("pay.py", 7, "resolved")
    assert "nothing to send" in project.ctx("review", "send", "work", "--yes", code=1).err
    assert "1 review comment not resolved" in project.ctx("ticket", "accept", "fix_rounding", "--yes").out
    assert placed(project, "work") == []


def test_undoing_a_round_makes_its_comments_drafts_again(repo, work):
    comment(repo, "work", "pay.py:1")
    repo.ctx("review", "send", "work", "--yes")
    repo.ctx("undo", "--yes")
    assert (show(work)["round"], placed(work)) == (0, [("pay.py", 1, "draft")])


def test_since_the_last_round_leaves_out_what_a_rebase_brought(repo, work):
    work.replace("app/tax.py", '"tax"', '"VAT"')
    comment(repo, "work", "pay.py:7")
    repo.ctx("review", "send", "work", "--yes")
    repo.replace("app/tax.py", "500", "600")
    repo.git("commit", "-qam", "Raise the cap")
    work.commit()
    work.git("rebase", "-q", "main")
    work.replace("pay.py", "card()", "card(1)")
    since = files(repo, "work", "--since-review")
    assert {path: (f["added"], f["removed"]) for path, f in since.items()} == {"pay.py": (1, 1)}


@pytest.mark.parametrize(
    ("place", "error"),
    [
        ("pay.py:99", "has 8 lines"),
        ("pay.py:0", "names no lines"),
        ("gone.py:1", "not in this change"),
        ("../x:1", "not in this change"),
    ],
)
def test_a_bad_place_is_refused(repo, work, place, error):
    assert error in repo.ctx("review", "comment", "work", place, "Why?", "--yes", code=2).err


def test_a_damaged_comment_is_reported_and_the_rest_shown(repo, work):
    broken, _ = comment(repo, "work", "pay.py:1"), comment(repo, "work", "pay.py:2")
    repo.write(f".ctx/local/review/comments/{broken}.json", "{")
    done = repo.ctx("review", "show", "work")
    assert f"{broken}.json: This file is not valid JSON" in done.out
    assert "pay.py:2" in done.out


def test_a_comment_made_a_proposal_reaches_a_later_pack_once_the_work_has_landed(repo, work):
    comment(repo, "work", "pay.py:7", "Never charge twice.")
    context = repo.context()
    review = actions.find_review(context, "work")
    change.apply(context.workspace, actions.propose(context, review, review.comments[0]))
    repo.ctx("proposal", "approve", repo.status()["proposals"][0]["id"], "--yes")
    land(repo, "work", "--remove")
    assert not work.root.exists() and repo.inbox() == []
    assert "Never charge twice." in repo.ctx("pack", "build", "charge the card").out
