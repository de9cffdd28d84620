"""When the detail is read."""

import threading

from ctx_tui.app.tui.launch import open_app
from ctx_tui.state.details import kinds
from ctx_tui.state.details.blocks import Text
from ctx_tui.state.snapshot.live import Live
from support import boards
from support.screen import Session, running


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


async def test_a_ticket_is_shown_before_its_change_has_been_read(repo, monkeypatch):
    boards.install(repo, "review", notes=boards.note("FACT", "The rate is flat."))
    may_end = threading.Event()

    def slow_change(*_, **__):
        may_end.wait(30)
        return [Text("The whole change")]

    monkeypatch.setattr("ctx_tui.state.details.review.change_blocks", slow_change)
    async with running(repo.root, (140, 60)) as app:
        await app.sees("Before you accept", "The rate is flat.")
        may_end.set()
        await app.sees("The whole change")
        assert app.text.index("The whole change") < app.text.index("The rate is flat.")
