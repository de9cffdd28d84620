"""Check the evidence of a ticket's notes."""

import posixpath
from collections.abc import Iterator

from ctx_tui.state.boards.model import Boards
from ctx_tui.state.boards.ticket import SHELVES, Note
from ctx_tui.state.code.evidence import check_evidence, pin_for
from ctx_tui.state.code.pin import Pin, State
from ctx_tui.state.code.pins import PinVerdict
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.ui_priority import give_way


def evidence_bases(boards: Boards) -> list[str]:
    """The repository, the folder that holds the install, and the install."""
    install = boards.install
    return list(dict.fromkeys(("", posixpath.dirname(install), install)))


Evidence = list[tuple[str, PinVerdict | None]]


class NoteEvidence:
    """Notes often cite the same thing, which is then checked once."""

    def __init__(self, tree: Checkout, boards: Boards) -> None:
        self._tree, self._boards = tree, boards
        self._checked: dict[tuple[tuple[str, ...], ...], Evidence] = {}

    def of(self, note: Note) -> Evidence:
        give_way()
        if (
            key := (note.evidence, note.fingerprints, (note.fields.get("worktree", ""),))
        ) not in self._checked:
            self._checked[key] = list(note_evidence(self._tree, self._boards, note))
        return self._checked[key]


def tree_cited_by(note: Note, tree: Checkout) -> Checkout:
    """`tree` holds the note's ticket."""
    return tree.sibling(note.fields.get("worktree", ""))


def note_evidence(tree: Checkout, boards: Boards, note: Note) -> Iterator[tuple[str, PinVerdict | None]]:
    """Each evidence item, with a verdict if it is a pointer."""
    pins = {pin.ref: pin for pin in map(Pin.from_line, note.fingerprints) if pin}
    bases, code = evidence_bases(boards), tree_cited_by(note, tree)
    for item in note.evidence:
        verdict = check_evidence(code, item, bases, pin_for(code, item, pins))
        if verdict and verdict.state is State.GONE and code is not tree:
            at_home = check_evidence(tree, item, bases, pin_for(tree, item, pins))
            verdict = at_home if at_home and at_home.pin.path.startswith(boards.path("")) else verdict
        if verdict and verdict.state is State.GONE and "tickets/" in item:
            verdict = next(_on_other_shelves(tree, item, bases), verdict)
        yield item, verdict


def _on_other_shelves(tree: Checkout, item: str, bases: list[str]) -> Iterator[PinVerdict]:
    folder, _, name = item.partition(" ")[0].rpartition("/")
    for shelf in SHELVES:
        for spelling in (name, name.replace(".md", "_completed.md")):
            verdict = check_evidence(tree, f"{folder}/{shelf}/{spelling}", bases)
            if verdict and verdict.state is not State.GONE:
                yield verdict
