"""Photograph the real app on the demo's repository: `make screenshots`."""

import asyncio
import io
import os
import re
import sys
import tempfile
from pathlib import Path

import resvg_py
from PIL import Image

FOLDER = Path(__file__).parent
sys.path.insert(0, str(FOLDER.parent / "tests"))

from ctx_tui.app.demo.agent import ScriptedAgent  # noqa: E402
from ctx_tui.app.demo.refunds import build  # noqa: E402
from ctx_tui.widgets.diff_view import DiffView  # noqa: E402
from support.screen import running  # noqa: E402

# Name, size, theme, and steps: the keys to press, and text that shows once they have taken effect.
PICTURES = (
    ("overview", (136, 36), "dark", [("jjj", "gave up")]),
    (
        "review",
        (124, 33),
        "dark",
        [((*"/partial", "enter", "D"), "docs/refunds.md"), (("}", "space"), "refunds now add up")],
    ),
    ("narrow", (80, 24), "dark", [("", "the hook is in force")]),
    ("accept", (120, 34), "dark", [("ja", "bookkeeping files")]),
    ("pack", (120, 22), "dark", [((*"bretry a payment", "enter"), "components"), ("jjjj", "def with_retry")]),
    ("docs", (132, 34), "light", [((*"6/README", "enter"), "not vouched")]),
)
# Each frame's name, its keys, and the texts that show when it is ready.
RECORDING = (
    ("request", (), ["the hook is in force"]),
    ("certify", "c", ["Certify helper_1", "role chain complete", "enter confirm"]),
    ("working", ["enter"], ["certified helper_1  invoice_totals"]),
    ("arrived", (), ["finished helper_1"]),
    ("finished", ("/", *"finished", "enter", "escape"), ["Each line can differ", "invoice.py"]),
    ("reply", "rOnce, on the total.", ["Message helper_1: Once, on the total."]),
    ("sent", ["enter"], ["got this"]),
    ("review", (*"/partial", "enter", "D"), ["docs/refunds.md"]),
    ("next file", "}}", ["refunds now add up"]),
    ("comment", "cAdd a test for this.", ["Add a test for this."]),
)


def as_png(svg: str) -> bytes:
    """The renderer fetches no web fonts, so this needs DejaVu Sans Mono installed."""
    local = re.sub(r"(?s)@font-face \{.*?\}", "", svg).replace("Fira Code", "DejaVu Sans Mono")
    return bytes(resvg_py.svg_to_bytes(svg_string=local.replace("arial", "DejaVu Sans")))


async def photograph(root: Path) -> None:
    for name, size, theme, steps in PICTURES:
        async with running(root, size, theme) as app:
            for keys, ready in steps:
                await app.press(*keys)
                await app.sees(ready)
            await app.wait(lambda: all(view.is_coloured for view in app.app.screen.query(DiffView)))
            (FOLDER / f"{name}.png").write_bytes(as_png(app.app.export_screenshot()))
    await record(root)  # last, as it lets the scripted agent go on


async def record(root: Path) -> None:
    frames = {}
    async with running(root, (124, 33), "dark") as app:
        for name, keys, ready in RECORDING:
            await app.press(*keys)
            await app.sees(*ready)
            await app.wait(lambda: all(view.is_coloured for view in app.app.screen.query(DiffView)))
            frames[name] = as_png(app.app.export_screenshot())
            app.app.clear_notifications()
    (FOLDER / "finished.png").write_bytes(frames["finished"])
    first, *rest = (Image.open(io.BytesIO(frame)).convert("RGB") for frame in frames.values())
    first.save(FOLDER / "demo.gif", save_all=True, append_images=rest, duration=2500, loop=0)


def main() -> None:
    os.environ.pop("NO_COLOR", None)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "shop").resolve()
        build(root)
        agent = ScriptedAgent(root)
        agent.start()
        agent.asked.wait()
        try:
            asyncio.run(photograph(root))
        finally:
            agent.stop()


if __name__ == "__main__":
    main()
