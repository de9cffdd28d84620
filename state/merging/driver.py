"""Our merge as a Git merge driver. It is registered in the Git folder, so nothing is added to a commit."""

import json
import os
import re
from pathlib import Path

from ctx_tui.state import PROGRAM
from ctx_tui.state.boards.model import Boards
from ctx_tui.state.merging.files import FROM_THE_ROOT, IN_THE_INSTALL, merge_file
from ctx_tui.state.merging.markers import Sides, with_markers
from ctx_tui.state.merging.tickets import AnotherTicket
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.plan import Draft
from ctx_tui.state.repo.text import Lines, split_lines

LEFT_CONFLICTS = 3
"""The exit status for a true disagreement. On any other failure, Git's own merge takes over."""
COMMAND = (
    f"{PROGRAM} board merge --path=%P --marker-size=%L %O %A %B 2>/dev/null; "
    f"case $? in 0) ;; {LEFT_CONFLICTS}) exit 1;; "
    "*) git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1;; esac"
)
SETTING = f"merge.{PROGRAM}.driver"


def merge_in_place(path: str, base: Path, ours: Path, theirs: Path, marker_size: int) -> str:
    """Replace Git's temporary file `ours` with the result. Returns what a person must still do, or ""."""
    try:
        earlier, left, right = (file.read_bytes() for file in (base, ours, theirs))
    except OSError as error:
        raise UsageError(f"{error.filename} cannot be read: {error.strerror}. Check the path.") from None
    try:
        merged = merge_file(path, earlier or None, left, right, marker_size)
    except AnotherTicket as error:
        whole = Sides(tuple(split_lines(left)), tuple(split_lines(right)))
        ours.write_bytes(with_text(left, "\n".join(with_markers([whole], marker_size))))
        return f"{path}: {error}. Run `ctx-tui board repair`."
    ours.write_bytes(merged.data)
    return f"{path}: both sides changed the marked lines. Keep one of the two." if merged.conflicts else ""


def _attribute_lines(boards: Boards) -> list[str]:
    install = re.sub(r"[*?\[\\]", r"\\\g<0>", boards.install)
    inside = [*IN_THE_INSTALL]
    if not boards.rules.artifact_board.endswith("_board.md") or "/" in boards.rules.artifact_board:
        inside.append(boards.rules.artifact_board)
    patterns = [*(f"/{name}" for name in FROM_THE_ROOT), *(f"/{install}/{name}" for name in inside)]
    quoted = (json.dumps(p, ensure_ascii=False) if re.search(r'[\s"]', p) else p for p in patterns)
    return [f"{pattern} merge={PROGRAM}" for pattern in quoted]


def register(draft: Draft, boards: Boards, current_command: str) -> None:
    """`current_command` is the value of SETTING. One that the user has set is kept."""
    folder = Path(locate.common_dir(str(draft.root)))
    if not os.access(folder, os.W_OK):
        draft.remarks.append(
            f"{folder} is read-only here, so boards merge by lines. Run `ctx-tui init` from your own shell."
        )
        return
    add_to_git_file(draft, "info/attributes", _attribute_lines(boards))
    if not current_command:
        section = [
            f'[merge "{PROGRAM}"]',
            f"\tname = {PROGRAM} boards and records",
            f'\tdriver = "{COMMAND}"',
        ]
        lines = Lines(draft.read(folder / "config") or b"")
        lines.insert(len(lines.text), section)
        draft.write(folder / "config", lines.encode())


def add_to_git_file(draft: Draft, name: str, wanted: list[str]) -> None:
    """Append the lines that a file in the Git folder lacks."""
    folder = Path(locate.common_dir(str(draft.root)))
    draft.allow(folder)
    lines = Lines(draft.read(folder / name) or b"")
    if missing := [line for line in dict.fromkeys(wanted) if line not in lines.text]:
        lines.insert(len(lines.text), missing)
        draft.write(folder / name, lines.encode())
