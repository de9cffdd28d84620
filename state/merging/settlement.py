"""What becomes of one conflicted file."""

from dataclasses import dataclass

from ctx_tui.state.merging.files import Merged
from ctx_tui.state.merging.items import Unmergeable
from ctx_tui.state.repo.text import conflict_line, split_lines


@dataclass(frozen=True)
class Settlement:
    path: str
    data: bytes | None
    """None if the file is to be left as it is."""
    objection: str = ""
    """What a person must still do."""
    other_copies: tuple[str, ...] = ()
    """Other places where the merge left this ticket. They go when `data` is written."""

    @classmethod
    def of(cls, path: str, merged: Merged, current: bytes | None) -> "Settlement":
        line = conflict_line(split_lines(merged.data))
        objection = (
            f"{path}:{line}: both sides changed this. Keep one of the two." if merged.conflicts else ""
        )
        return cls(path, None if merged.data == current else merged.data, objection)

    @classmethod
    def refused(cls, path: str, error: Unmergeable) -> "Settlement":
        return cls(path, None, f"{path} is left to you: {str(error).rstrip('.')}.")
