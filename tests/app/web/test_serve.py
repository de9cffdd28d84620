import json
import os
import re
import shutil
import tempfile
from urllib.parse import urlsplit

import aiohttp
import pytest

from support.repo import until


@pytest.fixture
def url(repo):
    with repo.spawn("serve", "--json") as server:
        try:
            yield json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
        finally:
            server.terminate()
        assert server.wait(30) == 0


async def test_a_request_needs_the_token_our_host_and_our_origin(url):
    parts = urlsplit(url)
    base, own = f"http://{parts.netloc}", {"Origin": f"http://{parts.netloc}"}
    upgrade = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
    }
    refused = [
        *((f"{base}{path}", upgrade | own) for path in ("/", "/ws", "/ws?token=é", "/static/js/textual.js")),
        (url, {"Host": f"rebound.invalid:{parts.port}"}),
        (f"{base}/ws?{parts.query}", upgrade),
        (f"{base}/ws?{parts.query}", upgrade | {"Origin": "http://127.0.0.1:1"}),
        (
            f"{base}/ws?{parts.query}",
            upgrade | {"Origin": "http://rebound.invalid", "Host": "rebound.invalid"},
        ),
    ]
    async with aiohttp.ClientSession() as client:
        for address, headers in refused:
            async with client.get(address, headers=headers) as response:
                assert response.status == 403, (address, headers)
        async with client.get(url) as response:
            assert (response.status, parts.hostname) == (200, "127.0.0.1")


class Tab:
    """A page in Chromium, with all that it asked for, received and threw."""

    def __init__(self, page):
        self.page, self.requested, self.errors, self.received = page, [], [], []
        page.on("request", lambda request: self.requested.append(request.url))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("websocket", lambda socket: socket.on("framereceived", lambda f: self.received.append(f)))

    def shown(self):
        output = b"".join(frame for frame in self.received if isinstance(frame, bytes))
        return re.sub(r"\x1b\[[\d;]*m", "", output.decode(errors="replace"))

    def waits(self, condition, what):
        until(lambda: self.page.wait_for_timeout(20) or condition(), what, 60)

    def sees(self, text):
        self.waits(lambda: text in self.shown(), text)


@pytest.fixture
def tab():
    from playwright.sync_api import sync_playwright

    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not on PATH")
    # Chromium keeps a socket in TMPDIR, whose path must be short.
    with sync_playwright() as playwright, tempfile.TemporaryDirectory(dir="/tmp") as short:
        browser = playwright.chromium.launch(executable_path=chromium, env={**os.environ, "TMPDIR": short})
        clipboard = ["clipboard-read", "clipboard-write"]
        yield Tab(browser.new_page(viewport={"width": 1300, "height": 760}, permissions=clipboard))
        browser.close()


def test_chromium_fits_the_window_pastes_certifies_and_offers_no_editor(repo, url, tab):
    page = tab.page
    repo.request()
    repo.propose()
    assert page.goto(url.partition("?")[0]).status == 403
    page.goto(url)
    tab.sees("c certify")
    for height in (700, 560):
        page.set_viewport_size({"width": 1300, "height": height})
        screen = page.locator(".xterm-screen")
        tab.waits(lambda: height - 25 < screen.bounding_box()["height"] <= height, "the rows to fit")  # noqa: B023

    page.keyboard.press("c")
    tab.sees("enter confirm")
    page.keyboard.press("Enter")
    tab.sees("Undo with u")
    tab.sees("a approve")
    assert repo.status()["gates"][0]["state"] == "certified"

    page.keyboard.press("e")
    page.keyboard.press("/")
    page.evaluate("navigator.clipboard.writeText('from_elsewhere')")
    page.keyboard.press("Control+v")
    tab.sees("from_elsewhere")
    assert "e edit" not in tab.shown() and "cannot open" not in tab.shown() and tab.errors == []
    hosts = {urlsplit(address).netloc for address in tab.requested if "//" in address}
    assert hosts == {urlsplit(url).netloc}
