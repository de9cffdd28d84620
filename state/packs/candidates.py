"""What could go into a pack, and how near a text is to the task."""

from dataclasses import dataclass

from ctx_tui.state.explore.library import Library
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.index.ranking import rank
from ctx_tui.state.packs.excerpts import Excerpt, excerpts, relevance, word_weights
from ctx_tui.state.packs.model import PackItem
from ctx_tui.state.repo.config import Config

BEST_FILES = 10
UNRELATED = "low-relevance"


@dataclass(frozen=True)
class Candidate:
    item: PackItem
    worth: float
    """About 1 for the best code. Policies and the claims that bear on the task come before it."""
    barred: str = ""
    """Why it may not go in, whatever the budget."""
    label: str = ""
    """A shorter name for it, if it is left out."""


class Task:
    def __init__(self, library: Library, text: str, budget: int) -> None:
        self.library = library
        self.scale = max(round(budget / Config.pack_budget), 1)
        self.ranked = library.ask(lambda db: rank(db, text))
        self.weights = library.ask(lambda db: word_weights(db, text))
        self.files = tuple(found.path for found in self.ranked if found.role != FileKind.TICKET)[:BEST_FILES]

    def best(self, limit: int, *wanted: str) -> list[str]:
        return [found.path for found in self.ranked if found.role in wanted][: limit * self.scale]

    def share(self, text: str) -> float:
        """From 0 to 1: how much of the task the text speaks of."""
        return relevance(text, self.weights) / (sum(self.weights.values()) or 1)

    def pieces(self, path: str, lines: list[str], limit: int, *, at_least_one: bool = False) -> list[Excerpt]:
        found = excerpts(path, lines, self.weights)
        return [piece for piece in found[:limit] if piece.score > found[0].score / 3] or found[:at_least_one]
