"""How names in one role are declared, and what counts as their survival."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ctx_tui.state.docs.names.code_file import CodeFile, Part, Use, is_of_an_unknown_language
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.views import RepoView

STAND_IN = re.compile(
    r"(?:^|[^a-zA-Z])(?i:my|your|some|foo|bar|custom|example|new|other|xxx+|xyz?|abc)(?![a-z])"
    r"|[a-z](?:Foo|Bar|X)$|XX|123|\bmy(?!sql|py)[a-z]{3}"
)
"""In a name that an author made up."""
WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")


class Stray(NamedTuple):
    """What can be told of a name that was wrong when it was written."""

    source: str
    """The file that it meant, or that should have had it."""
    successor: str = ""
    is_sure: bool = False


class Rule(ABC):
    """A declaration must be plain, and any sign of life is survival. Both err towards silence."""

    noun = ""
    is_relative = False
    """Whether its answers depend on where the doc lies."""

    @abstractmethod
    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        """The file that declares the name in this role, or ""."""

    @abstractmethod
    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool: ...

    def lingers(self, view: RepoView, mention: Mention, source: str) -> bool:
        """A fainter sign of life, which depends on the file that once declared it. That may be empty."""
        return False

    def subject(self, mention: Mention) -> str:
        return f"{self.noun} {mention.name}".strip()

    def successor(self, view: RepoView, mention: Mention, doc: str) -> str:
        """What took its place, where the present alone can tell."""
        return ""


def first_with(files: Iterable[CodeFile], words: Iterable[str], test: Callable[[Use], object]) -> str:
    """The first file in which one of the words has a use that passes the test."""
    spellings = list(words)
    return next((f.path for f in files if any(test(use) for word in spellings for use in f.uses(word))), "")


def is_nowhere(view: RepoView, name: str) -> bool:
    """Not even in a test, a comment or another spelling."""
    return not any(view.files_with(name, *Part)) and not is_in_unsearched_source(view, name)


def is_in_unsearched_source(view: RepoView, name: str) -> bool:
    """In a language that we do not know, or in a file too large to index."""
    if not is_distinctive(name):
        return False
    paths = (*view.named("unknown language", is_of_an_unknown_language), *view.large_files())
    return any(file.has_text and file.spells(name) for file in map(view.file, paths))


def words_of(name: str) -> list[str]:
    """In lower case."""
    return [word.lower() for word in WORD.findall(name)]


def spellings_of(name: str) -> list[str]:
    """As written, then in snake, kebab, camel, Pascal and upper case."""
    parts = words_of(name)
    pascal = "".join(part.title() for part in parts)
    styles = (
        "_".join(parts),
        "-".join(parts),
        pascal[:1].lower() + pascal[1:],
        pascal,
        "_".join(parts).upper(),
    )
    return [spelling for spelling in dict.fromkeys((name, *styles)) if spelling]


def is_distinctive(name: str) -> bool:
    """It is not also a plain word."""
    return bool(re.search(r"[A-Za-z\d][_-]+[A-Za-z]|[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|^_+[a-z]+$", name))
