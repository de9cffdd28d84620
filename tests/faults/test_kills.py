"""A kill at any step of any kind of write ends in all or nothing."""

import errno
import os
import shlex
import shutil

import pytest

from ctx_tui.state.repo import change, journal
from ctx_tui.state.repo.errors import Conflict, Refusal
from ctx_tui.state.repo.workspace import Workspace
from support import boards
from support.agent import Agent
from support.crash import disk_image, images_at_each_step, restore
from support.repo import ATTESTATION

DISPOSABLE = ("/journal/lock", "/local/.gitignore", "/local/cache/", "/local/activity/")


def run(line, stdin=""):
    return lambda repo: repo.ctx(*shlex.split(line), stdin=stdin)


def write(path, text):
    return lambda repo: repo.write(path, text)


def in_review(repo):
    repo.write(boards.ARTIFACTS, boards.artifacts(boards.artifact("artifacts/logs/")))
    repo.write("context_compass/artifacts/logs/run.txt", "output\n")
    boards.install(repo, "review")


def with_id(line, listing, key):
    return lambda repo: run(line.format(repo.json(*listing.split())[key][0]["id"]))(repo)


def drop_proposals(repo):
    shutil.rmtree(repo.root / ".ctx/proposals")


def damage_ledger(repo):
    next((repo.root / ".ctx/ledger").iterdir()).write_text("{")


accept = run("ticket accept retry --delete artifacts/logs/ --yes")
request = run("gate request --name helper_1 --role engineer", ATTESTATION)
certify = run("gate certify helper_1 --yes")
propose = run("proposal new --title Flat --text 'It is 20.' --evidence tax.rate")
approve = with_id("proposal approve {} --yes", "status", "proposals")
send, enable = run("mail send --from a --to b Hello"), run("agent enable claude --yes")
cite = write("README.md", "`app/tax.py:4-5` is the rate.\n")
mark = run("docs mark README.md")

# The last step of each is the one that is killed.
WRITES = {
    "init": [run("init")],
    "upgrade": [run("init"), lambda repo: repo.remove("context_compass/SKILLS.MD"), run("upgrade")],
    "ticket new": [in_review, run("ticket new Rounding")],
    "ticket note": [in_review, run("ticket note retry --type PLAN --claim Go")],
    "ticket status": [in_review, run("ticket status retry blocked --reason Why")],
    "ticket assign": [in_review, run("ticket assign retry bob")],
    "ticket priority": [in_review, run("ticket priority retry p0")],
    "ticket park": [in_review, run("ticket park retry")],
    "ticket reopen": [in_review, accept, run("ticket reopen retry")],
    "ticket accept": [in_review, accept],
    "ticket return": [in_review, run("ticket return retry --reason Why --yes")],
    "ticket answer": [in_review, run("ticket answer retry Yes --yes")],
    "undo": [in_review, accept, run("undo --yes")],
    "artifact link": [
        in_review,
        write("context_compass/artifacts/a", ""),
        run("artifact link retry artifacts/a"),
    ],
    "artifact disposition": [in_review, run("artifact disposition artifacts/logs/ retain_as_reference")],
    "mail send": [in_review, send],
    "mail read": [in_review, send, run("mail read --as b")],
    "mail check-in": [in_review, run("mail check-in --as b")],
    "mail check-out": [in_review, run("mail check-in --as b"), run("mail check-out --as b")],
    "board repair": [
        in_review,
        write(boards.ATTENTION, boards.attention(boards.row() * 2)),
        run("board repair --yes"),
    ],
    "board migrate": [
        write(boards.ATTENTION, boards.attention(boards.row(), regions=False)),
        run("board migrate"),
    ],
    "gate request": [request],
    "gate certify": [request, certify],
    "gate reject": [request, run("gate reject helper_1 --reason Why --yes")],
    "gate revoke": [request, certify, run("gate revoke helper_1 --yes")],
    "gate ask": [run("gate ask Which?")],
    "gate answer": [run("gate ask Which?"), with_id("gate answer {} Red --yes", "gate list", "prompts")],
    "compaction": [enable, lambda repo: Agent(repo).certified(), lambda repo: Agent(repo).send("PreCompact")],
    "agent enable": [enable],
    "agent disable": [enable, run("agent disable claude --yes")],
    "agent access": [run("agent access read --yes")],
    "policy apply": [run("policy apply 'use a' --yes"), run("policy apply 'use b instead of a' --yes")],
    "policy import": [run("policy import - --yes", '{"premise":"P","policies":{"a":"use"},"version":2}')],
    "docs init": [run("docs init")],
    "docs sync": [run("docs init"), write("billing/a.py", ""), run("docs sync")],
    "docs mark": [cite, mark],
    "docs rewrite": [
        cite,
        mark,
        lambda repo: repo.replace("app/tax.py", "CAP", "\nCAP"),
        run("docs rewrite README.md"),
    ],
    "docs ticket": [in_review, cite, mark, write("app/tax.py", ""), run("docs ticket README.md")],
    "docs hook": [run("docs hook install")],
    "proposal new": [propose],
    "proposal approve": [propose, approve],
    "proposal reject": [propose, with_id("proposal reject {} --yes", "status", "proposals")],
    "claim edit": [propose, approve, with_id("claim edit {} --text New --yes", "status", "claims")],
    "claim withdraw": [propose, approve, with_id("claim withdraw {} --yes", "status", "claims")],
    "import": [
        propose,
        approve,
        run("export out.json"),
        run("undo --yes"),
        drop_proposals,
        run("import out.json --yes"),
    ],
    "restore": [propose, run("backup b.zip"), approve, run("restore b.zip --yes")],
    "index build": [write("a.md", "# A\n## B\n"), run("index build a.md")],
    "graph extract": [run("graph extract")],
    "ledger recover": [propose, damage_ledger, run("ledger recover --yes")],
}


