import os
import shutil
import sys
import threading
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.repo import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("seeded"), derandomize=False, max_examples=10_000)
settings.load_profile("seeded")

# For `make test-long`: stress, random input, long tours, and other programs such as browsers and terminals.
LONG = (
    "tests/faults/",
    "tests/input/test_fuzz",
    "tests/app/web/",
    "tests/app/test_editor.py",
    "tests/app/cli/test_completion.py",
    "tests/app/mcp/test_server.py",
    "tests/app/tui/test_explore.py",
    "tests/app/tui/test_review.py",
    "tests/app/tui/test_terminal.py",
    "tests/app/tui/test_app.py::test_every_view_opens_at_every_size",
    "tests/state/boards/test_many_copies.py",
    "tests/state/docs/test_freshness.py::test_random_histories",
    "tests/state/gate/test_terminals.py",
    "tests/state/merging/test_random_work.py",
    "tests/state/merging/test_with_git.py",
    "tests/state/models/test_gateway.py",
    "tests/state/policy/test_engine.py::test_the_grammar_agrees",
    "tests/state/repo/test_change.py::test_eight_processes",
    "tests/surface/test_surface.py::test_json",
    "tests/test_manual.py::test_the_first_day",
)
_KEPT = ("PYTEST_CURRENT_TEST", "PYTEST_XDIST_", "TEXTUAL_SNAPSHOT")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(LONG):
            item.add_marker("long")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test inherits an agent's variables, or anyone's Git settings."""
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    for name in [name for name in os.environ if not name.startswith(_KEPT)]:
        monkeypatch.delenv(name)
    home = tmp_path.with_name(f"{tmp_path.name}-home")
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
        "[maintenance]\nauto = false\n"  # it would run after each commit, and may outlive it
    )
    fresh = {"PATH": path, "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": 1}
    for name, value in fresh.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture(autouse=True)
def no_reader_outlives_its_test():
    """A closed app's threads finish the read that they are in. The next test may patch `os`, or fork."""
    yield
    for thread in threading.enumerate():
        if thread.name.endswith("(_loop)"):
            thread.join(30)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A repository to copy, with `steps` taken. Each is built at its first use, in a clean environment."""

    @cache
    def built(*steps):
        root = tmp_path_factory.mktemp("template") / "shop"
        if steps:
            made = built(*steps[:-1]).copy(root)
            steps[-1](made)
            shutil.rmtree(root / ".ctx/local", ignore_errors=True)  # it would be another clone's
        else:
            made = Repo.create(root)
            for sample in (root / ".git/hooks").glob("*.sample"):
                sample.unlink()
        made.git("repack", "-adqn")  # fewer files to copy
        return made

    return built


@pytest.fixture
def repo(template, tmp_path):
    """A committed repository with a little code in it."""
    return template().copy(tmp_path / "shop")


@pytest.fixture
def repo_after(repo, template):
    """`repo`, as it is once these steps have been taken on a new one. Only the first call takes them."""

    def replaced(*steps):
        shutil.rmtree(repo.root)
        return template(*steps).copy(repo.root)

    return replaced


def init(repo):
    repo.ctx("init")


@pytest.fixture
def project(repo_after):
    """`repo`, after `init`."""
    return repo_after(init, Repo.commit)
