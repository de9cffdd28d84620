import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from support.repo import Repo

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path_factory):
    """No test inherits an agent's variables, or anyone's Git settings."""
    path = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))
    for name in [name for name in os.environ if not name.startswith(("PYTEST_", "TEXTUAL_SNAPSHOT"))]:
        monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(
        "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n"
    )
    fresh = {"PATH": path, "HOME": home, "TMPDIR": home, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": 1}
    for name, value in fresh.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def repo(tmp_path):
    """A committed repository with a little code in it."""
    return Repo.create(tmp_path / "shop")


@pytest.fixture
def project(repo):
    """The same, after `init`."""
    repo.ctx("init")
    repo.commit()
    return repo
