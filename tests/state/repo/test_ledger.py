import json

import pytest

from ctx_tui.state.repo import ledger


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
    entries[0].write_text(json.dumps(forged | {"hash": ledger._hash(forged)}))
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
