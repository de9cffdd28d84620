import shutil
import subprocess
import threading

import pytest

from ctx_tui.app.tui.actions.registry import ACTIONS
from ctx_tui.app.tui.views.registry import PANES
from ctx_tui.state.repo.tree import Checkout
from support import boards
from support.boards import ATTENTION, attention, row
from support.repo import shared
from support.screen import running


@pytest.fixture
def melder(repo):
    repo.copy_in(shared("samples/melder/context_compass"), "context_compass")
    return repo, ["embed_melder", "sync_owner", "document_positional"]


@pytest.fixture
def three_in_review(repo):
    names = ["first", "second", "third"]
    for name in names:
        repo.ticket(name, "review")
    return repo, names


@pytest.mark.parametrize("sample", ["melder", "three_in_review"])
async def test_a_batch_is_accepted_by_keyboard_and_undo_restores_every_byte(request, sample):
    repo, names = request.getfixturevalue(sample)
    before = repo.files("context_compass")
    async with running(repo.root) as app:
        for name in names:
            await app.press("/", *name, "enter", "space")
        await app.confirm("a")
        assert (
            len(repo.files("context_compass/tickets/tasks/completed")) == 3 and repo.status()["tickets"] == []
        )
        await app.confirm("u")
    assert repo.files("context_compass") == before


async def test_an_artifact_is_deleted_only_if_ticked(repo):
    boards.install(repo, "review")
    repo.write(
        boards.ARTIFACTS, boards.artifacts(boards.artifact("artifacts/a[1]") + boards.artifact("artifacts/b"))
    )
    for name in ("a[1]", "b"):
        repo.write(f"context_compass/artifacts/{name}", "log")
    async with running(repo.root, (80, 24)) as app:
        await app.press("a", "space")
        await app.sees("[x] Delete artifacts/a[1]", "[ ] Delete artifacts/b")
        await app.confirm()
    assert list(repo.files("context_compass/artifacts")) == ["context_compass/artifacts/b"]


async def test_live_changes_keep_the_cursor_the_scroll_and_the_filter(repo):
    rows = [row(f"item{n:02}") for n in range(40)]
    repo.write(ATTENTION, attention("".join(rows)))
    repo.commit()
    async with running(repo.root, (80, 24)) as app:
        await app.press("2", "/", *"item", "enter", "G", "k", "k")
        await app.sees("▌working item37")
        shown = app.text.split("\n")[3:9]
        repo.write("new.tmp", attention("".join([row("item_new"), row("other"), *rows])))
        (repo.root / "new.tmp").replace(repo.root / ATTENTION)
        await app.sees("/item · 39/41")
        await app.wait(lambda: app.text.split("\n")[3:9] == shown)
        repo.git("checkout", "-qfb", "feature/x")
        await app.sees("feature/x", "/item · 38/40", "▌working item37")


async def test_a_new_worktree_and_a_commit_show_without_a_key(project):
    project.write("README.md", "`tax.rate` is 25.\n")
    project.replace("app/tax.py", "20", "25")
    async with running(project.root) as app:
        await app.sees("1 unchecked")
        project.commit()
        await app.sees("docs 7 fresh")
        project.worktree("side").ticket("Far away", "review")
        await app.sees("accept [side] far_away")


async def test_a_plan_whose_lines_changed_is_refused_and_shown_again(repo):
    boards.install(repo, "review")
    async with running(repo.root) as app:
        await app.press("a")
        await app.sees("- Status: done")
        repo.replace(ATTENTION, "| retry | review | implementation", "| retry | review | validation")
        await app.press("enter")
        await app.sees("has changed in the lines")
        assert repo.status()["closed"] == []
        await app.confirm()
    assert len(repo.status()["closed"]) == 1


async def test_escape_writes_nothing_and_a_compacted_request_cannot_be_confirmed(repo):
    repo.request()
    async with running(repo.root) as app:
        await app.press("c", "escape")
        assert repo.status()["gates"][0]["state"] == "pending"
        await app.press("c")
        await app.sees("Certify helper_1")
        repo.request()
        await app.press("enter")
        await app.sees("no longer stands")
    assert repo.status()["gates"][0]["state"] == "pending"


async def test_a_nameless_agent_is_named_then_messaged_then_revoked(repo):
    key = repo.json("gate", "request", stdin="ONBOARD: COMPLETE")["id"]
    async with running(repo.root) as app:
        await app.confirm("5", "c", *"bob")
        await app.sees("x revoke")
        await app.confirm("m", *"hi q")
        await app.confirm("x", *"Enough")
    assert "Enough" in repo.ctx("gate", "wait", key, code=1).out
    assert [(message["to"], message["claim"]) for message in repo.status()["messages"]] == [("bob", "hi q")]


