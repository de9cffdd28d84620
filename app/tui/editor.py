"""The user's editor."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from ctx_tui.app.tui.suspend import suspended
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import decode, safe

_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto", "{path}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx", "helix"), ("{path}:{line}",)),
    **dict.fromkeys(
        ("idea", "pycharm", "webstorm", "goland", "mate", "kate"), ("--line", "{line}", "{path}")
    ),
}
_RETURN_AT_ONCE = {*_AT_LINE} - {"hx", "helix", "kate"}


def editor_command(path: Path, line: int, environment: Mapping[str, str], *, wait: bool = False) -> list[str]:
    chosen = (
        environment.get("VISUAL") or environment.get("EDITOR") or ("nano" if shutil.which("nano") else "vi")
    )
    try:
        words = shlex.split(chosen)
    except ValueError:
        words = []
    if not words or shutil.which(words[0]) is None:
        raise Refusal(f"The editor {chosen} was not found. Set VISUAL or EDITOR.")
    template = _AT_LINE.get(Path(words[0]).name, ("+{line}", "{path}"))
    if wait and Path(words[0]).name in _RETURN_AT_ONCE and not {"-w", "--wait"} & set(words):
        words.append("--wait")
    return [*words, *(word.format(path=path, line=line) for word in template)]


def edit_file(app: App[Any], path: Path, line: int, folder: Path, *, wait: bool = False) -> bool:
    """Whether the editor ended well."""
    command = editor_command(path, line, os.environ, wait=wait)
    try:
        with suspended(app), suppress(OSError):
            return subprocess.run(command, cwd=folder).returncode == 0
    except SuspendNotSupported:
        raise Refusal("An editor cannot open here. Run ctx-tui in a terminal for that.") from None
    return False


def edited_text(app: App[Any], text: str) -> str:
    """If the editor fails, the user is told and the text is unchanged."""
    try:
        return _edit_text(app, text)
    except Refusal as error:
        app.notify(safe(str(error)), severity="warning", markup=False)
        return text


def _edit_text(app: App[Any], text: str) -> str:
    with tempfile.TemporaryDirectory(prefix="ctx-tui-") as folder:
        path = Path(folder, "text.md")
        path.write_text(f"{text}\n", encoding="utf-8")
        if not edit_file(app, path, text.count("\n") + 1, Path(folder), wait=True) or not path.is_file():
            raise Refusal("The editor ended with an error, so the text is unchanged.")
        return decode(path.read_bytes()).rstrip("\r\n")
