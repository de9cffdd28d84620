"""The system clipboard."""

import os
import shutil
import subprocess
from contextlib import suppress

_CLIPBOARDS = (
    ("TMUX", ("tmux", "load-buffer", "-w", "-")),
    ("WAYLAND_DISPLAY", ("wl-copy",)),
    ("DISPLAY", ("xclip", "-selection", "clipboard")),
    ("TERM_PROGRAM", ("pbcopy",)),
)


def copy_with_system_tool(text: str) -> None:
    """Many terminals, and tmux by default, drop the escape sequence that Textual copies with."""
    for variable, command in _CLIPBOARDS:
        if os.environ.get(variable) and shutil.which(command[0]):
            with suppress(OSError, subprocess.TimeoutExpired):
                quiet = subprocess.DEVNULL
                subprocess.run(
                    command, input=text.encode(errors="replace"), stdout=quiet, stderr=quiet, timeout=2
                )
