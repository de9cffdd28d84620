import os
import zipfile
from pathlib import Path

import pytest

from support.knowledge import claim, edit_json, propose, standing
from support.repo import Repo


def test_an_export_imports_whole_and_a_second_time_changes_nothing(repo):
    clone, key = repo.clone("copy"), claim(repo)
    repo.ctx("claim", "edit", key, "--text", "Änderung.", "--yes")
    propose(repo, "Open")
    path = repo.json("export")["path"]
    Path(path).write_bytes(b"\xef\xbb\xbf" + Path(path).read_bytes().replace(b"\n", b"\r\n"))
    assert "You approve" in clone.ctx("import", path, "--check").out and not (clone.root / ".ctx").exists()
    assert clone.json("import", path, "--yes")["imported"] == {"claims": 2, "proposals": 2, "sources": 0}
    assert clone.json("claim", "list") == repo.json("claim", "list") and standing(clone) == {
        "Tax is 20": "current"
    }
    assert not clone.json("import", path, "--yes")["written"]
    assert "already exists" in repo.ctx("export", "Makefile", code=1).err


def test_a_bad_export_imports_nothing(repo, tmp_path):
    key = propose(repo)
    repo.commit()
    clone, other = repo.clone("copy"), Repo.create(tmp_path / "other", {"a": "b"})
    claim(repo, "More")
    repo.ctx("export", "../out.json")
    text, before = repo.read("../out.json"), clone.files()
    cases = {
        "checksum": text.replace("More", "Less"),
        "not a whole": text[:200],
        "Upgrade": text.replace('"format": 1', '"format": 2'),
    }
    for cause, bad in (*cases.items(), ("not a whole", "[]")):
        repo.write("../bad.json", bad)
        assert cause in clone.ctx("import", "../bad.json", "--yes", code=1).err
    assert clone.files() == before
    edit_json(clone, f".ctx/proposals/{key}.json", text="Other words")
    assert "differs" in clone.ctx("import", "../out.json", "--yes", code=1).err and standing(clone) == {}
    assert "another repository" in other.ctx("import", "../out.json", "--yes", code=1).err
    other.ctx("import", "../out.json", "--other-repository", "--yes")
    assert standing(other) == {"More": "unsettled"}


def test_restore_puts_the_records_back_and_loses_nothing(repo):
    claim(repo)
    backup = repo.json("backup")["path"]
    assert repo.json("backup", "verify", backup)["ok"]
    claim(repo, "Later")
    edit_json(repo, min(repo.files(".ctx/ledger")), title="Damaged")
    kept = repo.json("restore", backup, "--yes")["pre_restore"]
    assert standing(repo) == {"Tax is 20": "current"} and repo.json("ledger", "verify")["ok"]
    repo.ctx("restore", f".ctx/local/backups/{kept}", "--yes")
    assert "Later" in standing(repo)


@pytest.mark.parametrize("name", [".ctx/config.toml", "../outside", ".ctx/local/gates/x.json", ""])
def test_a_damaged_backup_restores_nothing(repo, name):
    claim(repo)
    repo.ctx("backup", "../b.zip")
    if name:
        with zipfile.ZipFile(repo.root / "../b.zip", "a") as zipped:
            zipped.writestr(name, "x")
    else:
        os.truncate(repo.root / "../b.zip", 300)
    before = repo.files()
    assert "damaged" in repo.ctx("restore", "../b.zip", "--yes", code=1).err and repo.files() == before


def test_retention_is_previewed_and_keeps_the_newest_backup(repo):
    claim(repo)
    paths = [Path(repo.json(command)["path"]) for command in ("backup", "backup", "export", "export")]
    for age, path in enumerate(paths[:3]):
        os.utime(path, (age, age))
    assert len(repo.json("backup", "prune", "--check")["deleted"]) == 2 and all(map(Path.exists, paths))
    repo.ctx("backup", "prune", "--yes")
    assert [path.exists() for path in paths] == [False, True, False, True]