async def test_the_footer_offers_what_applies_and_a_refusal_says_why(repo):
    repo.propose()
    async with running(repo.root) as app:
        await app.sees("a approve  x reject")
        assert "certify" not in app.text
        repo.replace("app/tax.py", "20", "25")
        await app.loses("a approve")
        await app.press("a")
        await app.sees("Cannot approve: its evidence no longer")
        await app.press("c")
        await app.sees("Nobody is waiting to be certified")


async def test_ticket_detail_is_a_timeline_with_the_cited_code(repo):
    notes = boards.note(
        "FACT", "It takes list[int] and [/].", rest="  EVIDENCE: app/tax.py:4-5\n"
    ) + boards.note("DECISION_REQUEST", "A or B?")
    boards.install(repo, notes=notes)
    async with running(repo.root) as app:
        await app.sees("● FACT", "It takes list[int] and [/].", "5▌     return 20")
        await app.confirm("r", "B")
        await app.sees("Nothing waits on you")
    assert repo.status()["tickets"][0]["notes"][-1]["claim"] == "B"


async def test_tickets_are_created_assigned_parked_and_reopened_in_the_tree(project):
    project.ctx("ticket", "new", "Checkout", "--kind", "epic")
    for title in ("Pay", "Ship"):
        project.ctx("ticket", "new", title, "--parent", "checkout")
    project.ctx("ticket", "accept", "pay", "--yes")
    async with running(project.root) as app:
        await app.press("8")
        await app.sees("Checkout  ■■□□□ 1/2", "done  └ Pay")
        await app.press("/", *"Ship", "enter")
        await app.confirm("A", *"bob")
        await app.confirm("p", "0")
        await app.confirm("P")
        await app.sees("backlog")
        await app.confirm("o")
        await app.confirm("n", *"New one")
    found = {work["work_item"]: work for work in project.json("ticket", "list")}
    assert (found["ship"]["agents"], found["ship"]["metadata"]["priority"], len(found)) == (["bob"], "p0", 3)


async def test_claims_are_triaged_with_one_key_each(repo):
    repo.write("README.md", "- `tax.rate` is 20.\n- Shouting is in `lib/text.py`.\n")
    repo.ctx("docs", "mark", "README.md")
    repo.commit()
    repo.replace("app/tax.py", "20", "21")
    repo.git("mv", "lib/text.py", "lib/words.py")
    repo.commit("Tidy up")
    async with running(repo.root) as app:
        await app.press("6", "G")
        await app.sees("Tidy up", "+     return 21")
        await app.confirm("t")
        await app.confirm("v")
        await app.sees("It is now at lib/words.py")
        await app.wait(lambda: len(app.board.pane.rows) == 2)
        await app.confirm("w")
        await app.sees("docs 1 fresh")
    assert "lib/words.py" in repo.read("README.md") and len(repo.status()["tickets"]) == 1


async def test_a_guess_is_marked_and_is_accepted_on_its_own_row(repo):
    repo.write("README.md", "# Shop\n\nSee [them](#card-fee).\n\n## Card fees\n")
    repo.commit()
    async with running(repo.root) as app:
        await app.press("6")
        await app.sees("→ maybe card-fees")
        await app.press("w")
        await app.sees("accept its guess")
        await app.confirm("G", "w")
        await app.wait(lambda: "(#card-fees)" in repo.read("README.md"))


async def test_the_directive_line_completes_explains_and_offers_a_repair(repo):
    async with running(repo.root) as app:
        await app.confirm("0", ":", *"pro", "right", *"npm")
        await app.sees("advice prohibit npm")
        await app.press(":", *"use")
        await app.sees("The item is missing")
        await app.press(*" npm")
        await app.sees("remove policy npm; use npm")
        await app.confirm()
    assert repo.json("policy", "show")["policies"] == {"npm": "use"}


async def test_damage_is_named_on_screen_and_rot_is_repaired_from_the_problems_view(repo):
    repo.write(boards.install(repo), boards.ticket("ready"))
    repo.write(boards.MAILBOX, "<<<<<<< HEAD\n")
    async with running(repo.root, (80, 24)) as app:
        await app.sees("mailbox_board.md:1: This file has merge conflict markers")
        await app.press("9")
        await app.sees("Board and ticket disagree (1)", "f repair")
        await app.confirm("f")
        await app.loses("disagree")


async def test_an_empty_repository_explains_itself_and_offers_to_set_up(repo):
    async with running(repo.root, (80, 24)) as app:
        await app.sees("Nothing is set up here yet", "i set up")
        await app.confirm("i")
        await app.sees("docs 6 fresh")


