"""Each folder here holds files as the release of that format wrote them. They are never regenerated."""

import json
import shutil
from pathlib import Path

import pytest

from ctx_tui.state.repo import records
from ctx_tui.state.repo.workspace import Workspace
from support import boards
from support.knowledge import standing

pytestmark = pytest.mark.parametrize(
    "stored",
    [Path(__file__).parent / str(version) for version in range(1, records.FORMAT + 1)],
    ids=lambda p: p.name,
)


def holds_it_all(repo):
    status = repo.status()
    assert status["problems"] == [] and [doc["status"] for doc in status["docs"]] == ["fresh"]
    assert standing(repo) == {"Tax is 20": "current"} and status["claims"][0]["text"] == "Twenty, flat."
    assert repo.inbox() == [("approve", "Cap")] and repo.json("source", "list")[0]["text"] == "Bank notes"


@pytest.fixture(autouse=True)
def readme(repo):
    repo.write("README.md", "`tax.rate` returns 20.\n")


def test_shared_records(repo, stored):
    repo.copy_in(stored / "ctx", ".ctx")
    repo.copy_in(stored / "packs", ".ctx/local/packs")
    holds_it_all(repo)
    assert "git push" in repo.ctx("policy", "show").out and "read" in repo.ctx("agent", "access").out
    assert "return 20" in repo.ctx("pack", "show", "k-").out and repo.json("ledger", "verify")["entries"] == 8
    repo.replace("app/tax.py", "CAP = 500", "# Fingerprints still mean the same.\nCAP = 500")
    holds_it_all(repo)
    repo.replace("app/tax.py", "20", "25")
    assert (standing(repo), repo.doc("README.md")["status"]) == (
        {"Tax is 20": "unsettled"},
        "needs-verification",
    )


def test_an_export_and_a_backup(repo, stored):
    shallow = repo.clone("shallow", "--depth=1")  # it cannot tell that the backup is of another history
    repo.ctx("import", stored / "export.json", "--other-repository", "--yes")
    assert standing(repo) == {"Tax is 20": "current"}
    shallow.write("README.md", repo.read("README.md"))
    shallow.ctx("restore", stored / "backup.zip", "--yes")
    holds_it_all(shallow)


def test_a_gate_a_fingerprinted_note_and_the_manifest(project, stored):
    gate = json.loads((stored / "gate.json").read_text()) | {"clone": Workspace.open(project.root).token}
    project.write(f".ctx/local/gates/{gate['key']}.json", json.dumps(gate))
    project.write(f"context_compass/{boards.ticket_path('old')}", (stored / "ticket.md").read_bytes())
    shutil.copy(stored / "manifest.json", project.root / ".ctx")
    project.ctx("upgrade")
    project.replace("app/tax.py", "20", "25")
    assert project.status()["gates"][0]["state"] == "certified" and "fact-changed" in project.problem_codes()


def test_the_users_settings_and_receipts(repo, stored):
    for name, place in (
        ("user.toml", ".config/ctx-tui/config.toml"),
        ("receipt.json", ".local/state/ctx-tui/receipts/r.json"),
    ):
        repo.write(Path.home() / place, (stored / name).read_bytes())
    status = repo.json("model", "status")
    assert (status["providers"][0]["name"], status["budget"]["dollars_per_day"], len(status["receipts"])) == (
        "near",
        2,
        1,
    )
