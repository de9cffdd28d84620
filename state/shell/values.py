"""What the variables and substitutions in a line may hold, as far as the line itself tells."""

import itertools
import re
from collections.abc import Sequence

from ctx_tui.state.shell.parse import ShellCommand, ShellError, Word, parse

NAMES = "\0"
"""Stands for what a program lists, such as files or commits. Like a glob, it is taken for no option."""

_MAX_CASES = 64
_EXPANSION = re.compile(
    r"\$(\w+)|\$\{(\w+)\}|\$\{(\w+)(?:%%?[^}]*|##\*/|:0:\d+)\}|\$\(((?:[^()]|\([^()]*\))*)\)|`([^`]*)`"
)
_ALWAYS_NAMES = ("HOME", "PWD", "OLDPWD", "TMPDIR", "USER")
_LISTERS = (
    "ls",
    "find",
    "fd",
    "pwd",
    "which",
    "dirname",
    "basename",
    "realpath",
    "readlink",
    "seq",
    "wc",
    "gh",
)
_GIT_LISTERS = (
    *("ls-files", "ls-tree", "rev-parse", "rev-list", "merge-base", "branch", "tag", "describe", "log"),
    *("for-each-ref", "symbolic-ref"),
)
_LISTING_OPTIONS = ("--name-only", "--files", "--files-with-matches")
_FILTERS = ("head", "tail", "sort", "uniq", "grep", "rg", "cut", "wc", "awk")
_MAKES_AN_OPTION = re.compile(
    r" -f?printf| -exec| -- +['\"]?-|[=:]['\"]?-| -(?:q|t|-jq|-template|-format) ['\"]*-"
)


def lists_names(pipeline: Sequence[ShellCommand]) -> bool:
    """A program that lists names, then only filters."""
    if not pipeline or any(_MAKES_AN_OPTION.search(" ".join(command.words)) for command in pipeline):
        return False
    program, arguments = pipeline[0].program, pipeline[0].words[1:]
    lists = (
        program in _LISTERS
        or any(word in _LISTING_OPTIONS for word in arguments)
        or (program == "git" and any(word in _GIT_LISTERS for word in arguments))
        or (program == "go" and arguments[:1] == ["env"])
        or (program in ("grep", "rg") and any(re.fullmatch(r"-[a-zA-Z]*l[a-zA-Z]*", w) for w in arguments))
    )
    return lists and all(map(_only_filters, pipeline[1:]))


def _only_filters(command: ShellCommand) -> bool:
    if command.program == "awk":
        return bool(re.fullmatch(r"\{ ?print \$\w+ ?\}", command.words[-1]))
    return command.program in _FILTERS and not command.input


class Values:
    def __init__(self, commands: Sequence[ShellCommand]) -> None:
        self._commands = commands
        self._known: dict[str, list[str] | None] = {name: [NAMES] for name in _ALWAYS_NAMES}
        """None where any one assignment is unknown."""
        for command in commands:
            for word in command.assignments:
                name = word.partition("=")[0]
                is_plain = name.isidentifier() and (command.words or name != "IFS")
                cases = self._cases(word) if is_plain else None
                self._learn(name.rstrip("+"), cases and [case.partition("=")[2] for case in cases])
            if command.program == "for":
                listed = [self._cases(word) for word in command.words[3:]]
                is_known = listed and all(listed)
                every = [case for cases in listed for case in cases or ()]
                self._learn("".join(command.words[1:2]), every if is_known else None)
            elif command.program == "read":
                for name in (word for word in command.words[1:] if word.isidentifier()):
                    self._learn(name, [NAMES] if self.is_fed_names(command) else None)

    def _learn(self, name: str, values: list[str] | None) -> None:
        earlier = self._known.get(name, [])
        self._known[name] = None if earlier is None or values is None else [*earlier, *values]

    def is_plain(self, name: str) -> bool:
        values = self._known.get(name)
        return values is not None and all(value.isdecimal() or value == NAMES for value in values)

    def is_fed_names(self, command: ShellCommand) -> bool:
        """Whether a pipe brings it nothing but names."""
        before = [
            other for other in self._commands[: self._commands.index(command)] if other.scope == command.scope
        ]
        piped = itertools.takewhile(lambda other: other.followed_by.strip("\n") == "|", reversed(before))
        has_other_input = any("<" in operator for operator, _ in command.redirects)
        return not has_other_input and lists_names(list(piped)[::-1])

    def _cases(self, word: Word) -> list[str] | None:
        """Each text that the word may become, or None if that cannot be told."""
        if word.globs and (word[:1] == "-" or re.search(r"[{,]-|\{,|,\}-", word)):
            return None
        if not word.expands:
            return [word + NAMES if word.globs else str(word)]
        outside = _EXPANSION.sub("", word.raw)
        if (
            "\\" in outside
            or "$" in outside
            or re.search(r"'[^']*[$`][^']*'", re.sub(r'"[^"]*"|\$\(.*\)', "", word.raw))
        ):
            return None  # which `$` expands can no longer be told from the word
        parts: list[list[str]] = []
        end = 0
        for match in _EXPANSION.finditer(word):
            values = self._expansion(match)
            if values is None:
                return None
            parts += [[word[end : match.start()]], values]
            end = match.end()
        cases = list(itertools.islice(itertools.product(*parts, [word[end:]]), _MAX_CASES + 1))
        return list(map("".join, cases)) if len(cases) <= _MAX_CASES else None

    def _expansion(self, match: re.Match[str]) -> list[str] | None:
        if name := match[1] or match[2]:
            return self._known.get(name)
        if match[3]:  # a part that starts where the value or its last name does
            values = self._known.get(match[3])
            return (
                [NAMES] if values and not any(re.search(r"(?:^|[/\s])-", value) for value in values) else None
            )
        try:
            commands = parse(match[4] or match[5] or "")
        except ShellError:
            return None
        pipeline = [command for command in commands if command.scope == ()]
        is_piped = all(command.followed_by == "|" for command in pipeline[:-1])
        return [NAMES] if is_piped and lists_names(pipeline) else None

    def readings(self, words: Sequence[Word]) -> list[list[Word]] | None:
        """Each list of words that these may become. One that may hold several names still `globs`."""
        if self._known.get("IFS", []) is None and any(word.expands for word in words):
            return None
        choices = [self._words(word) for word in words]
        if not all(choices):
            return None
        readings = list(itertools.islice(itertools.product(*choices), _MAX_CASES + 1))
        return (
            [list(itertools.chain(*reading)) for reading in readings] if len(readings) <= _MAX_CASES else None
        )

    def _words(self, word: Word) -> list[list[Word]]:
        if (cases := self._cases(word)) is None:
            is_one_operand = _is_whole(word) and word[:1] not in "$`-"
            return [[word]] if is_one_operand else []
        if not word.expands:
            return [[word]]
        return [[_word(part) for part in ([case] if _is_whole(word) else case.split())] for case in cases]


def _is_whole(word: Word) -> bool:
    """All that expands in it is in quotes, so it stays one word."""
    unquoted = re.sub(r'"(?:[^"\\]|\\.)*"|\'[^\']*\'', "", word.raw)
    return not set(unquoted) & set("$`*?{") and "@" not in "".join(re.findall(r"\$\{?.|\[@\]", word))


def _word(text: str) -> Word:
    word = Word(text.replace(NAMES, "name"))
    word.expands = word.globs = NAMES in text
    return word
