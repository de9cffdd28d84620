"""What an action asks the human, and how the answers make its plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from ctx_tui.state.actions.context import Context
from ctx_tui.state.details.blocks import Detail
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.state.snapshot.reader import Reader

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Field(Generic[T]):
    label: str
    value: T


@dataclass(frozen=True, eq=False)
class Tick(Field[bool]):
    value: bool = False


@dataclass(frozen=True, eq=False)
class Prose(Field[str]):
    """Text of any number of lines."""

    value: str = ""


@dataclass(frozen=True, eq=False)
class Line(Field[str]):
    """A name, a path or another short value."""

    value: str = ""
    suggestions: Sequence[str] = ()
    to_edit: bool = False
    """Typing adds to its value, and does not replace it."""
    is_choice: bool = False
    """The start of a suggestion stands for it. A space after the text keeps it as typed."""

    def meaning(self, typed: str) -> str:
        if not self.is_choice or not typed or typed in self.suggestions:
            return typed
        return next((text for text in self.suggestions if text.startswith(typed)), typed.strip())


@dataclass(frozen=True)
class Answers:
    """A field that was left alone, or was not shown, has exactly the value that it was given."""

    changed: Mapping[Field[Any], object]

    def __getitem__(self, field: Field[T]) -> T:
        return cast(T, self.changed.get(field, field.value))


@dataclass(frozen=True)
class Form:
    plan: Callable[[Context, Answers], Plan]
    fields: Sequence[Field[Any]] = ()
    with_detail: bool = False
    """The item's detail says more than the plan's diff, so the preview shows both."""
    about: Callable[[Reader], Detail] | None = None
    """Shown in place of that detail."""
    must_be_seen: Callable[[Plan], bool] = lambda plan: False
    """Enter, typed ahead of such a plan, does not apply it."""


def confirming(plan: Callable[[Context], Plan], *, with_detail: bool = False) -> Form:
    return Form(lambda context, _: plan(context), with_detail=with_detail)


def asking(field: Field[T], plan: Callable[[Context, T], Plan], *, with_detail: bool = False) -> Form:
    return Form(lambda context, answers: plan(context, answers[field]), [field], with_detail)


def agent_field(snapshot: Snapshot, label: str, value: str = "", *, optional: bool = False) -> Line:
    """If a name is needed and there is only one, it is filled in."""
    known = (*(gate.agent for gate in reversed(snapshot.gates)), *(row.key for row in snapshot.boards.roster))
    names = sorted(dict.fromkeys(known), key=len)
    if optional:
        return Line(f"{label} (optional)", value, names, is_choice=True)
    return Line(label, value or (names[0] if len(names) == 1 else ""), names, is_choice=True)
