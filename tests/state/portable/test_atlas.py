import hashlib
import json
import subprocess

import pytest

from ctx_tui.state.knowledge.atlas_names import sha256
from ctx_tui.state.portable.atlas import canonical
from support.knowledge import standing
from support.repo import Repo, shared

AT = "2026-08-01T10:00:00.000Z"
SOURCE = {
    "id": "import_1",
    "sourceKind": "external_document",
    "title": "Notes",
    "originLabel": "Workshop",
    "purpose": "Keep",
    "declaredAuthority": "documented",
    "sensitivityLabel": "normal",
    "contentDigest": sha256("Retry."),
    "canonicalText": "Retry.",
    "importedBy": "ana",
    "importedAt": AT,
}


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


def assertion(name, evidence, **changes):
    fields = {"logicalId": name, "revision": 1, "predicate": "decision.record", "authority": "human"}
    fields |= {"value": {"title": name, "summary": "So it is."}, "producer": "human:ana", "score": 0.5}
    fields |= {"lifecycle": "accepted", "reviewState": "accepted", "validFrom": AT, "validTo": None}
    fields |= {"evidence": [{"evidenceId": evidence, "role": "support"}], **changes}
    return fields | {
        "id": f"{name}{fields['revision']}",
        "recordedAt": AT,
        "contentHash": sha256(canonical(fields)),
    }


def proposal(name, kind, status):
    about = {"id": name, "kind": kind, "title": name, "summary": "Maybe.", "status": status}
    return about | {"evidenceIds": ["commit"], "createdAt": AT, "reviewedAt": AT, "reviewNote": "No."}


def atlas_export(repo, tamper=lambda payload: None):
    digest = hashlib.sha256(repo.read("Makefile").encode()).hexdigest()
    evidence = {"same": "file:Makefile", "changed": "file:app/tax.py", "whole": "repository:current"}
    evidence |= {
        "commit": f"git:{repo.git('rev-parse', 'HEAD')}",
        "folder": "component:app",
        "source": "atlas-import:import_1",
    }
    payload = {
        **{name: [] for name in ("entities", "relationships", "events", "audit")},
        "configuration": {"Zeta": 1, "alpha": 2},
        "proposals": [proposal("Open", "decision", "pending"), proposal("Slow", "risk", "rejected")],
        "assertions": [
            *(assertion(name, name) for name in evidence),
            assertion("seen", "same", authority="observed"),
            assertion("over", "same", validTo="2026-09-01T00:00:00.000Z"),
            assertion("stale", "commit"),
            assertion("stale", "commit", revision=2, authority="derived", lifecycle="stale"),
            assertion("no", "same", producer="proposal:Slow", lifecycle="rejected", reviewState="rejected"),
        ],
        "reviewActions": [{"assertionId": "no1", "actor": "human:carol", "action": "reject"}],
        "evidence": [{"id": name, "locator": at, "digest": digest} for name, at in evidence.items()],
        "externalImports": [SOURCE],
    }
    tamper(payload)
    payload["semanticHash"] = sha256(canonical(payload))
    identity = sha256("sha1\0" + repo.git("rev-list", "--max-parents=0", "HEAD"))[:32]
    payload["repository"] = {"repositoryId": f"repo_{identity}", "objectFormat": "sha1"}
    whole = {"schemaVersion": 2, "exportedAt": "2026-09-01T00:00:00.000Z", "payload": payload}
    repo.write("../atlas.json", json.dumps(whole | {"checksum": sha256(canonical(whole))}))


@pytest.fixture
def imported(repo):
    atlas_export(repo)
    assert "Left out: 1 assertion" in repo.ctx("import", "../atlas.json", "--yes").out
    return repo


def test_an_edited_export_is_refused(repo):
    atlas_export(repo, lambda payload: payload["assertions"][0]["value"].update(summary="Edited."))
    assert "the hash of same" in repo.ctx("import", "../atlas.json", "--yes", code=1).err


def test_only_what_can_be_proved_is_settled_and_what_is_here_can_be_reaffirmed(imported):
    assert standing(imported) == {
        **dict.fromkeys(("same", "commit", "source"), "current"),
        **dict.fromkeys(("changed", "whole", "folder", "stale"), "unsettled"),
        "over": "expired",
    }
    claims = {found["title"]: found for found in imported.json("claim", "list")}
    assert {found["reviewer"] for found in claims.values()} == {"ana"}
    imported.ctx("claim", "reaffirm", *(claims[name]["id"] for name in claims if name != "whole"), "--yes")
    assert [title for title, status in standing(imported).items() if status == "unsettled"] == ["whole"]
    imported.append("Makefile", "more:\n")
    assert not imported.json("import", "../atlas.json", "--yes")["written"]


def test_proposals_keep_their_kind_and_decider_and_a_pending_one_can_be_approved(imported):
    found = {proposal["title"]: proposal for proposal in imported.json("proposal", "list")}
    assert (found["Slow"]["kind"], found["Slow"]["reviews"][0]["by"]) == ("risk", "carol")
    assert (found["Open"]["kind"], found["Open"]["status"]) == ("decision", "pending")
    imported.ctx("proposal", "approve", found["Open"]["id"], "--yes")
    assert standing(imported)["Open"] == "current"


def test_the_timeline_has_each_decision_at_its_own_time(imported):
    events = imported.json("timeline", "--kind", "decision")["events"]
    told = {(event["title"], event["actor"], event["at"][:10]) for event in events}
    assert {
        ("Approve: same (imported)", "ana", AT[:10]),
        ("Reject: Slow (imported)", "carol", AT[:10]),
    } < told


def test_every_claim_of_the_sample_can_be_reaffirmed(tmp_path):
    subprocess.run(["sh", shared("samples/atlas/rebuild.sh"), tmp_path / "shop"], check=True)
    repo = Repo(tmp_path / "shop")
    assert "Left out" not in repo.ctx("import", shared("samples/atlas/export.synthetic.json"), "--yes").out
    assert sorted(standing(repo).values()) == ["current"] * 4 + ["unsettled"] * 2
    repo.ctx("claim", "reaffirm", *(claim["id"] for claim in repo.json("claim", "list")), "--yes")
    assert list(standing(repo).values()) == ["current"] * 6
