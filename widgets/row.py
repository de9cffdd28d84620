"""One line of a pane."""

from dataclasses import dataclass
from datetime import datetime

from ctx_tui.state.details.labels import Tone


@dataclass(frozen=True)
class Row:
    id: str
    """Stays the same while the item does, wherever it moves in the list."""
    subject: object
    tag: str
    tone: Tone
    title: str
    note: str = ""
    since: datetime | None = None
    worktree: str = ""
    waiting: bool = False
    """It waits on the human."""
    opens: str = ""
    """The place that enter goes into."""
    figures: tuple[tuple[str, Tone], ...] = ()
    """They stand at the right, and the note gives way to them."""

    def matches(self, query: str) -> bool:
        text = f"{self.tag} {self.title} {self.note} {self.worktree} {self.id}".casefold()
        return all(word in text for word in query.casefold().split())
