"""What a command does, however it is spelled, so that a `prohibit run` policy means what it says."""

import os
from collections.abc import Iterator, Sequence

from ctx_tui.state.shell.parse import ShellCommand, Word
from ctx_tui.state.shell.tools import GIT_VALUED, MEANINGS, OTHER_NAMES, TOOLS, UNKNOWN_TOOL

_MAX_READINGS = 8


class Act:
    def __init__(self, command: ShellCommand, skip: int = 0) -> None:
        """`skip` is how many options that we do not know are taken to have a value, before the subcommand."""
        name, *words = OTHER_NAMES.get(command.program, command.program).split() or [""]
        self.program = name if name.rstrip("0123456789.") not in TOOLS else name.rstrip("0123456789.")
        self.tool, self._skip = TOOLS.get(self.program, UNKNOWN_TOOL), skip
        self.subcommand: list[str] = []
        self.options: set[str] = set()
        """Each in its usual spelling. One that is known to take a value is there as `name=value` too."""
        self.operands: list[str] = []
        self.is_doubtful = False
        """A word of the subcommand may really be the value of the option before it."""
        self._wants_subcommand = self.tool.subcommands
        words += command.words[1:]
        self._read(self._past_git_options(words) if self.program == "git" else words)
        if (
            self.program in ("terraform", "tofu")
            and self.subcommand == ["apply"]
            and "-destroy" in self.options
        ):
            self.subcommand = ["destroy"]

    @property
    def name(self) -> str:
        return " ".join((self.program, *self.subcommand))

    def includes(self, other: "Act") -> bool:
        """Whether this does all that `other` does."""
        operands = iter(map(os.path.normpath, self.operands))
        return (
            other.program in (self.program, self.program.rstrip("0123456789."))
            and self.subcommand[: len(other.subcommand)] == other.subcommand
            and all(map(self._has, other.options))
            and all(os.path.normpath(word) in operands for word in other.operands)
        )

    def spellings(self, option: str) -> list[str]:
        """With the usual one last. Each ends in `=` if the option takes a value."""
        paths = (" ".join(self.subcommand[:depth]) for depth in range(len(self.subcommand), -1, -1))
        for group in (group for path in paths for group in self.tool.options.get(path, "").split()):
            names = group.removesuffix("=").split("|")
            if option in names:
                return [f"{name}=" for name in names] if group.endswith("=") else names
        return [option]

    def _has(self, wanted: str) -> bool:
        return wanted in self.options or (
            self.tool.abbreviates
            and any(
                len(given) > 4 and wanted.startswith(given) and wanted[len(given)] not in "-="
                for given in self.options
            )
        )

    def _past_git_options(self, words: list[str]) -> list[str]:
        aliases, at = {}, 0
        while at < len(words) and words[at].startswith("-"):
            self.options.add(words[at])
            key, _, value = "".join(words[at + 1 : at + 2]).partition("=")
            if words[at] == "-c" and key.startswith("alias."):
                aliases[key.removeprefix("alias.")] = value.split()
            elif words[at] == "-c" and key.lower() == "core.hookspath":
                self.options.add("--no-verify")
            at += 2 if words[at] in GIT_VALUED else 1
        return [*aliases.get(words[at], [words[at]]), *words[at + 1 :]] if at < len(words) else []

    def _read(self, words: Sequence[str]) -> None:
        rest = iter(words)
        for word in rest:
            if word == "--":
                for operand in rest:
                    self._add_operand(operand)
            for meant in MEANINGS.get(self.name, {}).get(word, "").split() or [word]:
                if meant.startswith("-") and meant.strip("-"):
                    self._add_option(meant, rest)
                elif meant != "--":
                    self._add_operand(meant)

    def _add_option(self, word: str, rest: Iterator[str]) -> None:
        if word.startswith("--") or self.tool.one_dash:
            name, _, value = word.partition("=")
            self._add_named(f"-{name.lstrip('-')}" if self.tool.one_dash else name, value, rest, is_last=True)
            return
        for at, letter in enumerate(word[1:], 2):
            if self.spellings(f"-{letter}")[-1].endswith("="):
                self._add_named(f"-{letter}", word[at:].removeprefix("="), rest, is_last=True)
                return
            for name in MEANINGS.get(self.name, {}).get(f"-{letter}", f"-{letter}").split():
                self._add_named(name, "", rest, is_last=at == len(word))

    def _add_named(self, name: str, value: str, rest: Iterator[str], *, is_last: bool) -> None:
        spellings = self.spellings(name)
        self.options.add(spellings[-1].removesuffix("="))
        if spellings[-1].endswith("="):
            if value := value or next(rest, ""):
                self.options.add(spellings[-1] + value)
        elif value:
            self.operands.append(value)
        elif is_last and self._wants_subcommand and len(spellings) == 1 and self.program != "git":
            self.is_doubtful = not self._skip
            if self._skip:
                self._skip -= 1
                self._skip_value(rest)

    def _skip_value(self, rest: Iterator[str]) -> None:
        word = next(rest, "")
        if word.startswith("-"):
            self._add_option(word, rest)
        elif word in self.tool.groups:
            self._add_operand(word)

    def _add_operand(self, word: str) -> None:
        if self._wants_subcommand and not word.startswith("+"):  # as in `cargo +nightly`
            name = " ".join([*self.subcommand, word])
            name = self.tool.aliases.get(name, name)
            self.subcommand, self._wants_subcommand = name.split(), not name or name in self.tool.groups
        elif self.name == "git push":
            source, colon, target = word.removeprefix("+").rpartition(":")
            self.options.update(["--force"] if word.startswith("+") else [])
            self.options.update(["--delete"] if colon and not source else [])
            self.operands.append(target.removeprefix("refs/heads/"))
        else:
            self.operands.append(word)


def does(command: ShellCommand, prohibited: Act) -> bool:
    """Where an option that we do not know comes before the subcommand, each reading counts."""
    for skip in range(_MAX_READINGS):
        act = Act(command, skip)
        if act.includes(prohibited):
            return True
        if not act.is_doubtful:
            break
    return False


def other_spellings(command: ShellCommand) -> list[str]:
    """Examples of lines that do the same as `command`. Each is checked."""
    act, words = Act(command), list(map(str, command.words))
    lines = [[act.program, *alias.split(), *words[1 + len(act.subcommand) :]] for alias in act.tool.aliases]
    for at, word in enumerate(words):
        names = [f"-{letter}" for letter in word[1:]] if word[:1] == "-" != word[1:2] else [word]
        meant = " ".join(MEANINGS.get(act.name, {}).get(name, name) for name in names).split()
        for pick in (0, -1):
            respelled = (act.spellings(name)[pick].removesuffix("=") for name in meant)
            lines.append([*words[:at], *respelled, *words[at + 1 :]])
    if act.name == "git push":
        lines += [
            ["git", "push", "origin", refspec] for refspec in ("+main", ":main", "HEAD:main") if words[2:]
        ]
    same = (line for line in lines if line != words and does(ShellCommand(list(map(Word, line))), act))
    return list(dict.fromkeys(map(" ".join, same)))
