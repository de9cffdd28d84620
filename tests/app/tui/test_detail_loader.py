"""When the detail is read."""

from dataclasses import replace

from support import boards
from support.screen import running


async def test_no_detail_is_read_from_a_partial_snapshot(repo, monkeypatch):
    boards.install(repo, "review")
    async with running(repo.root) as app:
        await app.sees("Before you accept")
        loader, whole, started = app.app._detail_loader, app.board.snapshot, []
        await app.wait(lambda: not loader._is_reading)
        with monkeypatch.context() as patch:
            patch.setattr(app.app, "run_worker", lambda work: started.append(work.close()))
            for snapshot, reads in ((replace(whole, is_partial=True), 0), (whole, 1)):
                patch.setattr(app.board, "snapshot", snapshot)
                loader.follow()
                assert len(started) == reads
