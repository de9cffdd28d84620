import pytest

from real_hosts.driver import home
from real_hosts.driver.app import App
from real_hosts.driver.checkout import Checkout
from real_hosts.driver.desk import open_desk

_DESK = pytest.StashKey()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """A failure shows every screen, and what the model heard."""
    report = yield
    if report.failed and call.when != "teardown" and _DESK in item.stash:
        report.sections += item.stash[_DESK].report()
    return report


@pytest.fixture
def desk(request, tmp_path_factory):
    missing = [name for name, path in home.programs().items() if not path.exists()]
    assert not missing, "see Real hosts in docs/testing.md for what these tests need"
    with open_desk(tmp_path_factory.mktemp("desk")) as desk:
        request.node.stash[_DESK] = desk
        yield desk


@pytest.fixture
def shop(desk):
    return Checkout.create(desk, "shop")


@pytest.fixture
def app(shop):
    return App(shop)
