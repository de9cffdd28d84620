import os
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


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.startswith(LONG):
            item.add_marker("long")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test inherits an agent's variables, or anyone's Git settings."""
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    for name in [name for name in os.environ if not name.startswith(("PYTEST_", "TEXTUAL_SNAPSHOT"))]:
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
    """Builds the repository once. That waits for its first use, when the environment is clean."""

    @cache
    def built():
        made = Repo.create(tmp_path_factory.mktemp("template") / "shop")
        for sample in (made.root / ".git/hooks").glob("*.sample"):
            sample.unlink()
        return made

    return built


@pytest.fixture
def repo(template, tmp_path):
    """A committed repository with a little code in it."""
    return template().copy(tmp_path / "shop")


@pytest.fixture
def project(repo):
    """The same, after `init`."""
    repo.ctx("init")
    repo.commit()
    return repo
