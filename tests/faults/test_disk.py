"""A full disk, a read-only checkout, and a repository that is deleted."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import pytest

from ctx_tui.state.repo import change, locate
from ctx_tui.state.repo.errors import Refusal
from support import boards
from support.agent import Agent, denial
from support.crash import disk_image, failing_from, forked, images_at_each_step, obey_permissions, restore
from support.screen import running

ACCEPT = ("ticket", "accept", "retry", "--yes")


def test_a_disk_that_fills_at_any_step_loses_nothing_and_the_message_is_true(repo):
    ticket = boards.install(repo, "review")
    image, before, messages = disk_image(repo.root), repo.files(), set()
    for step in count():
        restore(repo.root, image)
        with failing_from(step):
            done = repo.ctx(*ACCEPT, code=None)
        if done.code == 0:
            break
        assert "No space left on device" in done.err
        messages.add(said := done.err.split(": ")[1])
        if said == "Nothing was written":
            assert repo.files() == before
        else:
            status = repo.status()
            assert (len(status["closed"]), status["attention"], status["problems"]) == (1, [], [])
            assert not [name for name in repo.files() if name == ticket or name.endswith(".tmp")]
    assert messages == {"Nothing was written", "A write stopped halfway"}


def test_a_compaction_on_a_full_disk_still_ends_the_certification(repo):
    repo.ctx("agent", "enable", "all", "--yes")
    claude, gemini = Agent(repo).certified(), Agent(repo, "gemini").certified("helper_2")
    with failing_from(0):
        claude.send("PreCompact")
        gemini.send("BeforeModel", llm_request={"messages": ["<state_snapshot>So far.</state_snapshot>"]})
        assert "No space left" in claude.edit() and not claude.shell("ls")
    assert "not certified" in claude.edit() and "not certified" in gemini.edit()


def test_a_cache_that_cannot_be_written_leaves_no_temporary_file(tmp_path):
    with failing_from(2), pytest.raises(OSError, match="No space left"):
        locate.replace_file(str(tmp_path / "cache.json"), "{}")
    assert list(tmp_path.iterdir()) == []


@contextmanager
def read_only(repo):
    modes = {path: path.stat().st_mode for path in (repo.root, *repo.root.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    yield
    for path, mode in modes.items():
        path.chmod(mode)


def passes_read_only(repo, checks):
    def as_a_user():
        obey_permissions()
        checks()

    image = disk_image(repo.root)
    with read_only(repo):
        code = forked(as_a_user)()
    return code == 0 and disk_image(repo.root) == image


@pytest.mark.parametrize("used_before", [False, True])
def test_a_read_only_checkout_is_shown_and_writes_name_the_cause(repo, used_before):
    boards.install(repo, "review")
    repo.write("README.md", "`tax.rate` returns 20.\n")
    repo.commit()
    if used_before:
        repo.request()

    def checks():
        assert ("accept", "retry") in repo.inbox() and repo.doc("README.md")["status"] == "fresh"
        assert "Nothing was written: Permission denied" in repo.ctx(*ACCEPT, code=1).err
        assert "Status: done" in repo.ctx(*ACCEPT, "--check").out

    assert passes_read_only(repo, checks)


def test_a_read_only_checkout_with_an_interrupted_write_is_still_shown(repo):
    boards.install(repo, "review")
    images = images_at_each_step(repo.root, lambda: repo.ctx(*ACCEPT))
    restore(repo.root, images[-3])

    def checks():
        [problem] = [problem for problem in repo.status()["problems"] if problem["code"] == "journal"]
        assert "stopped halfway: Permission denied" in problem["message"]

    assert passes_read_only(repo, checks) and repo.status()["problems"] == []


def test_in_a_read_only_checkout_an_agent_may_read_and_is_told_why_it_cannot_write(repo):
    repo.ctx("agent", "enable", "claude", "--yes")

    def checks():
        assert not Agent(repo).shell("cat Makefile") and "Permission denied" in Agent(repo).edit()

    assert passes_read_only(repo, checks)


def test_a_file_that_cannot_be_read_is_named_and_the_rest_is_shown(repo):
    (repo.root / boards.install(repo)).chmod(0o200)

    def checks():
        obey_permissions()
        status = repo.status()
        assert len(status["attention"]) == 1
        assert any("cannot be read: Permission denied" in p["message"] for p in status["problems"])

    assert forked(checks)() == 0


def test_a_plan_for_a_deleted_repository_does_not_bring_it_back(repo):
    context = repo.context()
    draft = context.draft()
    draft.write(repo.root / "a.txt", b"a")
    shutil.rmtree(repo.root)
    with pytest.raises(Refusal, match="no longer exists"):
        change.apply(context.workspace, draft.plan("a", "A"))
    assert not repo.root.exists()


async def test_the_app_says_that_its_repository_was_deleted(repo):
    boards.install(repo, "review")
    async with running(repo.root) as app:
        await app.press("a")
        await app.sees("enter confirm")
        shutil.rmtree(repo.root)
        await app.press("enter")
        await app.sees("no longer exists")
        await app.press("escape")
        await app.loses("retry")
        await app.wait(lambda: any("no longer exists" in p.message for p in app.board.snapshot.read_problems))
    assert not repo.root.exists()


def test_a_hook_whose_own_folder_was_deleted_still_decides(repo, tmp_path):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(repo).certified()

    def answer(path):
        payload = agent.payload("tool", tool_name="Write", tool_input={"file_path": path})
        script = "mkdir gone && cd gone && rmdir ../gone && exec ctx-tui hook claude"
        done = subprocess.run(
            ["sh", "-c", script], cwd=tmp_path, input=payload, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return denial(json.loads(done.stdout or "{}"))

    assert not answer("a.py") and "on purpose" in answer(".ctx/config.toml")
