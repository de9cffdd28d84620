import pytest

from support.editor import with_documented_flag
from support.repo import PROJECT


@pytest.fixture
def programs():
    folder = PROJECT / ".venv/editors/bin"
    assert folder.is_dir(), "run these tests with `make test-editors`"
    return folder.resolve()


@pytest.fixture
def shop(repo):
    return with_documented_flag(repo)
