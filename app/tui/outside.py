"""The editor and the clipboard."""

import os
import shlex
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ctx_tui.state.repo.errors import Refusal

_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto", "{path}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx", "helix"), ("{path}:{line}",)),
    **dict.fromkeys(
        ("idea", "pycharm", "webstorm", "goland", "mate", "kate"), ("--line", "{line}", "{path}")
    ),
}
_CLIPBOARDS = (
    ("TMUX", ("tmux", "load-buffer", "-w", "-")),
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("TERM_PROGRAM", ("pbcopy",)),
)


def editor_command(path: Path, line: int, environment: Mapping[str, str]) -> list[str]:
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
    return [*words, *(word.format(path=path, line=line) for word in template)]


def copy_with_system_tool(text: str) -> None:
    """Many terminals, and tmux by default, drop the escape sequence that Textual copies with."""
    for variable, command in _CLIPBOARDS:
        if os.environ.get(variable) and shutil.which(command[0]):
            with suppress(OSError, subprocess.TimeoutExpired):
                quiet = subprocess.DEVNULL
                subprocess.run(
                    command, input=text.encode(errors="replace"), stdout=quiet, stderr=quiet, timeout=2
                )
