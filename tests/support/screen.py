"""Drive the app with Textual's pilot."""

import asyncio
import time
from contextlib import asynccontextmanager

from ctx_tui.app.tui.launch import open_app


class Session:
    def __init__(self, pilot):
        self.pilot, self.app, self.board = pilot, pilot.app, pilot.app.dashboard
        self.press = pilot.press

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    async def wait(self, condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting, with this on screen:\n{self.text}"
            await asyncio.sleep(0.02)

    async def sees(self, *texts):
        await self.wait(lambda: all(text in self.text for text in texts))

    async def loses(self, text):
        await self.wait(lambda: text not in self.text)

    async def confirm(self, *keys):
        """Open a preview, fill it in, and confirm."""
        await self.press(*keys)
        await self.sees("enter confirm")
        await self.press("enter")
        await self.wait(lambda: self.app.screen is self.board)


@asynccontextmanager
async def running(root, size=(140, 40), theme=None):
    async with open_app(root, theme).run_test(size=size, notifications=True) as pilot:
        session = Session(pilot)
        await session.wait(lambda: session.board.snapshot.is_checked)
        yield session
