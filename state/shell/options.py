"""Look for options among a program's arguments."""

from collections.abc import Sequence


def has_option(arguments: Sequence[str], short: str, long: str) -> bool:
    """Long options may be abbreviated, and short ones run together."""
    for word in arguments:
        name = word.partition("=")[0]
        if (
            word.startswith("--")
            and len(name) > 2
            and any(option.startswith(name) for option in long.split())
        ):
            return True
        if word[:1] == "-" != word[1:2] and not set(short).isdisjoint(word):
            return True
    return False


def operands(arguments: Sequence[str]) -> list[str]:
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return [
        *(word for word in arguments[:end] if word == "-" or not word.startswith("-")),
        *arguments[end + 1 :],
    ]
