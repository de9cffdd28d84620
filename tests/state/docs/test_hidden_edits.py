"""Git's stat data says which files need a look. No setting of the user's may hide an edit from that."""

import os
import time

import pytest

from ctx_tui.state.code.imports import imported
from ctx_tui.state.docs.scan import ImportIndex
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

LONG_AGO = (1_600_000_000, 1_600_000_000)
CARELESS = {
    "core.trustctime": "false",
    "core.checkStat": "minimal",
    "core.autocrlf": "input",
    "core.untrackedCache": "true",
    "core.splitIndex": "true",
    "filter.blind.clean": "sed s/new/old/",
}


def write_unseen(repo, path, text):
    """In place, and with the old time."""
    repo.write(path, text)
    os.utime(repo.root / path, LONG_AGO)


def imports_of(repo, folders):
    """As one run of a command finds them."""
    cache = Cache(Workspace.open(repo.root), "imports")
    index = ImportIndex(Checkout(repo.root), cache, "imports", imported)
    found = {folder: [name for names in index.of(folder).values() for name in names] for folder in folders}
    cache.save()
    return found


def until_next_second():
    time.sleep(1.1 - time.time() % 1)


def test_no_setting_or_flag_hides_an_edit_from_the_facts(repo, tmp_path):
    edited = ["plain", "assumed", "skipped", "filtered", "ignored_stat", "target"]
    folders = [*edited, "linked", "untouched"]
    repo.write(tmp_path / "monitor", "#!/bin/sh\nprintf 'token\\0'\n")
    (tmp_path / "monitor").chmod(0o755)
    for name, value in (CARELESS | {"core.fsmonitor": str(tmp_path / "monitor")}).items():
        repo.git("config", name, value)
    repo.write(".gitattributes", "filtered/* filter=blind\n")
    for folder in (*edited, "untouched"):
        write_unseen(repo, f"{folder}/m.py", "import old\n")
    (repo.root / "linked").mkdir()
    (repo.root / "linked/m.py").symlink_to("../target/m.py")
    repo.git("-c", "core.ignoreStat=true", "add", "ignored_stat")
    repo.commit()
    repo.git("update-index", "--assume-unchanged", "assumed/m.py")
    repo.git("update-index", "--skip-worktree", "skipped/m.py")
    repo.git("status")
    until_next_second()
    assert imports_of(repo, folders) == {folder: ["old"] for folder in folders}
    witness = Checkout(repo.root).survey().witness("untouched")
    for folder in edited:
        write_unseen(repo, f"{folder}/m.py", "import new\n")
    assert repo.git("--no-optional-locks", "status", "--porcelain") == ""
    assert Checkout(repo.root).survey().witness("untouched") == witness != ""
    assert imports_of(repo, folders) == {folder: ["new"] for folder in folders} | {"untouched": ["old"]}


def test_a_second_edit_within_the_second_that_git_recorded_is_seen(repo):
    until_next_second()
    write_unseen(repo, "quick/m.py", "import old\n")
    repo.git("add", "quick")
    time.sleep(0.1)
    assert imports_of(repo, ["quick"]) == {"quick": ["old"]}
    write_unseen(repo, "quick/m.py", "import new\n")
    assert imports_of(repo, ["quick"]) == {"quick": ["new"]}


def test_an_edit_is_seen_after_git_has_taken_it_into_the_index(repo):
    write_unseen(repo, "staged/m.py", "import old\n")
    repo.commit()
    until_next_second()
    assert imports_of(repo, ["staged"]) == {"staged": ["old"]}
    repo.write("staged/m.py", "import new\n")
    os.utime(repo.root / "staged/m.py", (1, 1))
    repo.commit()
    time.sleep(0.1)
    assert imports_of(repo, ["staged"]) == {"staged": ["new"]}


@pytest.mark.parametrize("hiding", ["--assume-unchanged", "--skip-worktree"])
def test_a_doc_is_not_fresh_after_an_edit_that_the_index_hides(repo, hiding):
    repo.write("README.md", "`tax.rate` returns 20.\n")
    repo.commit()
    repo.git("update-index", hiding, "app/tax.py")
    assert repo.doc("README.md")["status"] == "fresh"
    repo.replace("app/tax.py", "20", "25")
    assert repo.doc("README.md")["status"] == "unchecked"
    repo.replace("app/tax.py", "def rate", "def percent")
    assert repo.doc("README.md")["status"] == "stale"


@pytest.mark.parametrize("kind", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
@pytest.mark.parametrize("is_staged", [False, True])
def test_an_edit_is_a_change_whatever_a_calling_git_said_of_pathspecs(repo, monkeypatch, kind, is_staged):
    repo.replace("app/tax.py", "20", "250")
    if is_staged:
        os.utime(repo.root / "app/tax.py", LONG_AGO)
        repo.git("add", "app/tax.py")
    monkeypatch.setenv(f"GIT_{kind}_PATHSPECS", "1")
    assert Checkout(repo.root).changed_since("HEAD") == {"app/tax.py"}


def test_a_new_ignore_rule_takes_files_off_the_list(repo):
    repo.write("notes.txt", "")
    tree = Checkout(repo.root)
    assert "notes.txt" in tree.listing().members
    repo.write(".gitignore", "notes.txt\n")
    tree.notice([".gitignore"])
    assert "notes.txt" not in tree.listing().members


@pytest.mark.parametrize("hiding", ["symlink", "filter"])
def test_a_kept_verdict_ends_with_an_edit_that_git_cannot_see(repo, hiding):
    repo.write("README.md", "`tax.old_rate` returns 20.\n")
    repo.write("docs/many.md", "".join(f"- Call `case_{n}()`.\n" for n in range(1000)))  # worth a cache
    repo.write("app/tax.py", "def old_rate():\n    return 20\n")
    repo.commit()
    edited = "app/tax.py"
    if hiding == "symlink":
        edited = "app/tax.real"
        repo.git("mv", "app/tax.py", edited)
        (repo.root / "app/tax.py").symlink_to("tax.real")
    else:
        repo.git("config", "filter.blind.clean", CARELESS["filter.blind.clean"])
        repo.write(".gitattributes", "app/tax.py filter=blind\n")
    repo.commit()
    until_next_second()
    assert repo.doc("README.md")["status"] != "stale"
    assert list(repo.root.glob(".ctx/local/cache/docs-*"))
    repo.replace(edited, "old_rate", "new_rate")
    os.utime(repo.root / edited, LONG_AGO)
    repo.git("add", "app")
    until_next_second()
    assert repo.doc("README.md")["status"] == "stale"
