"""What a run has written in this turn, and which doc notes it has been given."""

import json
import os

from ctx_tui.state.gate import run_files
from ctx_tui.state.repo import locate

WROTE, TOLD = "wrote", "told"
ANYTHING = "*"
"""Logged for a command that may have written files which it does not name."""


class RunLog:
    """Sets of lines that are only appended to, so that hooks which run side by side need no lock."""

    def __init__(self, primary: str, key: str) -> None:
        self.primary, self.key = primary, key

    def path(self, name: str) -> str:
        return os.path.join(locate.local_folder(self.primary, run_files.ACTIVITY), f"{self.key}.{name}")

    def read(self, name: str) -> set[str]:
        try:
            with open(self.path(name), encoding="utf-8") as file:
                return {json.loads(line) for line in file}
        except (FileNotFoundError, ValueError):
            return set()

    def add(self, name: str, entries: list[str]) -> None:
        if entries:
            with open(self.path(name), "a", encoding="utf-8") as file:
                file.write("".join(f"{json.dumps(entry)}\n" for entry in entries))

    def clear(self, name: str) -> None:
        if os.path.exists(self.path(name)):
            os.unlink(self.path(name))