async def test_it_names_the_hosts_that_it_finds_and_enables_them_by_one_key(repo, tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    for name in ("git", "claude", "gemini"):
        (programs / name).symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(programs))
    repo.write("README.md", "# Shop\n")
    async with running(repo.root) as app:
        await app.sees("Found 1 doc.", "enable claude, gemini", "I enable agents")
        await app.confirm("I")
        await app.sees("All clear")
        assert "I enable" not in app.text and "agent enable" not in app.text
    clients = repo.json("agent", "status")["clients"]
    assert [name for name, is_on in clients.items() if is_on] == ["claude", "gemini"]


async def test_outside_git_and_after_the_folder_is_deleted_it_says_so(tmp_path, repo):
    (tmp_path / "plain").mkdir()
    async with running(tmp_path / "plain", (80, 24)) as app:
        await app.sees("not in a Git repository", "git init")
    async with running(repo.root) as app:
        shutil.rmtree(repo.root)
        await app.sees("no longer exists")


async def test_help_lists_every_key_and_the_palette_opens_the_roles(repo):
    async with running(repo.root, (140, 60)) as app:
        await app.press("?")
        await app.sees("On an agent")
        shown = ""
        for _ in range(12):
            shown += app.text
            await app.press("pagedown")
        assert [action.id for action in ACTIONS if action.on_dashboard and action.help not in shown] == []
        await app.press("escape", "ctrl+p", *"show roles")
        await app.sees("Show Roles")
        await app.press("enter")
        await app.sees("general → engineer → qa_engineer")


async def test_help_opens_on_the_keys_of_the_chosen_item(repo):
    repo.write("README.md", "# Shop\n")
    async with running(repo.root, (80, 24)) as app:
        await app.press("6")
        await app.sees("README.md")
        await app.press("?")
        await app.sees("Write each sure successor")


@pytest.mark.parametrize("size", [(80, 24), (140, 40), (200, 50), (20, 6)])
async def test_every_view_opens_at_every_size(busy, size):
    async with running(busy.root, size) as app:
        assert sum(f"{view.key} {view.title} ─" in app.text for view in PANES) == {80: 1, 20: 0}.get(
            size[0], 7
        )
        for key in "1234567890":
            await app.press(key)
            assert app.board.view.key == key
            await app.press("j", "enter", "j", "escape", "y")


@pytest.fixture
def busy(project):
    project.ticket(status="review")
    project.ctx("mail", "send", "--from", "a", "--to", "owner", "Hello")
    project.request()
    project.propose()
    return project


async def test_no_file_or_git_work_runs_on_the_ui_thread(busy, monkeypatch):
    threads = set()

    def noting(real):
        def call(*arguments, **options):
            threads.add(threading.current_thread())
            return real(*arguments, **options)

        return call

    async with running(busy.root) as app:
        for owner, name in ((subprocess.Popen, "__init__"), (Checkout, "real"), (Checkout, "parsed")):
            monkeypatch.setattr(owner, name, noting(getattr(owner, name)))
        await app.press(*"23456781")
        await app.confirm("c")
        await app.sees("certified helper_1")
    assert threads and threading.main_thread() not in threads


async def test_the_palette_acts_on_the_item_that_it_was_opened_on(repo):
    repo.ticket(status="review")
    repo.propose()
    async with running(repo.root) as app:
        await app.press("ctrl+p", *"accept close")
        await app.sees("Accept: close tickets")
        repo.ctx("ticket", "status", "fix_rounding", "in_progress", "--reason", "Not yet.")
        await app.wait(lambda: len(app.board.pane.rows) == 1)
        await app.press("enter")
        await app.sees("fix_rounding is in_progress, not in review")


async def test_c_reaches_a_new_request_and_an_undo_that_is_refused_can_be_passed(repo):
    repo.ticket(status="review", agent="bob")
    async with running(repo.root) as app:
        repo.request()
        await app.sees("certify helper_1", "▌accept")
        await app.confirm("c")
        await app.confirm("m", *"Hello")
        repo.ctx("mail", "read", "--as", "bob")
        await app.press("u")
        await app.sees("Cannot undo “Message bob")
        await app.confirm()
        await app.press("u")
        await app.sees("Undo: Certify helper_1")


@pytest.mark.parametrize("width", [50, 80])
async def test_a_notice_keeps_its_last_word_wherever_it_wraps(repo, width):
    async with running(repo.root, (width, 24)) as app:
        for length in range(30, 58):
            app.app.warn(f"{'x' * length} Z{length}")
            await app.sees(f"Z{length}")
