"""Read states and kinds from text, where people and other tools may write words that we do not list."""

from enum import StrEnum
from typing import NewType, TypeVar

from ctx_tui.state.repo.errors import UsageError

Unlisted = NewType("Unlisted", str)
"""A word outside its enum. It is shown and stored as it was written."""

E = TypeVar("E", bound=StrEnum)


def spellings(kind: type[StrEnum]) -> tuple[str, ...]:
    return tuple(member.value for member in kind)


def read_word(kind: type[E], text: str) -> E | Unlisted:
    try:
        return kind(text)
    except ValueError:
        return Unlisted(text)


def require_word(kind: type[E], text: str, what: str) -> E:
    try:
        return kind(text)
    except ValueError:
        raise UsageError(f"{text or 'Nothing'} is not a {what}. Use one of: {', '.join(kind)}.") from None
