import json
import os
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


def test_a_key_press_in_chromium_certifies_an_agent(repo, url):
    from playwright.sync_api import sync_playwright

    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not on PATH")
    repo.request()
    requested, frames = [], []
    # Chromium keeps a socket in TMPDIR, whose path must be short.
    with sync_playwright() as playwright, tempfile.TemporaryDirectory(dir="/tmp") as short:
        browser = playwright.chromium.launch(executable_path=chromium, env={**os.environ, "TMPDIR": short})
        page = browser.new_page(viewport={"width": 1300, "height": 760})
        page.on("request", lambda request: requested.append(request.url))
        page.on("websocket", lambda socket: socket.on("framereceived", frames.append))

        def sees(text):
            until(
                lambda: (
                    page.wait_for_timeout(20) or text in b"".join(f for f in frames if isinstance(f, bytes))
                ),
                text,
                60,
            )

        assert page.goto(url.partition("?")[0]).status == 403
        page.goto(url)
        sees(b"asks to be certified")
        page.keyboard.press("c")
        sees(b"enter confirm")
        page.keyboard.press("Enter")
        sees(b"Undo with u")
        browser.close()
    assert repo.status()["gates"][0]["state"] == "certified"
    assert {urlsplit(address).netloc for address in requested if "//" in address} == {urlsplit(url).netloc}