def lasting(image):
    """Less empty folders of local state, and files whose loss costs nothing."""
    return {
        path: data
        for path, data in image.items()
        if not any(part in path for part in DISPOSABLE) and not (data is None and "/.ctx" in path)
    }


def settled(repo, image):
    restore(repo.root, image)
    change.settle(Workspace.open(repo.root))
    return lasting(disk_image(repo.root))


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """A killed process loses nothing that it had handed to the system."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.mark.parametrize("kind", WRITES)
def test_every_kind_of_write_is_whole_or_absent(repo, kind):
    *preparation, killed = WRITES[kind]
    for step in preparation:
        step(repo)
    before = lasting(disk_image(repo.root))
    images = images_at_each_step(repo.root, lambda: killed(repo))
    after, outcomes = lasting(images[-1]), [settled(repo, image) for image in images]
    written = outcomes.index(after)
    assert before != after and 0 < written < len(images) - 1
    assert outcomes == [before] * written + [after] * (len(images) - written)


@pytest.fixture
def three_files(repo):
    """A plan that adds a line to one file, creates a second, and then changes a third."""
    context = repo.context()
    draft = context.draft()
    draft.write(repo.root / "Makefile", f"{repo.read('Makefile')}deploy:\n".encode())
    draft.write(repo.root / "new/file.txt", b"new\n")
    draft.write(repo.root / "lib/text.py", b"ours\n")
    images = images_at_each_step(repo.root, lambda: change.apply(context.workspace, draft.plan("a", "A")))
    halfway = next(image for image in images if str(repo.root / "new/file.txt") in image)
    return lasting(images[0]), halfway, lasting(images[-1])


def recovery_images(repo):
    return images_at_each_step(repo.root, lambda: change.settle(Workspace.open(repo.root)))


def test_a_kill_while_finishing_an_interrupted_write(repo, three_files):
    _, halfway, after = three_files
    restore(repo.root, halfway)
    images = recovery_images(repo)
    assert len(images) > 3 and all(settled(repo, image) == after for image in images)


def test_a_kill_while_taking_back_an_interrupted_write(repo, three_files):
    before, halfway, _ = three_files
    edit = {str(repo.root / "lib/text.py"): b"theirs\n"}
    restore(repo.root, halfway | edit)
    images = recovery_images(repo)
    assert len(images) > 3
    for image in images:
        assert settled(repo, image) == before | edit


def test_a_write_that_can_go_neither_way_is_kept_for_a_person(repo, three_files):
    _, halfway, _ = three_files
    edits = {str(repo.root / name): b"theirs\n" for name in ("lib/text.py", "new/file.txt")}
    restore(repo.root, halfway | edits)
    [problem] = repo.status()["problems"]
    assert "neither finished nor taken back" in problem["message"] and "steps" in repo.read(problem["path"])
    assert repo.read("lib/text.py") == repo.read("new/file.txt") == "theirs\n"
    assert not [name for name in repo.files() if name.endswith(".tmp")]


def test_a_staged_file_that_was_cut_short_is_written_again(repo, three_files):
    _, halfway, after = three_files
    cut = {path: b"" for path in halfway if path.endswith(".tmp")}
    assert cut and settled(repo, halfway | cut) == after


def test_an_edit_made_while_taking_back_is_never_overwritten(repo, three_files):
    _, halfway, _ = three_files
    restore(repo.root, halfway | {str(repo.root / "lib/text.py"): b"theirs\n"})
    note = str(repo.root / ".ctx/local/journal" / journal.COMMITTED)
    turned = next(image for image in recovery_images(repo) if image[note] != halfway[note])
    left = settled(repo, turned | {str(repo.root / "new/file.txt"): b"later\n"})
    assert repo.read("new/file.txt") == "later\n" and not [path for path in left if path.endswith(".tmp")]
    assert "journal" in repo.problem_codes()


@pytest.mark.parametrize("cause", [OSError(errno.EIO, "Input/output error"), Conflict("It has changed.")])
def test_a_step_that_fails_takes_back_those_before_it(repo, monkeypatch, cause):
    context, before, real = repo.context(), repo.files(), os.replace
    draft = context.draft()
    draft.delete(repo.root / "app")
    draft.write(repo.root / "lib/text.py", b"ours\n")

    def replace(source, target):
        if str(target).endswith("text.py"):
            raise cause
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.raises(Refusal, match=r"Nothing was written: Input/output|It has changed"):
        change.apply(context.workspace, draft.plan("a", "A"))
    assert repo.files() == before and not journal.is_interrupted(context.workspace)


def test_local_state_is_ignored_again_after_a_kill_that_left_its_ignore_file_empty(repo):
    repo.write(".ctx/local/.gitignore", "")
    repo.request()
    assert repo.git("status", "--porcelain") == ""
