"""The built VSIX, in code-server under Chromium."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from support.editor import README, rename_flag
from support.reference import VERSION
from support.repo import PROJECT, Repo, until

expect.set_options(timeout=120_000)

_SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "git.enabled": False,  # its badges would stand beside ours
    "files.autoSave": "off",
    "json.schemaDownload.enable": False,
    "terminal.integrated.gpuAcceleration": "off",  # so that its text can be read
}


@contextmanager
def code_server(programs, folder, settings):
    """Gives its address. It has no extension gallery, so it asks nothing of the network."""
    Repo(folder).write("data/User/settings.json", json.dumps(_SETTINGS | settings))
    env = os.environ | {"PATH": f"{os.environ['PATH']}:{programs}", "EXTENSIONS_GALLERY": "{}"}
    env["TMPDIR"] = str(folder)
    (Path.home() / ".profile").write_text(f"PATH={shlex.quote(env['PATH'])}\n")  # it asks a login shell
    entry = [programs / "node", programs.parent / "share/code-server/out/node/entry.js"]
    command = [*entry, "--user-data-dir", folder / "data", "--extensions-dir", folder / "extensions"]
    vsix = PROJECT / f"dist/ctx-tui-{VERSION}.vsix"
    subprocess.run([*command, "--install-extension", vsix], env=env, check=True)
    command += ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-workspace-trust"]
    command += ["--disable-telemetry", "--disable-update-check"]
    log = folder / "log"
    with (
        log.open("w") as out,
        subprocess.Popen(command, env=env, stdout=out, start_new_session=True) as server,
    ):
        try:
            yield until(lambda: re.search(r"http://127\S+", log.read_text()), "code-server", 90)[0]
        finally:
            os.killpg(server.pid, signal.SIGKILL)


class Window:
    def __init__(self, page):
        self.page = page
        self.status = page.locator(".statusbar-item", has_text="ctx-tui:")
        self.underlines = page.locator(".squiggly-warning")
        self.text = page.locator(".editor-instance .view-lines")

    def row(self, name):
        return self.page.locator(".explorer-folders-view .monaco-icon-label", has_text=name)

    def badge(self, name):
        return self.row(name).evaluate("label => getComputedStyle(label, '::after').content")

    def run(self, command):
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{command}")
        self.page.locator(".quick-input-list .monaco-list-row", has_text=command).first.click()

    def go_to(self, line, column):
        self.page.keyboard.press("Control+g")
        self.page.locator(".quick-input-box input").fill(f":{line}:{column}")
        self.page.keyboard.press("Enter")

    def hovers(self, text):
        self.run("Show or Focus Hover")
        expect(self.page.locator(".monaco-hover:visible").first).to_contain_text(text)

    def answer(self, question, button):
        toast = self.page.locator(".notification-toast", has_text=question)
        toast.get_by_role("button", name=button, exact=True).click()


@contextmanager
def window_on(programs, repo, settings=None):
    # Both keep sockets in TMPDIR, whose path must be short.
    with (
        tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as short,
        code_server(programs, Path(short), settings or {}) as address,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            env=os.environ | {"TMPDIR": short},
        )
        page = browser.new_page(viewport={"width": 1300, "height": 760})
        page.set_default_timeout(120_000)
        try:
            page.goto(f"{address}?folder={repo.root}")
            yield Window(page)
        finally:
            page.screenshot(path=repo.root.with_name("window.png"))
            browser.close()


def test_a_renamed_flag_is_underlined_and_fixed(programs, shop):
    shop.ctx("init")
    shop.commit()
    with window_on(programs, shop) as window:
        keyboard = window.page.keyboard
        expect(window.status).to_have_text("ctx-tui: 0 waiting, 0 stale")
        until(lambda: "✓" in window.badge("README.md"))
        window.row("README.md").click()
        expect(window.text).to_contain_text("--dry-run")

        rename_flag(shop)
        expect(window.underlines).to_have_count(1)
        expect(window.status).to_contain_text("1 stale")
        until(lambda: "!" in window.badge("README.md"))
        window.text.click()
        window.go_to(3, 13)
        window.hovers("now --preview")
        window.page.screenshot(path=shop.root.with_name("underlined.png"))
        keyboard.press("Escape")
        keyboard.press("Control+.")
        expect(window.page.locator(".action-widget .focused")).to_contain_text(
            "Rewrite --dry-run as --preview"
        )
        keyboard.press("Enter")
        expect(window.underlines).to_have_count(0)
        keyboard.press("Control+s")
        expect(window.status).to_contain_text("0 stale")
        assert shop.read("README.md") == README.replace("--dry-run", "--preview")

        window.row("app").click()
        window.row("tax.py").click()
        expect(window.text).to_contain_text("def")
        window.text.click()
        window.go_to(4, 6)
        window.hovers("tax.rate returns 20.")

        shop.write("web/server.py", "import app.tax\n")
        expect(window.status).to_contain_text("2 stale")
        window.run("ctx-tui: Sync Docs")
        window.answer(".slate/modules.md", "Sync")
        expect(window.status).to_contain_text("0 stale")
        window.run("ctx-tui: Set Agent Access")
        window.answer("access is full", "read")
        until(lambda: shop.json("agent", "access")["access"] == "read")

        shop.request()
        expect(window.status).to_contain_text("1 waiting")
        window.status.click()
        expect(window.page.locator(".xterm-rows")).to_contain_text("helper_1")


def test_a_missing_program_is_explained(programs, shop):
    with window_on(programs, shop, {"ctx-tui.path": "/nowhere/ctx-tui"}) as window:
        expect(window.page.locator(".notification-toast", has_text="ctx-tui was not found")).to_be_visible()
        expect(window.status).to_have_count(0)
