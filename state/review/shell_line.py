"""The checks in a shell line, and how much the line's exit status says about each."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ctx_tui.state.review.check_kinds import CheckKind
from ctx_tui.state.review.recognise import Recognised, recognise
from ctx_tui.state.shell.parse import ShellCommand, ShellError, parse
from ctx_tui.state.shell.wrappers import wrapped_by
from ctx_tui.state.shell.writes import written_paths

_SET_UP = frozenset(
    ("cd", "pushd", "popd", "source", ".", "export", "set", "unset", "echo", "printf", "true", ":", "")
)
_KEEPS_THE_END = frozenset(("tail", "tee", "cat"))
_LOOKS = frozenset(
    ("head", "grep", "rg", "wc", "sort", "uniq", "cut", "less", "ls", "pwd", "date", "exit", "sleep")
)
_GIT_LOOKS = frozenset(("add", "commit", "status", "diff", "log", "show", "push", "branch", "rev-parse"))
_GIT_REWRITES = frozenset(("stash", "checkout", "switch", "reset", "restore", "apply", "revert"))
_MAY_SKIP = frozenset(("exit", "exec", "return", "case", "function", "break", "continue"))
_ERREXIT = r"-\w*e\w*|errexit"
_HIDES_STATUS = frozenset(("find", "xargs", "watch", "setsid", "script", "coproc", "function"))


@dataclass(frozen=True)
class CheckInLine:
    check: Recognised
    command: str
    folder: str
    zero_passes: bool = True
    """An exit status of 0 shows that it ran and passed."""
    other_fails: bool = True
    """Any other status shows that it failed."""
    keeps_end: bool = True
    """Nothing filters the end of its output away."""
    before: tuple[ShellCommand, ...] = ()
    after: tuple[ShellCommand, ...] = ()
    """The line's other commands that may change files."""


def checks_in(line: str, folder: str, configured: Sequence[str] = ()) -> list[CheckInLine]:
    try:
        named = {tuple[str, ...](command.words) for check in configured for command in steps_of(check)}
        found = list(_checks(parse(line), folder, named, 0))
    except ShellError:
        return []
    if re.search(r"(?:^|[\s(;&])!\s", line):  # the parser drops `!`
        return [replace(each, zero_passes=False, other_fails=False) for each in found]
    return found


def steps_of(check: str) -> list[ShellCommand]:
    """The simple commands of a configured check that do its work."""
    try:
        return [command for command in parse(check) if not _is_harmless(command)]
    except ShellError:
        return []


def identify(command: ShellCommand) -> Recognised | None:
    """Also through wrappers that run one command."""
    for _ in range(8):
        if check := recognise(command.words):
            return check
        inner = _inner(command, 0)
        if len(inner) != 1:
            break
        command = inner[0]
    return None


def rewrites_files(commands: Sequence[ShellCommand], root: str) -> bool:
    by_git = any(command.program == "git" and _GIT_REWRITES & set(command.words) for command in commands)
    return by_git or any(
        os.path.realpath(path).startswith(f"{root}/") for path in written_paths(commands, root)
    )


def _is_harmless(command: ShellCommand) -> bool:
    if command.program == "git":
        return "".join(command.words[1:2]) in _GIT_LOOKS
    return command.program in _SET_UP | _KEEPS_THE_END | _LOOKS


def _inner(command: ShellCommand, depth: int) -> list[ShellCommand]:
    words = command.words
    if command.program == "coverage" and "-m" in words:
        return [ShellCommand(words[[*map(str, words)].index("-m") + 1 :])]
    if command.program in ("xvfb-run", "cross-env", "c8", "nyc"):
        return [ShellCommand([w for n, w in enumerate(words[1:]) if n > 1 or not re.match(r"-|\w+=", w)])]
    return wrapped_by(command, depth + 1)


def _join(command: ShellCommand) -> str:
    """What links it to the next command. Brackets and a line break after an operator do not count."""
    signs = re.sub(r"[()]", "", command.followed_by).replace("|&", "|")
    return signs.strip(";\n") or ";"


def _checks(
    commands: Sequence[ShellCommand], folder: str, named: set[tuple[str, ...]], depth: int
) -> Iterator[CheckInLine]:
    substituted = [
        word
        for c in commands
        for word in (*c.words, *c.assignments)
        if word.expands and re.search(r"\$\(|`", word)
    ]
    folders, found = {tuple[int, ...](): folder}, dict[int, list[CheckInLine]]()
    for at, command in enumerate(commands):
        here = next(
            folders[s] for n in range(len(command.scope), -1, -1) if (s := command.scope[:n]) in folders
        )
        if command.program in ("cd", "pushd"):
            goal = os.path.expanduser(next((word for word in command.words[1:] if word != "--"), "~"))
            folders[command.scope] = os.path.normpath(os.path.join(here, goal))
        found[at] = list(_in_command(command, here, named, depth))
    changing = [at for at, c in enumerate(commands) if not found[at] and (c.outputs or not _is_harmless(c))]
    for at, checks in found.items():
        is_captured = any(commands[at].program in word for word in substituted)
        zero_passes, other_fails, keeps_end = _what_status_says(commands, at)
        for check in checks:
            yield replace(
                check,
                zero_passes=check.zero_passes and zero_passes and not is_captured,
                other_fails=check.other_fails and other_fails and not is_captured,
                keeps_end=check.keeps_end and keeps_end and not is_captured,
                before=(*(commands[n] for n in changing if n < at), *check.before),
                after=(*check.after, *(commands[n] for n in changing if n > at)),
            )


