"""What the app relies on when it starts."""

import subprocess
import sys

import pytest
from textual.app import App
from textual.screen import Screen

from support.screen import running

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
