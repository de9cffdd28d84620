"""What no agent may do, certified or not: the human's commands, our own files, and what policies prohibit."""

import os
import re
from collections.abc import Callable, Iterator, Sequence

from ctx_tui.state import PROGRAM
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo import locate
from ctx_tui.state.shell.parse import ShellCommand, named_command
from ctx_tui.state.shell.wrappers import possible_commands

_USERS_FOLDERS = (".config/ctx-tui", ".local/state/ctx-tui")
_MOVE_USERS_FOLDERS = ("XDG_CONFIG_HOME", "XDG_STATE_HOME")
_FOLDERS_SEARCHED = 2000
_INTERPRETERS = ("python", "node", "perl", "ruby", "deno", "bun", "php")


def settings_paths() -> list[str]:
    """With `.ctx`, these are protected in every checkout and in the home folder."""
    files = (name for host in HOSTS.values() for name in (*host.settings_files, *host.other_settings))
    plugins = (host.plugin.installed_in for host in HOSTS.values() if host.plugin)
    return [*files, *plugins, *_USERS_FOLDERS, locate.SLATE_ACCESS]


def moved_settings() -> list[str]:
    """The user's own settings, by their full paths: variables can put them anywhere."""
    ours = (os.path.join(os.environ[name], PROGRAM) for name in _MOVE_USERS_FOLDERS if os.environ.get(name))
    return [*ours, *(path for host in HOSTS.values() for path in host.outside_files())]


def command_objection(commands: Sequence[ShellCommand], prohibited: Sequence[str]) -> str:
    """`prohibited` holds the words of each `prohibit run` policy."""
    patterns = {words: named_command(words) for words in prohibited} if commands else {}
    for command in commands:
        if command.program == PROGRAM and (objection := _own_command_objection(command)):
            return objection
        if _is_script(command) and _touches_our_files(command):
            return "A script may not change ctx-tui's records or the hook settings. Read them with `cat`."
        if command.program == "slate" and "agent" in command.words and {"full", "--full"} & {*command.words}:
            return "Slate's ceiling on agents is for the human to lift. Ask with `ctx-tui gate ask QUESTION`."
        if _removes_our_plugin(command):
            return "The ctx-tui plugin is for the human to remove. Ask with `ctx-tui gate ask QUESTION`."
        for words, pattern in patterns.items():
            if pattern and _matches(command, pattern):
                return f"The policy `prohibit run {words}` forbids this. Find another way, or ask the human."
    return ""


def _removes_our_plugin(command: ShellCommand) -> bool:
    return (
        bool({"disable", "uninstall", "remove", "rm"} & {*command.words})
        and any(command.program == host.program for host in HOSTS.values())
        and any(word.partition("@")[0] in (PROGRAM, "--all") for word in command.words)
    )


def _own_command_objection(command: ShellCommand) -> str:
    from ctx_tui.state import access

    arguments: list[str] = list(command.words[1:])
    if access.who_may_type(arguments) is not access.Who.HUMAN:
        return ""
    shown, name = " ".join(command.words[:3]), access.command_name(arguments)
    if name and name not in access.COMMANDS:
        return f"`{shown}` is not a command that agents may run. `ctx-tui --help` lists the commands."
    return f"`{shown}` is for the human to run. Ask with `ctx-tui gate ask QUESTION`."


def _matches(command: ShellCommand, prohibited: ShellCommand) -> bool:
    candidates = [each for each in possible_commands(command) if each.family == prohibited.family]
    if not candidates:
        return False
    from ctx_tui.state.shell.acts import Act, does

    return any(does(candidate, Act(prohibited)) for candidate in candidates)


def _is_script(command: ShellCommand) -> bool:
    return command.program.startswith(_INTERPRETERS) and "-m" not in command.words[1:2]


def _touches_our_files(command: ShellCommand) -> bool:
    protected = [name.lower() for name in (".ctx", *settings_paths(), *moved_settings())]
    text = " ".join((*command.words, command.input)).lower()
    if not any(name in text for name in protected):
        return False
    from ctx_tui.state.gate.scripts import touched_name
    from ctx_tui.state.shell.reading_programs import only_reads

    return bool(touched_name(command, protected)) and not only_reads(
        command.program, command.words[1:], command.input
    )


def path_objection(path: str, roots: Sequence[str], prohibited: Sequence[Sequence[str]]) -> str:
    """`prohibited` holds each `prohibit edit` glob with its regular expression.

    A folder stands for all in it.
    """
    protected = [name.lower() for name in (".ctx", ".git/ctx-tui", *settings_paths())]
    for folder in (*roots, os.path.expanduser("~")):
        for relative in _spellings(path, folder):
            if _overlaps(relative, protected):
                return f"{relative} holds the human's decisions or the hook settings. Ask the human."
            for glob, pattern in prohibited if folder in roots else ():
                if hit := next(filter(_matcher(pattern, folder), _files_at(folder, relative)), None):
                    return f"The policy `prohibit edit {glob}` forbids changing {hit}. Ask the human."
    for folder, name in map(os.path.split, moved_settings()):
        if any(_overlaps(relative, [name.lower()]) for relative in _spellings(path, folder)):
            return f"{path} holds the human's decisions or the hook settings. Ask the human."
    return ""


def _spellings(path: str, folder: str) -> set[str]:
    """As it is written, and where its links lead."""
    both = (locate.path_within(path, folder, follow=follow) for follow in (False, True))
    return {relative for relative in both if relative is not None}


def _overlaps(relative: str, protected: Sequence[str]) -> bool:
    folded = f"{relative.lower()}/"
    return any(folded.startswith(f"{name}/") or name.startswith(folded) for name in protected)


def _matcher(pattern: str, root: str) -> Callable[[str], object]:
    """A disk that ignores case also ignores how an accent is encoded."""
    if not locate.ignores_case(root):
        return re.compile(pattern).search
    from unicodedata import normalize

    folded = re.compile(normalize("NFC", pattern), re.IGNORECASE)
    return lambda name: folded.search(normalize("NFC", name))


def _files_at(root: str, relative: str) -> Iterator[str]:
    yield relative
    for number, (folder, children, names) in enumerate(os.walk(os.path.join(root, relative))):
        children[:] = [
            name for name in children if name not in (".git", "node_modules") and number < _FOLDERS_SEARCHED
        ]
        yield from (os.path.join(folder, name)[len(root) + 1 :] for name in names)
