"""What no agent may do, certified or not: the human's commands, our own files, and what policies prohibit."""

import os
import re
from collections.abc import Iterator, Sequence

from ctx_tui.state import access
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.shell.parse import ShellCommand, ShellError, parse
from ctx_tui.state.shell.wrappers import possible_commands

_USERS_FOLDERS = (".config/ctx-tui", ".local/state/ctx-tui")
_FOLDERS_SEARCHED = 2000
_INTERPRETERS = ("python", "node", "perl", "ruby", "deno", "bun", "php")


def settings_paths() -> list[str]:
    """With `.ctx`, these are protected in every checkout and in the home folder."""
    return [*(name for host in HOSTS.values() for name in host.settings_files), *_USERS_FOLDERS]


def command_objection(commands: Sequence[ShellCommand], prohibited: Sequence[str]) -> str:
    """`prohibited` holds the words of each `prohibit run` policy."""
    for command in commands:
        if command.program == access.PROGRAM and (objection := _own_command_objection(command)):
            return objection
        if command.program.startswith(_INTERPRETERS) and "-m" not in command.words[1:2]:
            script = " ".join((*command.words[1:], command.input))
            if any(name in script for name in (".ctx/", *settings_paths())):
                return "A script may not touch ctx-tui's records or the hook settings. Read them with `cat`."
        for words in prohibited:
            if any(_matches(candidate, words) for candidate in possible_commands(command)):
                return f"The policy `prohibit run {words}` forbids this. Find another way, or ask the human."
    return ""


def _own_command_objection(command: ShellCommand) -> str:
    arguments: list[str] = list(command.words[1:])
    if access.who_may_type(arguments) is not access.Who.HUMAN:
        return ""
    shown, name = " ".join(command.words[:3]), access.command_name(arguments)
    if name and name not in access.COMMANDS:
        return f"`{shown}` is not a command that agents may run. `ctx-tui --help` lists the commands."
    return f"`{shown}` is for the human to run. Ask with `ctx-tui gate ask QUESTION`."


def prohibited_command(words: str) -> ShellCommand | None:
    """What a `prohibit run` names, or None unless that is one simple command."""
    try:
        commands = parse(words)
        if len(commands) == 1 and len(commands[0].words) == 1 and commands[0].words[0].quoted:
            commands = parse(commands[0].words[0])
    except ShellError:
        return None
    return commands[0] if len(commands) == 1 and commands[0].words and not commands[0].redirects else None


def _is_cluster(word: str) -> bool:
    return word.startswith("-") and word[1:].isalpha()


def _matches(command: ShellCommand, prohibited: str) -> bool:
    """The same program, with those words among its arguments, in order. `-rf` is also `-f -r`."""
    pattern = prohibited_command(prohibited.strip("`"))
    if pattern is None or pattern.program not in (command.program, command.program.rstrip("0123456789.")):
        return False
    letters = set("".join(filter(_is_cluster, command.words[1:])))
    arguments = iter(command.words[1:])
    return all(
        letters.issuperset(word)
        if _is_cluster(word)
        else any(word in (given, given.partition("=")[0]) for given in arguments)
        for word in pattern.words[1:]
    )


def path_objection(path: str, roots: Sequence[str], prohibited: Sequence[Sequence[str]]) -> str:
    """`prohibited` holds each `prohibit edit` glob with its regular expression.

    A folder stands for all in it.
    """
    protected = [name.lower() for name in (".ctx", ".git/ctx-tui", *settings_paths())]
    spellings = {os.path.normpath(path), os.path.realpath(path)}
    for root in (*roots, os.path.expanduser("~")):
        for relative in (name[len(root) + 1 :] for name in spellings if f"{name}/".startswith(f"{root}/")):
            folded = f"{relative.lower()}/"
            if any(folded.startswith(f"{name}/") or name.startswith(folded) for name in protected):
                return f"{relative} holds the human's decisions or the hook settings. Ask the human."
            for glob, pattern in prohibited if root in roots else ():
                if hit := next(
                    (name for name in _files_at(root, relative) if re.search(pattern, name)), None
                ):
                    return f"The policy `prohibit edit {glob}` forbids changing {hit}. Ask the human."
    return ""


def _files_at(root: str, relative: str) -> Iterator[str]:
    yield relative
    for number, (folder, children, names) in enumerate(os.walk(os.path.join(root, relative))):
        children[:] = [
            name for name in children if name not in (".git", "node_modules") and number < _FOLDERS_SEARCHED
        ]
        yield from (os.path.join(folder, name)[len(root) + 1 :] for name in names)
