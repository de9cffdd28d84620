"""What a view is, and what the rows of all views share."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.details.labels import Tone
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader
from ctx_tui.widgets.row import Row

STATUS_TONES: dict[str, Tone] = {
    **dict.fromkeys(
        ("certify", "allow", "answer", "pending", "uncertified", "reaffirm", "unsettled"), "warn"
    ),
    **dict.fromkeys(("finished", "accept", "review", "decide", "reply"), "accent"),
    **dict.fromkeys(("approve", "in_progress"), "info"),
    **dict.fromkeys(("sync", "fix", "blocked", "rejected", "revoked", "conflicting"), "bad"),
    **dict.fromkeys(("certified", "approved", "done", "active", "current"), "good"),
}


_SHORT = {"in_progress": "working", "needs-verification": "verify", "current": "approved"}


class View(NamedTuple):
    id: str
    title: str
    empty: str = ""
    """An `{id}` in it stands for that key."""
    short: str = ""
    rows: Callable[[Snapshot], Iterable[Row]] | None = None
    load: "Loader | None" = None
    """For a view that reads more than the snapshot holds. It runs on a thread, while the view is open."""
    indexed: bool = False
    prompt: str = ""
    """What is typed is the view's place, and no filter."""
    live: bool = False
    """It is the search, which runs on the event loop at each key."""
    takes_filter: bool = False
    """It lists only some of its rows, so `load` gets the filter in place of the place."""
    checked: bool = False
    """Some of its rows come from the verdicts."""
    is_a_board: bool = False
    is_listed: bool = True
    """A key or the palette opens it."""

    @property
    def key(self) -> str:
        return keys.first(f"view.{self.id}") if self.is_listed else ""

    @property
    def reads_more(self) -> bool:
        return self.live or self.load is not None

    def nothing_in(self, snapshot: Snapshot) -> str:
        if self.is_a_board and snapshot.boards.moved:
            return snapshot.boards.moved
        return "Checking…" if self.checked and not snapshot.is_checked else keys.spell(self.empty)

    def nothing_at(self, place: str, snapshot: Snapshot) -> str:
        if self.prompt and place:
            return f"Nothing for “{place}”. Press {keys.name('view.filter')} to change it."
        return self.nothing_in(snapshot)


Loader = Callable[[Reader, Snapshot, str], Iterable[Row]]


def status_row(key: str, subject: object, status: str, title: str, note: str = "") -> Row:
    worktree = getattr(subject, "worktree", "")
    return Row(
        f"{key}@{worktree}",
        subject,
        _SHORT.get(status, status),
        STATUS_TONES.get(status, "muted"),
        title,
        note,
        None,
        worktree,
    )


def unique(listed: Iterable[Row]) -> list[Row]:
    """Hand-written boards repeat themselves, and the cursor needs each id to be unique."""
    seen: dict[str, int] = {}
    rows = []
    for row in listed:
        seen[row.id] = seen.get(row.id, 0) + 1
        rows.append(row if seen[row.id] == 1 else replace(row, id=f"{row.id}#{seen[row.id]}"))
    return rows
