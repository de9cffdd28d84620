"""Which files a command line plainly writes. What a program does of its own accord cannot be seen."""

import itertools
import os
from collections.abc import Iterator, Sequence

from ctx_tui.state.shell.parse import ShellCommand, Word, check_depth

_EVERY_OPERAND = ("rm", "rmdir", "tee", "touch", "truncate", "chmod", "chown", "unlink", "shred", "patch")
_TO_A_DESTINATION = ("cp", "mv", "ln", "install", "rsync")
_LONGEST_PATH = 4096
"""No system opens a longer one."""
_IN_PLACE = ("sed", "perl", "ruby")


def written_paths(commands: Sequence[ShellCommand], start: str) -> Iterator[str]:
    folders: dict[tuple[int, ...], tuple[str, str]] = {(): (start, start)}
    for command in commands:
        scopes = (command.scope[:depth] for depth in range(len(command.scope), -1, -1))
        cwd, previous = folders[next(scope for scope in scopes if scope in folders)]
        if command.program in ("cd", "pushd", "popd"):
            operands = [word for word in command.words[1:] if word == "-" or not word.startswith("-")]
            back = command.program == "popd" or operands == ["-"]
            folders[command.scope] = previous if back else _absolute(cwd, (*operands, "~")[0]), cwd
        for target in (*command.outputs, *_targets(command, cwd)):
            if len(target) > _LONGEST_PATH:
                continue
            yield (path := _absolute(cwd, target))
            if getattr(target, "globs", False):
                from glob import glob

                check_depth(target.count("/"))
                yield from glob(path)


def _absolute(cwd: str, word: str) -> str:
    word = word.replace("${PWD}", cwd).replace("$PWD", cwd).replace("$(pwd)", cwd)
    return os.path.join(cwd, os.path.expanduser(os.path.expandvars(word)))


def _value_of(option: str, arguments: Sequence[Word]) -> str:
    return next((value for name, value in itertools.pairwise(arguments) if name == option), "")


def _targets(command: ShellCommand, cwd: str) -> Sequence[str]:
    program, arguments = command.program, command.words[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if program in _EVERY_OPERAND:
        return operands
    if program in _IN_PLACE:
        options = (word for word in arguments if word.startswith("-"))
        in_place = any(
            word.startswith("--in-place") or word[1:].lstrip("0nplaEruszw")[:1] == "i" for word in options
        )
        return [word for word in operands if word][1:] if in_place else ()  # the first is the script
    if program in _TO_A_DESTINATION and operands:
        destination: str = _value_of("-t", arguments) or operands[-1]
        sources = [word for word in operands if word != destination]
        inside: list[str] = [os.path.join(destination, os.path.basename(source)) for source in sources]
        removed: Sequence[str] = sources if program == "mv" else ()
        written = inside if os.path.isdir(_absolute(cwd, destination)) else [destination]
        return [*written, *removed]
    if program == "git":
        return _git_targets(arguments)
    if program == "find" and not {"-delete", "rm"}.isdisjoint(arguments):
        return [word for word in operands[:1] if word != "."]
    return [word[3:] for word in operands if word.startswith("of=")] if program == "dd" else ()


def _git_targets(arguments: Sequence[Word]) -> Sequence[str]:
    folder = _value_of("-C", arguments)
    operands = [word for word in arguments if not word.startswith("-")][bool(folder) :]
    name, options = "".join(operands[:1]), [word for word in arguments if word.startswith("-")]
    letters = "".join(word for word in options if not word.startswith("--"))
    if name == "clean" and "x" in letters.lower() and "n" not in letters and "e" not in letters:
        return [os.path.join(folder, path) for path in operands[1:]] or [".ctx/local"]
    only_the_index = "--cached" in options or ("--staged" in options and "--worktree" not in options)
    if name not in ("rm", "mv", "restore", "checkout") or only_the_index or "b" in letters.lower():
        return ()
    return [os.path.join(folder, path) if folder else path for path in operands[1:]]
