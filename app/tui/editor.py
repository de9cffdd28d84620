"""The user's editor."""

import shlex
import shutil
from collections.abc import Mapping
from pathlib import Path

from ctx_tui.state.repo.errors import Refusal

_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor", "windsurf"), ("--goto", "{path}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx", "helix"), ("{path}:{line}",)),
    **dict.fromkeys(
        ("idea", "pycharm", "webstorm", "goland", "mate", "kate"), ("--line", "{line}", "{path}")
    ),
}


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
