"""A host's settings as it layers them: the user's, the project's, then an administrator's."""

import json
from collections.abc import Iterable, Iterator

from ctx_tui.state import MCP_SERVER
from ctx_tui.state.hosts.host import SERVER


class Obstacle:
    """A setting that keeps a host from loading our hooks or our server."""

    def __init__(self, what: str, file: str, cause: str, fix: str) -> None:
        self.what, self.file, self.cause, self.fix = what, file, cause, fix


class Settings:
    def __init__(self, paths: Iterable[str]) -> None:
        """Of two files, the later wins. One that is absent or unreadable sets nothing."""
        self._files = {path: _read(path) for path in paths}

    def every(self, *keys: str) -> Iterator[tuple[str, object]]:
        """Each file that sets a nested key, with its value."""
        for path, value in self._files.items():
            for key in keys:
                value = value.get(key) if isinstance(value, dict) else None
            if value is not None:
                yield path, value

    def last(self, *keys: str) -> tuple[str, object]:
        return [("", None), *self.every(*keys)][-1]

    def table(self, *keys: str) -> dict[str, object]:
        value = self.last(*keys)[1]
        return value if isinstance(value, dict) else {}

    def switch(self, what: str, *keys: str, stops: object) -> Iterator[Obstacle]:
        path, value = self.last(*keys)
        if value == stops:
            yield Obstacle(
                what, path, f"sets {'.'.join(keys)} to {json.dumps(stops)}", "Remove that setting."
            )

    def deny_list(self, what: str, *keys: str, entry: object = MCP_SERVER) -> Iterator[Obstacle]:
        for path, value in self.every(*keys):
            if isinstance(value, list) and entry in value:
                yield Obstacle(
                    what, path, f"lists {json.dumps(entry)} in {keys[-1]}", "Take it off that list."
                )

    def allow_list(self, *keys: str, entries: tuple[object, ...] = (MCP_SERVER,)) -> Iterator[Obstacle]:
        for path, value in self.every(*keys):
            if isinstance(value, list) and value and not any(entry in value for entry in entries):
                fix = f"Add {json.dumps(entries[0])} to that list."
                yield Obstacle(SERVER, path, f"leaves our server out of {'.'.join(keys)}", fix)


def _read(path: str) -> object:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read()
        if path.endswith(".toml"):
            import tomllib

            return tomllib.loads(text)
        try:
            return json.loads(text)
        except ValueError:
            from ctx_tui.state.repo import json_edit

            return json_edit.load(text, comments=True)
    except (OSError, ValueError, RecursionError):
        return None
