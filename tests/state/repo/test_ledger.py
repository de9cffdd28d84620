import hashlib
import json
import os
from itertools import pairwise

import pytest

from ctx_tui.state.repo import change, ledger
from ctx_tui.state.repo.tree import Checkout


@pytest.fixture
def entries(repo):
    for title in "abc":
        repo.propose(title)
    return sorted((repo.root / ".ctx/ledger").iterdir())


def findings(repo, code):
    return [
        (finding["entry"], finding["kind"])
        for finding in repo.json("ledger", "verify", code=code)["findings"]
    ]


@pytest.mark.parametrize("position", [0, 1, 2])
def test_an_edited_entry_is_named(repo, entries, position):
    repo.replace(entries[position], "Tester", "Someone")
    assert findings(repo, 1) == [(entries[position].stem, "edited")]


def test_an_entry_edited_and_hashed_again_is_named_by_its_successor(repo, entries):
    forged = json.loads(entries[0].read_text()) | {"actor": "Someone"}
    del forged["hash"]
    digest = hashlib.sha256(json.dumps(forged, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    entries[0].write_text(json.dumps(forged | {"hash": digest}))
    assert findings(repo, 1) == [(entries[0].stem, "edited")]


def test_a_missing_entry_is_a_warning(repo, entries):
    entries[1].unlink()
    assert findings(repo, 0) == [(entries[1].stem, "missing")]


def test_line_ends_and_a_bom_are_not_an_edit(repo, entries):
    entries[0].write_bytes(b"\xef\xbb\xbf" + entries[0].read_bytes().replace(b"\n", b"\r\n"))
    assert findings(repo, 0) == []


def test_recover_records_the_damage_and_excuses_no_more(repo, entries):
    repo.replace(entries[0], "Tester", "Someone")
    entries[1].write_text("{")
    repo.ctx("ledger", "recover", "--yes")
    repo.propose("after")
    assert len(repo.json("ledger", "verify")["recorded"]) == 2
    repo.replace(entries[0], "Someone", "Another")
    assert findings(repo, 1) == [(entries[0].stem, "edited")]


def test_two_branches_merge_and_the_next_entry_ties_both_chains(repo, entries):
    first, second = repo.propose("left"), repo.propose("right")
    repo.commit()
    repo.git("checkout", "-qb", "side")
    repo.ctx("proposal", "approve", first, "--yes")
    side = max((repo.root / ".ctx/ledger").iterdir())
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.ctx("proposal", "approve", second, "--yes")
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    assert findings(repo, 0) == []
    repo.propose("joined")
    side.unlink()
    assert findings(repo, 0) == [(side.stem, "missing")]


def newest(repo):
    return json.loads(max((repo.root / ".ctx/ledger").iterdir()).read_text())


def test_an_entry_says_who_did_what_to_which_shared_files(repo, tmp_path):
    context = repo.context("bob", human=False)
    draft = context.draft()
    draft.allow(tmp_path)
    for path in (repo.root / "a", repo.root / ".ctx/local/b", tmp_path / "c"):
        draft.write(path, b"")
    draft.move(repo.root / "Makefile", repo.root / "d")
    change.apply(context.workspace, draft.plan("kind", "Title", n=1))
    said = [newest(repo)[key] for key in ("actor", "human", "kind", "title", "details", "files", "parents")]
    assert said == ["bob", False, "kind", "Title", {"n": 1}, ["a", "d"], {}]


def test_the_order_of_keys_is_not_an_edit_and_a_new_name_is(repo, entries):
    entries[0].write_text(json.dumps(json.loads(entries[0].read_text()), sort_keys=True))
    assert findings(repo, 0) == []
    entries[2].rename(entries[2].with_stem("other"))
    assert findings(repo, 1) == [("other", "unreadable")]


def test_damage_shows_as_problems(repo, entries):
    entries[0].unlink()
    repo.replace(entries[2], "Tester", "Someone")
    shown = [(p["path"], p["line"], p["warning"]) for p in repo.status()["problems"] if p["code"] == "ledger"]
    assert sorted(shown) == [(f".ctx/ledger/{entries[n].name}", 1, n == 0) for n in (0, 2)]


def test_only_a_sound_recovery_excuses_damage(repo, entries):
    repo.replace(entries[0], "Tester", "Someone")
    damage = [ledger.describe(finding) for finding in ledger.verify(Checkout(repo.root)).findings]
    context = repo.context()
    for kind, listed in (("a", damage), ("zz", damage), ("ledger.recover", 3)):
        (draft := context.draft()).write(repo.root / kind, b"")
        change.apply(context.workspace, draft.plan(kind, "A", damage=listed))
    assert findings(repo, 1) == [(entries[0].stem, "edited")]
    repo.ctx("ledger", "recover", "--yes")
    repo.replace(f".ctx/ledger/{newest(repo)['id']}.json", "Tester", "Someone")
    assert len(findings(repo, 1)) == 2


def test_a_long_ledger_is_read_through_its_cache_and_follows_a_branch_switch(repo):
    context = repo.context(human=False)

    def add():
        (draft := context.renewed().draft()).write(repo.root / "a", os.urandom(8))
        change.apply(context.workspace, draft.plan("a", "A"))
        return newest(repo)

    added = [add() for _ in range(54)]
    assert (repo.root / ".ctx/local/cache/ledger.json").exists()
    assert all(later["parents"] == {entry["id"]: entry["hash"]} for entry, later in pairwise(added))
    for entry in added[-3:]:
        repo.remove(f".ctx/ledger/{entry['id']}.json")
    assert list(add()["parents"]) == [added[-4]["id"]]


def test_a_ledger_folder_that_leads_outside_is_refused(repo, tmp_path):
    (repo.root / ".ctx").mkdir()
    (repo.root / ".ctx/ledger").symlink_to(tmp_path)
    assert "leads outside" in repo.ctx("ticket", "new", "A", code=1).err