def _in_command(
    command: ShellCommand, folder: str, named: set[tuple[str, ...]], depth: int
) -> Iterator[CheckInLine]:
    spelled = shlex.join(command.words)
    if tuple(command.words) in named:  # the project's own idea of the whole check
        known = identify(command)
        is_usual = known and not known.is_partial
        yield CheckInLine(
            known if known and is_usual else Recognised(spelled, known.kind if known else CheckKind.ANY),
            spelled,
            folder,
        )
    elif check := recognise([*command.words, *_options_in_variables(command)]):
        yield CheckInLine(check, spelled, folder)
    elif depth < 8 and (inner := _inner(command, depth)):
        moves = any(word.partition("=")[0] in ("-C", "--chdir", "--directory") for word in command.words[:4])
        for each in _checks(inner, folder, named, depth + 1):
            if command.program in _HIDES_STATUS:
                each = replace(each, zero_passes=False, other_fails=False, keeps_end=False)
            narrowed = moves or command.program in ("xargs", "find")
            check = replace(each.check, is_partial=each.check.is_partial or narrowed)
            yield replace(each, check=check, command=spelled if len(inner) == 1 else each.command)


def _options_in_variables(command: ShellCommand) -> list[str]:
    settings = (word.partition("=") for word in command.assignments if command.words)
    return [word for name, _, value in settings if name == "PYTEST_ADDOPTS" for word in value.split()]


def _is_set(option: str, commands: Sequence[ShellCommand], at: int, until: int) -> bool:
    """Whether a `set` surely turned it on before one command, in a shell that lasts until another."""
    joins, is_on = [_join(command) for command in commands], False
    for n, command in enumerate(commands[:at]):
        if command.program != "set":
            continue
        reaches = all(commands[m].scope[: len(command.scope)] == command.scope for m in (at, until))
        has_run = n == 0 or joins[n - 1] == ";" or {"&&", "|"}.issuperset(joins[n:at])
        if any(word.startswith("+") for word in command.words):
            is_on = False
        elif reaches and has_run and joins[n] not in ("|", "&"):
            is_on |= any(re.fullmatch(option, word) for word in command.words)
    return is_on


def _failure_ends_shell(commands: Sequence[ShellCommand], at: int, end: int) -> bool:
    """`set -e` is ignored in a condition, in an `&&` list, and in a group that is part of one."""
    links = [join for join in map(_join, commands[:at]) if join != "|"]
    is_tested = any(command.in_condition for command in commands[: at + 1])
    may_be_grouped = any(re.search(r"[;\n)][&|]", command.followed_by) for command in commands[end:])
    stands_alone = links[-1:] != ["&&"] and _join(commands[end]) == ";"
    is_on = _is_set(_ERREXIT, commands, at, len(commands) - 1)
    return is_on and stands_alone and not is_tested and not may_be_grouped


def _what_status_says(commands: Sequence[ShellCommand], at: int) -> tuple[bool, bool, bool]:
    settings = [word for c in commands[:at] if c.program == "set" for word in c.words[1:]]
    may_end_early = at > 1 and any(re.fullmatch(_ERREXIT, word) for word in settings)
    is_trapped = any(c.program == "trap" and "exit" in " ".join(c.words) for c in commands[:at])
    joins = [_join(command) for command in commands]
    end = next((n for n in range(at, len(commands)) if joins[n] != "|"), len(commands) - 1)
    filters, later = commands[at + 1 : end + 1], joins[end:-1]
    is_visible = (
        (not filters or _is_set("pipefail", commands, at, end)) and joins[-1] != "&" and not is_trapped
    )
    may_be_skipped = any(c.in_branch or c.program in _MAY_SKIP for c in commands[: at + 1])
    is_defined = any("()" in c.followed_by for c in commands[:at])  # as a function's body
    always_runs = "||" not in joins[:at] and not may_be_skipped and not is_defined
    all_needed = all(join in ("&&", "|") for join in later) or (
        _failure_ends_shell(commands, at, end) and "&" not in later
    )
    alone = not later and all(c.program in _SET_UP or joins[n] == ";" for n, c in enumerate(commands[:at]))
    keeps_end = all(command.program in _KEEPS_THE_END for command in filters) and joins[end] != "&"
    return (
        is_visible and always_runs and all_needed,
        is_visible and alone and keeps_end and not may_be_skipped and not may_end_early,
        keeps_end,
    )
