"""When the detail is read."""

from ctx_tui.app.tui.launch import open_app
from ctx_tui.state.details import kinds
from ctx_tui.state.snapshot.live import Live
from support import boards
from support.screen import Session


async def test_no_detail_is_read_from_a_partial_snapshot(repo, monkeypatch):
    boards.install(repo, "review")
    read_from, describe = [], kinds.describe

    def noting(reader, snapshot, subject):
        read_from.append(snapshot)
        return describe(reader, snapshot, subject)

    monkeypatch.setattr(kinds, "describe", noting)
    monkeypatch.setattr(Live, "start", lambda _: None)
    async with open_app(repo.root).run_test(size=(140, 40)) as pilot:
        app = Session(pilot)
        await app.sees("retry")
        await app.press("2", "1", "Z")  # any key but a move has the rest read
        await app.sees("Before you accept")
    assert {snapshot.is_partial for snapshot in read_from} == {False}
