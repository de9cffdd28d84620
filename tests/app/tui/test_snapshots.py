"""Pictures of each pane.

After a deliberate change, run pytest with --snapshot-update and look at the report.
"""

from datetime import UTC, datetime

import pytest

from ctx_tui.app.tui.launch import open_app
from ctx_tui.state.repo import records, times
from support import boards
from support.screen import Session

NOW = datetime(2026, 3, 4, 12, tzinfo=UTC)
TITLES = [
    "helper_1 asks",
    "retry",
    "artifacts/run.log",
    "helper_2 →",
    "helper_1 asks",
    "README.md",
    "Tax is 20",
]


@pytest.fixture
def fixed(repo, monkeypatch):
    monkeypatch.setattr(times, "now", lambda: NOW)
    monkeypatch.setattr(records, "new_id", lambda prefix: f"{prefix}-0123456789")
    boards.install(
        repo,
        notes=boards.note("FACT", "The rate is flat.", rest="  EVIDENCE: app/tax.py:4-5\n"),
        next="Owner picks a rate.",
    )
    repo.write(boards.MAILBOX, boards.mailbox(messages=boards.message()))
    repo.write(boards.ARTIFACTS, boards.artifacts(boards.artifact("artifacts/run.log")))
    repo.write("context_compass/artifacts/run.log", "3 passed\n")
    repo.write("README.md", "`tax.rate` is 20.\n")
    repo.commit()
    repo.request()
    repo.propose()
    return repo


def showing(pane):
    async def prepare(pilot):
        app = Session(pilot)
        await app.wait(lambda: app.board.snapshot.verdicts and app.board.snapshot.verdicts.problems)
        await app.wait(lambda: app.board.snapshot.change_sizes)
        await app.press(str(pane))
        await app.wait(lambda: str(app.board.detail.border_title).startswith(TITLES[pane - 1]))

    return prepare


@pytest.mark.parametrize("pane", range(1, 8))
def test_each_pane_at_80x24(fixed, snap_compare, pane):
    assert snap_compare(open_app(fixed.root), terminal_size=(80, 24), run_before=showing(pane))


@pytest.mark.parametrize(
    ("look", "size"),
    [("dark", (200, 50)), ("light", (140, 40)), ("plain", (140, 40))],
    ids=["dark", "light", "plain"],
)
def test_all_panes(fixed, snap_compare, monkeypatch, look, size):
    if look == "plain":
        monkeypatch.setenv("NO_COLOR", "1")
    assert snap_compare(
        open_app(fixed.root, look.replace("plain", "dark")), terminal_size=size, run_before=showing(2)
    )
