"""Names of ours that a wrong name is much like."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import permutations

from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import WORD, Stray, words_of
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import RepoView

_MOST_WORDS_REORDERED = 5
_ENDINGS = ("d", "ed", "ing", "ion", "ation")


def is_plural_of(word: str, other: str) -> bool:
    return word in (f"{other}s", f"{other}es", f"{other[:-1]}ies")


def is_a_slip(view: RepoView, written: str, ours: str) -> bool:
    """The same words in another order, or with one misspelt or given another ending."""
    words, own_words = words_of(written), words_of(ours)
    if len(words) != len(own_words):
        return False
    changed = [pair for pair in zip(words, own_words, strict=True) if pair[0] != pair[1]]
    if len(changed) != 1:
        return len(words) > 2 and sorted(words) == sorted(own_words)
    short, long = sorted(changed[0], key=len)
    if len(short) < 3 or not (short + long).isalpha():
        return False
    if is_plural_of(long, short) or (long.startswith(short) and long[len(short) :] in _ENDINGS):
        return len(words) > 1
    # `stats` is no misspelling of `status`, if the code has that word too.
    return _is_a_typo(short, long) and not any(view.files_with(changed[0][0]))


def _is_a_typo(short: str, long: str) -> bool:
    """Opposites, such as `encode` and `decode`, start differently."""
    if len(short) < 4 or short[0] != long[0] or long.startswith(short):
        return False
    return sorted(short) == sorted(long) or SequenceMatcher(None, short, long).ratio() > 0.82


def slips_of(view: RepoView, mention: Mention, doc: str) -> list[Stray]:
    """Each name of ours in that role that is a slip away."""
    names = (name for name in _names_near(view, mention.name) if is_a_slip(view, mention.name, name))
    return list(_declared(view, mention, doc, names))


def with_one_more_word(view: RepoView, mention: Mention, doc: str) -> list[Stray]:
    """Each name of ours in that role that has its three or more words, and another.

    Only for a type, or a name with an owner. Other people's functions and variables often start like ours.
    """
    own = Counter(words_of(mention.name))
    is_telling = own.total() > 2 and (mention.owner or re.match("[A-Z]+[a-z]", mention.name))
    near = _names_near(view, mention.name) if is_telling else ()
    return list(_declared(view, mention, doc, (name for name in near if own < Counter(words_of(name)))))


def nearest_home(view: RepoView, mention: Mention, doc: str) -> str:
    """A file that declares a name with one word more, less or replaced. One word in common is too little."""
    own = set(words_of(mention.name))
    names = (name for name in _names_near(view, mention.name) if len(own.intersection(words_of(name))) > 1)
    return next((stray.source for stray in _declared(view, mention, doc, names)), "")


def _declared(view: RepoView, mention: Mention, doc: str, names: Iterator[str]) -> Iterator[Stray]:
    for name in sorted(set(names)):
        if source := RULE_OF[mention.kind].declarer(view, mention._replace(name=name), doc):
            yield Stray(source, name)


def _names_near(view: RepoView, name: str) -> Iterator[str]:
    """Spelled in its style, from the letters of the words in the code that start as it does."""
    words = WORD.findall(name)
    letters = "".join(words).lower()
    ends = [("".join(words[:n]).lower(), "".join(words[n + 1 :]).lower()) for n in range(len(words))]
    for other in view.words_starting_as(letters):
        for place, (head, tail) in enumerate(ends):
            if other != letters and other.startswith(head) and other[len(head) :].endswith(tail):
                middle = other.removeprefix(head).removesuffix(tail)
                for new in _in_place_of(words[place], middle):
                    yield _joined([*words[:place], *new, *words[place + 1 :]], name)
        if len(other) == len(letters) and len(words) <= _MOST_WORDS_REORDERED and set(other) == set(letters):
            yield from (
                _joined(list(each), name) for each in permutations(words) if "".join(each).lower() == other
            )


def _in_place_of(word: str, letters: str) -> Iterator[list[str]]:
    """The letters may be no word, another word, or this word with one more."""
    yield [letters] if letters else []
    if letters.startswith(word.lower()):
        yield [word, letters[len(word) :]]
    if letters.endswith(word.lower()):
        yield [letters[: -len(word)], word]


def _joined(words: list[str], model: str) -> str:
    bare = model.lstrip("-_")
    joint = next((sign for sign in "_-" if sign in bare), "")
    if bare.isupper():
        words = [word.upper() for word in words]
    elif not joint:
        words = [
            word[0].upper() + word[1:] if n or bare[0].isupper() else word for n, word in enumerate(words)
        ]
    return model.removesuffix(bare) + joint.join(words)
