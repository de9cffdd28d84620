"""What no agent may do, certified or not: the human's commands, our own files, and what policies prohibit."""

import os
import re
from collections.abc import Iterator, Sequence

from ctx_tui.state.gate import own_commands
from ctx_tui.state.gate.shell import Command, ShellError, parse

PROTECTED = (
    *(".ctx", ".mcp.json", ".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json"),
    *(".codex/config.toml", ".gemini/settings.json", ".cursor/hooks.json", ".cursor/mcp.json"),
)

_WRITES_EVERY_OPERAND = frozenset(
    ["rm", "rmdir", "mv", "tee", "touch", "truncate", "chmod", "chown", "unlink", "shred", "mkdir", "patch"]
)
_WRITES_LAST_OPERAND = frozenset(["cp", "ln", "install", "rsync"])
_EDITS_IN_PLACE = frozenset(["sed", "perl", "ruby", "awk"])
_INTERPRETERS = ("python", "node", "perl", "ruby", "deno", "bun", "php")


def command_objection(commands: Sequence[Command], prohibited: Sequence[str]) -> str:
    """`prohibited` holds the words of each `prohibit run` policy."""
    for command in commands:
        if command.program == own_commands.PROGRAM and own_commands.is_for_humans(list(command.words[1:])):
            return (
                f"`{' '.join(command.words[:3])}` is for the human to run. Ask with `ctx-tui "
                f"gate ask QUESTION`."
            )
        if command.program.startswith(_INTERPRETERS):
            script = " ".join((*command.words[1:], command.input))
            if any(name in script for name in (".ctx/", *PROTECTED[1:])):
                return "A script may not touch ctx-tui's records or the hook settings. Read them with `cat`."
        for words in prohibited:
            if _matches(command, words):
                return f"The policy `prohibit run {words}` forbids this. Find another way, or ask the human."
    return ""


def _matches(command: Command, prohibited: str) -> bool:
    """The same program, with those words among its arguments, in order."""
    try:
        pattern = parse(prohibited)[0]
    except (ShellError, IndexError):
        return False
    arguments = iter(command.words[1:])
    return command.program == pattern.program and all(
        any(_is_spelling_of(word, argument) for argument in arguments) for word in pattern.words[1:]
    )


def _is_spelling_of(word: str, argument: str) -> bool:
    """`-rf` is also spelled `-fr` and `-rfv`, and `--force` also `--force=yes`."""
    if word[:1] == argument[:1] == "-" and word[1:].isalpha() and argument[1:].isalpha():
        return set(word) <= set(argument)
    return argument == word or (word.startswith("--") and argument.startswith(f"{word}="))


def written_paths(commands: Sequence[Command], cwd: str) -> Iterator[str]:
    """The files that a command line plainly writes. What a program does of its own accord cannot be seen."""
    for command in commands:
        program, arguments = command.program, command.words[1:]
        operands = [word for word in arguments if not word.startswith("-")]
        targets: list[str] = list(command.outputs)
        in_place = any(re.match(r"-[A-Za-z]*i|--in-place", word) for word in arguments)
        if program in ("cd", "pushd") and operands:
            cwd = os.path.join(cwd, os.path.expanduser(operands[0]))
        elif program in _WRITES_EVERY_OPERAND or (program in _EDITS_IN_PLACE and in_place):
            targets += operands
        elif program == "git" and operands[:1] in (["rm"], ["mv"], ["restore"], ["checkout"]):
            targets += operands[1:]
        elif program == "find" and not {"-delete", "rm"}.isdisjoint(arguments):
            targets += [word for word in operands[:1] if word != "."]
        elif program == "dd":
            targets += [word[3:] for word in operands if word.startswith("of=")]
        elif program in _WRITES_LAST_OPERAND and operands:
            into_folder = os.path.isdir(os.path.join(cwd, operands[-1]))
            inside = [os.path.join(operands[-1], os.path.basename(source)) for source in operands[:-1]]
            targets += inside if into_folder else operands[-1:]
        for target in targets if program != "mkdir" else [t for t in targets if ".ctx" in t]:
            path = os.path.join(cwd, os.path.expanduser(target.replace("$PWD", cwd).replace("$HOME", "~")))
            yield path
            if getattr(target, "globs", False):
                from glob import glob

                yield from glob(path)


def path_objection(path: str, roots: Sequence[str], prohibited: Sequence[Sequence[str]]) -> str:
    """`prohibited` holds each `prohibit edit` glob with its regular expression."""
    spellings = {os.path.normpath(path), os.path.realpath(path)}
    for root in (*roots, os.path.expanduser("~")):
        for relative in (name[len(root) + 1 :] for name in spellings if name.startswith(f"{root}/")):
            folded = f"{relative.lower()}/"
            if any(folded.startswith(f"{name}/") or name.startswith(folded) for name in PROTECTED):
                return (
                    f"{relative} holds the human's decisions or the hook settings. Use "
                    f"`ctx-tui` commands, or ask."
                )
            for glob, pattern in prohibited if root in roots else ():
                if re.search(pattern, relative) or (
                    os.path.isdir(path) and re.search(pattern, f"{relative}/x")
                ):
                    return f"The policy `prohibit edit {glob}` forbids changing {relative}. Ask the human."
    return ""
