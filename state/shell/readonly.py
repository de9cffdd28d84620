"""The allow list for uncertified agents. What it cannot prove to be read-only, it denies."""

import os
import re

from ctx_tui.state import PROGRAM, access
from ctx_tui.state.shell.parse import ShellCommand, ShellError, Word
from ctx_tui.state.shell.reading_programs import HARMLESS, only_reads
from ctx_tui.state.shell.values import Values
from ctx_tui.state.shell.wrappers import SHELLS, every_command, wrapped_by

_PASS_THROUGH = ("env", "nice", "timeout", "command", "time", "stdbuf", "xargs", *SHELLS)
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_SAFE_VARIABLES = (
    "LANG",
    "LC_ALL",
    "LC_COLLATE",
    "TZ",
    "NO_COLOR",
    "COLUMNS",
    "TERM",
    "IFS",
    "LC_CTYPE",
    "GH_REPO",
    "GIT_OPTIONAL_LOCKS",
)

_SAFE_EXPANSION = re.compile(
    r"\$\{#?\w+(?:(?:##?|%%?|//?)[\w*?./ #-]*|:\d+(?::\d+)?|\^\^|,,)?\}|\$\(\([\w $+*/%-]*\)\)"
)
"""It neither assigns nor runs anything."""


def why_not_read_only(line: str) -> str:
    """Empty if every command in the line only reads."""
    try:
        commands = every_command(line)
        values = Values(commands)
        return next((reason for command in commands if (reason := _objection(command, values))), "")
    except ShellError as error:
        return f"the command cannot be classified: {error}"


def _objection(command: ShellCommand, values: Values) -> str:
    if command.outputs:
        return f"it writes to {command.outputs[0]}"
    if any(target.startswith(("/dev/tcp", "/dev/udp")) for _, target in command.redirects):
        return "it opens a connection"
    for assignment in command.assignments:
        name, _, value = assignment.partition("=")
        is_new = (
            not command.words
            and name.isidentifier()
            and name not in os.environ
            and "PATH" not in name.upper()
        )
        if not (
            is_new
            or _is_own_variable(name)
            or name in _SAFE_VARIABLES
            or (name.endswith("PAGER") and value in ("", "cat"))
        ):
            return f"setting {name} can change what a program does"
    if not command.words or (not command.words[0].raw and _is_safe_expansion(command.words[0], values)):
        return ""
    folder = command.words[0].rpartition("/")[0]
    trusted = not command.words[0].expands and (folder in _SYSTEM_FOLDERS or command.program == PROGRAM)
    return (
        ""
        if trusted and _only_reads(command, values)
        else f"`{' '.join(command.words[:3])}` is not known to be read-only"
    )


def _is_own_variable(name: str) -> bool:
    """Variables that steer programs are upper case. In zsh, so does `path`."""
    return name.isidentifier() and name.islower() and not name.endswith(("path", "_proxy"))


def _is_safe_expansion(text: str, values: Values) -> bool:
    """Arithmetic evaluates what its variables hold, and a subscript there may run a command."""
    if not _SAFE_EXPANSION.fullmatch(text) or "++" in text or "--" in text:
        return False
    return not text.startswith("$((") or all(map(values.is_plain, re.findall(r"[A-Za-z_]\w*", text)))


def _only_reads(command: ShellCommand, values: Values) -> bool:
    program, arguments = command.program, command.words[1:]
    if program in ("[", "[[", "test"):  # these evaluate array subscripts, which may hold substitutions
        return not any("[" in word and "(" in word for word in arguments)
    if program in HARMLESS:
        return True
    if program == PROGRAM:
        return access.who_may_type(list(arguments)) is access.Who.ANYONE
    if program == "exit" or command.words[:3] in (
        ["uv", "run", PROGRAM],
        ["poetry", "run", PROGRAM],
    ):
        return True  # what it runs is judged by itself
    if program in ("for", "read"):
        return all(
            _is_own_variable(name) or name == "-r" for name in arguments[: 1 if program == "for" else None]
        )
    if program == "printf":
        return bool(arguments) and not arguments[0].expands and not arguments[0].startswith("-")
    if program == "export":
        return all(name in _SAFE_VARIABLES for name, _, _ in (word.partition("=") for word in arguments))
    if (readings := values.readings(arguments)) is None:
        return False
    if program in _PASS_THROUGH:
        return _only_passes_through(command, values)
    # With an unquoted delimiter, the shell changes a here-document before the program gets it.
    is_literal = all(
        target.quoted and not target.expands for sign, target in command.redirects if "<" in sign
    )
    script = command.input if is_literal or not set(command.input) & set("$`\\") else ""
    return all(only_reads(program, reading, script) for reading in readings)


def _only_passes_through(command: ShellCommand, values: Values) -> bool:
    """What it wraps is judged by itself."""
    program, arguments, inner = command.program, command.words[1:], wrapped_by(command)
    own = arguments[: len(arguments) - sum(len(wrapped.words) for wrapped in inner)]
    if program not in SHELLS and any(word.expands for word in own):
        return False
    if program in SHELLS:
        return len(arguments) == 2 and arguments[0] in ("-c", "-lc", "-n") and not arguments[1].expands
    if program == "xargs":  # it appends words that we cannot see
        names = Word("name")
        names.expands = names.globs = True
        return all(
            wrapped.program in (*HARMLESS, "rg")
            or (
                values.is_fed_names(command)
                and wrapped.program not in _PASS_THROUGH
                and not any("{}" in word and word != "{}" for word in wrapped.words)
                and only_reads(wrapped.program, [*wrapped.words[1:], names], "")
            )
            for wrapped in inner
        )
    return program not in ("env", "time") or not any(
        word.startswith("-") and word not in ("-p", "-i") for word in own
    )
