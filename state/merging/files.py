"""Which of our files merge in which way."""

import posixpath
from collections.abc import Callable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple, Protocol

from ctx_tui.state.boards.board import CONTEXT
from ctx_tui.state.boards.shipping import MANIFEST
from ctx_tui.state.docs import section_index
from ctx_tui.state.docs.layer import LAYER
from ctx_tui.state.graph import document, graph
from ctx_tui.state.knowledge import proposals, sources
from ctx_tui.state.merging.boards import BoardMerge
from ctx_tui.state.merging.docs import InstructionsMerge, LayerMerge
from ctx_tui.state.merging.items import Unmergeable, shared_lines
from ctx_tui.state.merging.markers import MARKER_SIZE, Sides, agreed, read_markers, with_markers
from ctx_tui.state.merging.records import (
    ConfigMerge,
    DescriptorMerge,
    ProposalMerge,
    RecordMerge,
    SourceMerge,
)
from ctx_tui.state.merging.tickets import TicketMerge
from ctx_tui.state.policy import store
from ctx_tui.state.repo import config
from ctx_tui.state.repo.merge import with_text
from ctx_tui.state.repo.text import excess, is_binary, split_lines


class Merge(Protocol):
    def merge(self) -> list[Sides]: ...


class GeneratedMerge:
    """Ours stands whole. It holds the hash of what it was made from, so it shows as stale until rebuilt."""

    def __init__(self, base: Sequence[str] | None, ours: Sequence[str], theirs: Sequence[str]) -> None:
        for data in ("\n".join(lines).encode() for lines in (ours, theirs)):
            if not document.is_graph_document(data) and section_index.parse_index("", data) is None:
                raise Unmergeable("it is not a generated file")
        self._ours = ours

    def merge(self) -> list[Sides]:
        return [agreed(self._ours)]


MergeKind = Callable[[Sequence[str] | None, Sequence[str], Sequence[str]], Merge]

FROM_THE_ROOT: dict[str, MergeKind] = {
    **{doc.path: LayerMerge for doc in LAYER},
    LAYER[0].path: InstructionsMerge,
    config.PATH: ConfigMerge,
    MANIFEST: RecordMerge,
    f"{store.FOLDER}/*.json": RecordMerge,
    f"{proposals.FOLDER}/*.json": ProposalMerge,
    f"{sources.FOLDER}/*.json": SourceMerge,
}
IN_THE_INSTALL: dict[str, MergeKind] = {
    "tickets/**/*.md": TicketMerge,
    f"{graph.FOLDER}/**/*.json": DescriptorMerge,
    document.PATH: GeneratedMerge,
    f"system_docs/**/*{section_index.SUFFIX}": GeneratedMerge,
    CONTEXT: BoardMerge,
    "*_board.md": BoardMerge,
}
"""By pattern, as Git's attributes and `Path.glob` both read one."""


class Merged(NamedTuple):
    data: bytes
    conflicts: int


def kind_of(path: str) -> MergeKind:
    """Git asks only about registered files, so any other is a board under a name from the config."""
    for pattern, kind in (FROM_THE_ROOT | IN_THE_INSTALL).items():
        folder, _, name = pattern.rpartition("/**/")
        if f"/{folder}/".replace("//", "/") in f"/{posixpath.dirname(path)}/" and PurePosixPath(path).match(
            name
        ):
            return kind
    return BoardMerge


def merge_file(
    path: str, base: bytes | None, ours: bytes, theirs: bytes, marker_size: int = MARKER_SIZE
) -> Merged:
    """Lines that stay keep their bytes in `ours`. Raises Unmergeable for a file that is not understood."""
    if theirs in (base, ours) or ours == base:
        return Merged(theirs if ours == base else ours, 0)
    if any(is_binary(data) or excess(split_lines(data)) for data in (base or b"", ours, theirs)):
        raise Unmergeable("it is too large, or is not text")
    earlier = split_lines(base) if base else None
    if earlier and (disputed := read_markers(earlier)):  # Git merged several common ancestors into it
        earlier = shared_lines(disputed.ours, disputed.theirs)
    stretches = kind_of(path)(earlier, split_lines(ours), split_lines(theirs)).merge()
    text = "".join(f"{line}\n" for line in with_markers(stretches, marker_size))
    return Merged(with_text(ours, text), sum(not stretch.is_settled for stretch in stretches))
