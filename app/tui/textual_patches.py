"""Every private name of Textual that we rely on, because it has no public hook for these."""

from functools import partial
from typing import Any

from textual.app import App
from textual.geometry import Size
from textual.screen import Screen
from textual.worker import WorkerFailed


class PatchedApp(App[str]):
    def write_to_terminal(self, sequence: str) -> None:
        if self._driver is not None and not self.is_headless:
            self._driver.write(sequence)

    def raise_any_failure(self) -> None:
        if (error := self._exception) is not None:
            raise error.error if isinstance(error, WorkerFailed) else error

    def _print_error_renderables(self) -> None:
        """Textual would print a traceback with every local value. `raise_any_failure` raises it instead."""
        if self._exception is None:
            super()._print_error_renderables()

    def _check_resize(self) -> None:
        """A screen sends itself each size that it takes, so two queued sizes would alternate for ever."""
        for screen in self.screen_stack:
            vars(screen)["_screen_resized"] = partial(self._lay_out_at_current_size, screen)
        super()._check_resize()

    def _lay_out_at_current_size(self, screen: Screen[Any], _: Size) -> None:
        Screen._screen_resized(screen, self.size)
