"""An action: when it applies, why it cannot be taken now, and the form that it opens."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ctx_tui.app.tui.actions.form import Form
from ctx_tui.app.tui.keymap import keys
from ctx_tui.state.details.kinds import noun_of
from ctx_tui.state.snapshot.model import Snapshot

if TYPE_CHECKING:
    from ctx_tui.app.tui.app import CtxApp

S = TypeVar("S")


@dataclass(frozen=True)
class Choice(Generic[S]):
    """The selected items, or the one under the cursor, as they were shown."""

    items: Sequence[S]
    snapshot: Snapshot

    @property
    def item(self) -> S:
        return self.items[0]

    @property
    def item_if_any(self) -> S | None:
        return self.items[0] if self.items else None


def never(subject: object, snapshot: Snapshot) -> bool:
    return False


def outside_git(subject: object, snapshot: Snapshot) -> str:
    return "" if snapshot.in_git else "this is not a Git repository; run `git init` first"


@dataclass(frozen=True, kw_only=True)
class Action(Generic[S]):
    id: str
    """Its command's words, joined by dots. The key map has its key."""
    label: str
    help: str
    on: tuple[type[S], ...] = ()
    """Empty if it needs no item."""
    form: Callable[[Choice[S]], Form] | None = None
    run: Callable[[CtxApp, Choice[S]], Awaitable[None]] | None = None
    """In place of a form, for an action that needs no preview, or has a dialog of its own."""
    why_not: Callable[[S, Snapshot], str] = lambda subject, snapshot: ""
    """Empty if it can be taken now."""
    offered: Callable[[S, Snapshot], bool] = lambda subject, snapshot: True
    """Whether the footer shows it, when it can be taken."""
    batch: bool = False
    seeks: bool = False
    """Where its key means nothing, it goes to the first item that waits for it."""
    nothing_waits: str = ""
    """Said if there is no such item."""
    on_dashboard: bool = True
    """Otherwise only a screen that names it offers it."""

    @property
    def key(self) -> str:
        return keys.first(self.id)

    def fits(self, subject: object) -> bool:
        return not self.on or isinstance(subject, self.on)


def obstacle(action: Action[Any], subjects: Sequence[object], snapshot: Snapshot) -> str:
    """Why the action cannot be taken on these items. Empty if it can."""
    if not action.on:
        return action.why_not(None, snapshot)
    if not subjects or not all(map(action.fits, subjects)):
        return f"it needs {noun_of(action.on[0])}" + (
            ", and only those selected" if len(subjects) > 1 else ""
        )
    if len(subjects) > 1 and not action.batch:
        return keys.spell("it takes one item at a time; {app.back} clears the selection")
    return next((reason for subject in subjects if (reason := action.why_not(subject, snapshot))), "")


def choose(bound: Sequence[Action[Any]], subjects: Sequence[object], snapshot: Snapshot) -> Action[Any] | str:
    """Of the actions that share a key, the one that it means here, or why it means none."""
    fitting = [action for action in bound if action.fits(subjects[0] if subjects else None)]
    if fitting:
        refusal = f"Cannot {fitting[0].label}: {obstacle(fitting[0], subjects, snapshot).rstrip('.')}."
        return next((action for action in fitting if not obstacle(action, subjects, snapshot)), refusal)
    if bound[0].nothing_waits:
        return keys.spell(bound[0].nothing_waits)
    *others, last = dict.fromkeys(noun_of(action.on[0]) for action in bound)
    nouns = f"{', '.join(others)} or {last}" if others else last
    return f"{bound[0].key} works on {nouns}. Move the cursor to one."
