"""Turn code and questions into the words that full-text search matches."""

import re
from itertools import pairwise

_HUMP = re.compile(r"[A-Z](?:(?<=[a-z][A-Z])|(?<=[A-Z]{2})(?=[a-z]{2}))")
_WORD = re.compile(r"[^\W_]+")
_FILLER = frozenset(
    re.split(
        " ",
        "a an and are as at be but by can do does for from how i if in into is it its of on or our should so "
        "that the their then there this to was we what when where which why will with",
    )
)


def searchable(text: str) -> str:
    """`WebSocket` is found as `web socket` and as `websocket`. SQLite splits at `_` and at punctuation."""
    mixed = " ".join({chunk for chunk in text.split() if not chunk.islower()})
    return " ".join((_split(text), *sorted(filter(_HUMP.search, set(_WORD.findall(mixed))))))


def _split(text: str) -> str:
    return _HUMP.sub(r" \g<0>", text)


def terms(question: str) -> list[str]:
    """The distinct words of a question, in lower case. Filler counts only where there is nothing else."""
    words = list(dict.fromkeys(_WORD.findall(searchable(question).lower())))
    return [word for word in words if word not in _FILLER] or words


def typed_words(question: str) -> list[str]:
    """The words of a search, in order, with names split."""
    words = _WORD.findall(_split(question).lower())
    return [word for word in words if word not in _FILLER or word is words[-1]]


def as_phrase(name: str) -> str:
    return any_of([" ".join(_WORD.findall(_split(name)))])


def phrases(question: str) -> list[str]:
    """Each pair of neighbouring words, which in code is often one name."""
    words = _WORD.findall(_split(question).lower())
    pairs = (pair for pair in pairwise(words) if not _FILLER.issuperset(pair))
    return list(dict.fromkeys(map(" ".join, pairs)))


def any_of(words: list[str]) -> str:
    """A query in which the user's words are quoted, so that none is read as an operator."""
    return " OR ".join(f'"{word}"' for word in words) or '""'


def stem(word: str) -> str:
    """A rough start that the word shares with its other forms, for finding it in a line."""
    return re.sub(r"(?<=\w{3})(?:ies|ied|ing|ions?|ed|es|[esy])$", "", word)
