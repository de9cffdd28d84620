import hashlib
import json
import os
import zipfile
from pathlib import Path

import pytest

from ctx_tui.state.portable.atlas import canonical, sha256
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


def test_atlas_hashing_follows_javascript():
    keys = ["2", "10", "_a", "a", "A", "ab", "extensionless", "Go", "Java", "JavaScript", "JSON"]
    assert list(json.loads(canonical(dict.fromkeys(sorted(keys))))) == keys
    entry = {
        "sequence": 1,
        "previousHash": "GENESIS",
        "timestamp": "2026-01-01T00:00:00.000Z",
        "actionId": "p1",
    }
    entry |= {"kind": "proposal_created", "payloadDigest": "0" * 64}
    assert sha256(canonical(entry)) == "f43b8882eeb6fc90b50ce5552d4be6633863a0f3e6b3c4e35b0750a8443b4ebe"


def atlas_export(repo, tamper=lambda payload: None):
    def assertion(name, evidence, authority="human"):
        fields = {"logicalId": name, "revision": 1, "predicate": "decision.record", "authority": authority}
        fields |= {"value": {"title": name, "summary": "So it is."}, "producer": "human:ana", "score": 0.5}
        fields |= {"lifecycle": "accepted", "reviewState": "accepted"}
        fields["evidence"] = [{"evidenceId": evidence, "role": "support"}]
        return fields | {
            "id": name,
            "recordedAt": "2026-08-01T10:00:00.000Z",
            "contentHash": sha256(canonical(fields)),
        }

    digest = hashlib.sha256(repo.read("Makefile").encode()).hexdigest()
    evidence = [("same", "file:Makefile"), ("changed", "file:app/tax.py"), ("whole", "repository:current")]
    payload = {
        **{name: [] for name in ("entities", "relationships", "events", "reviewActions", "audit")},
        "configuration": {"Zeta": 1, "alpha": 2},
        "proposals": [{"id": "proposal_1", "status": "pending"}],
        "assertions": [
            *(assertion(name, name) for name, _ in evidence),
            assertion("seen", "same", "observed"),
        ],
        "evidence": [
            {"id": name, "kind": "document", "locator": at, "digest": digest} for name, at in evidence
        ],
    }
    tamper(payload)
    payload["semanticHash"] = sha256(canonical(payload | {"externalImports": []}))
    identity = sha256("sha1\0" + repo.git("rev-list", "--max-parents=0", "HEAD"))[:32]
    payload["repository"] = {"repositoryId": f"repo_{identity}", "objectFormat": "sha1"}
    whole = {"schemaVersion": 2, "exportedAt": "2026-09-01T00:00:00.000Z", "payload": payload}
    repo.write("../atlas.json", json.dumps(whole | {"checksum": sha256(canonical(whole))}))


def test_an_atlas_export_brings_what_people_approved_and_proves_only_what_it_can(repo):
    atlas_export(repo, lambda payload: payload["assertions"][0]["value"].update(summary="Edited."))
    assert "the hash of same" in repo.ctx("import", "../atlas.json", "--yes", code=1).err
    atlas_export(repo)
    assert "1 pending proposal, and 1 assertion" in repo.ctx("import", "../atlas.json", "--yes").out
    assert standing(repo) == {"same": "current", "changed": "unsettled", "whole": "unsettled"}
    assert {found["reviewer"] for found in repo.json("claim", "list")} == {"ana"}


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
