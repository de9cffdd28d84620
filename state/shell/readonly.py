"""The allow list for uncertified agents. What it cannot prove to be read-only, it denies."""

import itertools
import os
import re
from collections.abc import Callable, Sequence

from ctx_tui.state import access
from ctx_tui.state.shell.parse import ShellCommand, ShellError, Word
from ctx_tui.state.shell.wrappers import SHELLS, every_command, wrapped_by

_HARMLESS = frozenset(
    [
        ":",
        "[",
        "[[",
        "basename",
        "cat",
        "cd",
        "cksum",
        "cmp",
        "column",
        "comm",
        "cut",
        "df",
        "diff",
        "dirname",
        "du",
        "echo",
        "egrep",
        "expand",
        "expr",
        "false",
        "fgrep",
        "fmt",
        "fold",
        "grep",
        "head",
        "id",
        "jq",
        "ls",
        "md5sum",
        "nl",
        "nproc",
        "od",
        "paste",
        "popd",
        "ps",
        "pushd",
        "pwd",
        "readlink",
        "realpath",
        "rev",
        "seq",
        "sha1sum",
        "sha256sum",
        "shasum",
        "sleep",
        "stat",
        "strings",
        "tac",
        "tail",
        "test",
        "tr",
        "true",
        "type",
        "uname",
        "wc",
        "whereis",
        "which",
        "whoami",
        "printenv",
    ]
)
"""No argument makes these write."""
_PASS_THROUGH = ("env", "nice", "timeout", "command", "time", "stdbuf", "xargs", *SHELLS)
_SYSTEM_FOLDERS = ("", "/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
_VERSIONED = frozenset(
    [
        "python",
        "python3",
        "node",
        "npm",
        "cargo",
        "rustc",
        "go",
        "java",
        "make",
        "uv",
        "pip",
        "git",
        "gcc",
        "ruff",
        "pytest",
    ]
)
_SAFE_VARIABLES = ("LANG", "LC_ALL", "LC_COLLATE", "TZ", "NO_COLOR", "COLUMNS", "TERM", "IFS")

# For each program: the short options, and the long ones, that write or run something.
_WRITING_OPTIONS = {
    "sort": ("o", "--output --compress-program"),
    "tree": ("oR", ""),
    "rg": ("", "--pre --hostname-bin"),
    "fd": ("xX", "--exec --exec-batch"),
    "file": ("C", "--compile"),
    "base64": ("o", "--output"),
}
_FIND_WRITES = ("-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_GIT_READS = frozenset(
    [
        "status",
        "log",
        "show",
        "diff",
        "blame",
        "annotate",
        "grep",
        "ls-files",
        "ls-tree",
        "rev-parse",
        "rev-list",
        "cat-file",
        "describe",
        "shortlog",
        "merge-base",
        "name-rev",
        "show-ref",
        "for-each-ref",
        "check-ignore",
        "check-attr",
        "diff-tree",
        "diff-index",
        "diff-files",
        "count-objects",
        "whatchanged",
        "range-diff",
        "cherry",
        "version",
    ]
)
_GIT_SUBCOMMAND_READS = {
    "stash": ("list", "show"),
    "worktree": ("list",),
    "submodule": ("", "status"),
    "remote": ("", "get-url"),
    "reflog": ("", "show"),
}
_GIT_LISTING_OPTIONS = ("--list", "-l", "--contains", "--merged", "--no-merged", "--points-at")
_GIT_DISPLAY_OPTIONS = (
    "-a",
    "-r",
    "-v",
    "-vv",
    "-av",
    "-avv",
    "-va",
    "-n",
    "--all",
    "--remotes",
    "--verbose",
    "--show-current",
)
_PLAIN_EXPANSION = (
    r"\$\{?(?:PWD|HOME)\b\}?|\$\((?:pwd|git merge-base [\w/. ]+|git rev-parse (?:HEAD|--show-toplevel))\)"
)
_SED_ADDRESS = r"(?:\d+|\$|/(?:[^/\\\n\[]|\\.|\[[^]/\n]+\])*/I?)"
_SED_PART = r"(?:(?!\1)[^\\\n\[]|\\.|\[(?:(?!\1)[^]\n])+\])*"
_SED_COMMAND = rf"\{{?[pdq=](?:;q)?;?\}}?|s([/|#,]){_SED_PART}\1{_SED_PART}\1[gpI\d]*"
_SED_STEP = rf"\s*(?:{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?)?!?\s*(?:{_SED_COMMAND})\s*(?:;|$)"


def why_not_read_only(line: str) -> str:
    """Empty if every command in the line only reads."""
    try:
        commands = every_command(line)
        return next((reason for command in commands if (reason := _objection(command))), "")
    except ShellError as error:
        return f"the command cannot be classified: {error}"


def _objection(command: ShellCommand) -> str:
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
    if not command.words:
        return ""
    folder = command.words[0].rpartition("/")[0]
    trusted = not command.words[0].expands and (
        folder in _SYSTEM_FOLDERS or command.program == access.PROGRAM
    )
    return (
        ""
        if trusted and _only_reads(command)
        else f"`{' '.join(command.words[:3])}` is not known to be read-only"
    )


def _is_own_variable(name: str) -> bool:
    """Variables that steer programs are upper case. In zsh, so does `path`."""
    return name.isidentifier() and name.islower() and not name.endswith(("path", "_proxy"))


def _only_reads(command: ShellCommand) -> bool:
    program, arguments = command.program, command.words[1:]
    if program in ("[", "[[", "test"):  # these evaluate array subscripts, which may hold substitutions
        return not any("[" in word and "(" in word for word in arguments)
    if program in _HARMLESS or (program in _VERSIONED and arguments == ["--version"]):
        return True
    if program == access.PROGRAM:
        return access.who_may_type(list(arguments)) is access.Who.ANYONE
    if program == "exit" or command.words[:3] in (
        ["uv", "run", access.PROGRAM],
        ["poetry", "run", access.PROGRAM],
    ):
        return True  # what it runs is judged by itself
    if program in ("for", "read"):
        return all(
            _is_own_variable(name) or name == "-r" for name in arguments[: 1 if program == "for" else None]
        )
    if program == "printf":
        return bool(arguments) and not arguments[0].expands and not arguments[0].startswith("-")
    if any(_could_be_an_option(word) for word in arguments):
        return False
    if program in _PASS_THROUGH:
        return _only_passes_through(command)
    if program in _WRITING_OPTIONS:
        return not _has_option(arguments, *_WRITING_OPTIONS[program])
    return program in _RULES and _RULES[program](arguments)


def _could_be_an_option(word: Word) -> bool:
    """An unquoted expansion may split into several words, and a quoted one may start with a dash."""
    if re.fullmatch(rf"(?:{_PLAIN_EXPANSION})[\w./~^]*", word):
        return False
    return (word.expands and (not word.quoted or word[:1] in "$`-")) or (word.globs and word[:1] in "{-")


def _only_passes_through(command: ShellCommand) -> bool:
    """What it wraps is judged by itself."""
    program, arguments, inner = command.program, command.words[1:], wrapped_by(command)
    if program in SHELLS:
        return len(arguments) == 2 and arguments[0] in ("-c", "-lc") and not arguments[1].expands
    if program == "xargs":  # it appends words that we cannot see
        return all(wrapped.program in (*_HARMLESS, "rg") for wrapped in inner)
    own = arguments[: len(arguments) - sum(len(wrapped.words) for wrapped in inner)]
    return program not in ("env", "time") or not any(
        word.startswith("-") and word not in ("-p", "-i") for word in own
    )


def _has_option(arguments: Sequence[str], short: str, long: str) -> bool:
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


def _operands(arguments: Sequence[str]) -> list[str]:
    return [word for word in arguments if word == "-" or not word.startswith("-")]


def _git(arguments: Sequence[Word]) -> bool:
    words = list(arguments)
    while words and words[0] in ("-C", "--no-pager", "-P", "--no-optional-locks"):
        del words[: 2 if words[0] == "-C" else 1]
    name, rest = (words[0] if words else ""), words[1:]
    if _has_option(rest, "O" if name == "grep" else "", "--output --open-files-in-pager --ext-diff"):
        return False
    if name in ("branch", "tag"):
        shown = ("--sort=", "--format=", "--no-color", *_GIT_LISTING_OPTIONS[2:])
        known = (
            w in (*_GIT_LISTING_OPTIONS, *_GIT_DISPLAY_OPTIONS) or w.startswith(shown)
            for w in rest
            if w[:1] == "-"
        )
        return all(known) and (not _operands(rest) or any(word in _GIT_LISTING_OPTIONS for word in rest))
    if name == "config":
        options = [word for word in rest if word not in ("--local", "--global", "--show-origin")]
        lone_key = len(options) == 1 and "." in options[0] and options[0][:1] != "-"
        return lone_key or options[:1] in (["--get"], ["--get-all"], ["--get-regexp"], ["--list"], ["-l"])
    if name in _GIT_SUBCOMMAND_READS:
        return (
            next((word for word in rest if word != "-v" and not re.fullmatch(r"-n?\d+|--oneline", word)), "")
            in _GIT_SUBCOMMAND_READS[name]
        )
    return name in _GIT_READS


def _sed(arguments: Sequence[Word]) -> bool:
    if any(
        word.startswith("-") and word not in ("-n", "-E", "-r", "-e", "-nE", "-En", "-ne")
        for word in arguments
    ):
        return False
    marked = [
        word for before, word in itertools.pairwise(arguments) if before.endswith("e") and before[0] == "-"
    ]
    scripts = marked or _operands(arguments)[:1]
    return all(len(script) < 500 and not re.sub(_SED_STEP, "", script) for script in scripts)


def _awk(arguments: Sequence[Word]) -> bool:
    if any(word.startswith("-") and not word.startswith(("-F", "-v")) for word in arguments):
        return False
    # Output is redirected only within a print statement, so `>` ahead of the first one is a comparison.
    return not any(
        word.expands or re.search(r"system|getline|@", word) or re.search(r"[>|]", word.partition("print")[2])
        for word in arguments
    )


_RULES: dict[str, Callable[[Sequence[Word]], bool]] = {
    "git": _git,
    "sed": _sed,
    "awk": _awk,
    "find": lambda arguments: not any(word in _FIND_WRITES for word in arguments),
    "uniq": lambda arguments: len(_operands(arguments)) <= 1 and not any(word.globs for word in arguments),
    "date": lambda arguments: all(
        word.startswith(("+", "-I", "--iso")) or word in ("-u", "-R") for word in arguments
    ),
    "set": lambda arguments: all(re.fullmatch(r"[-+][euxo]+|pipefail", word) for word in arguments),
}
