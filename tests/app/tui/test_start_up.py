"""What the app relies on when it starts."""

import subprocess
import sys
import threading

import pytest
from textual.app import App
from textual.screen import Screen

from ctx_tui.app.tui.launch import open_app
from ctx_tui.state.docs.judge import Judge
from support.screen import Session, running

FIRST_PAINT = """
import sys
from pathlib import Path
from ctx_tui.app.tui.app import CtxApp
from ctx_tui.app.tui.launch import open_app

async def stop(app):
    app.exit(" ".join(sys.modules))

CtxApp._after_first_paint = stop
print(open_app(Path.cwd()).run(headless=True, size=(140, 40)))
"""


def test_the_first_paint_loads_no_action_or_detail_builder(project):
    project.ticket(status="review")
    project.request()
    done = subprocess.run(
        [sys.executable, "-c", FIRST_PAINT], cwd=project.root, capture_output=True, text=True
    )
    loaded = set(done.stdout.split())
    assert "ctx_tui.app.tui.views.inbox" in loaded, done.stderr
    late = ("ctx_tui.app.tui.actions", "ctx_tui.state.actions", "ctx_tui.state.details.")
    assert {name for name in loaded if name.startswith(late)} == {"ctx_tui.state.details.labels"}


@pytest.mark.parametrize("name", ["_driver", "_exception", "_print_error_renderables", "_check_resize"])
def test_textual_still_has_each_private_name_that_we_use(name):
    assert hasattr(App(), name)


def test_a_textual_screen_still_lays_itself_out_by_the_method_that_we_replace():
    assert callable(Screen._screen_resized)


async def test_the_index_is_built_soon_after_the_start_with_no_key(repo, monkeypatch):
    monkeypatch.setattr("ctx_tui.app.tui.app.INDEX_AFTER_SECONDS", 0.01)
    async with running(repo.root) as app:
        await app.wait(lambda: any((repo.root / ".ctx/local/cache").glob("index-*.db")))


async def test_a_stale_doc_that_is_judged_late_comes_into_view(repo, monkeypatch):
    repo.write("README.md", "`tax.rate` is 20.\n")
    repo.write("docs/guide.md", "See `app/cart.py`.\n")
    repo.commit()
    repo.remove("app/cart.py")
    may_go_on, judge = threading.Event(), Judge._judge

    def slowly(self, path, *rest, **options):
        assert path != "docs/guide.md" or may_go_on.wait(60)
        return judge(self, path, *rest, **options)

    monkeypatch.setattr(Judge, "_judge", slowly)
    monkeypatch.setattr("ctx_tui.state.snapshot.live._PROGRESS_SECONDS", 0)
    async with open_app(repo.root).run_test(size=(140, 40)) as pilot:
        app = Session(pilot)
        pane = app.board.panes["docs"]
        await app.wait(lambda: pane.rows)
        may_go_on.set()
        await app.wait(lambda: app.board.snapshot.is_checked)
        assert pane.current.title == "docs/guide.md"
