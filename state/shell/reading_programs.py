"""The programs that only read, and with which arguments."""

import itertools
import re
from collections.abc import Callable, Sequence

from ctx_tui.state.shell import git_reads
from ctx_tui.state.shell.options import has_option, operands
from ctx_tui.state.shell.parse import Word

HARMLESS = frozenset(
    """: [ [[ arch basename break cal cat cd cksum cmp column comm continue cut df diff diff3 dirname
    dirs du echo egrep expand expr false fgrep fmt fold free getconf grep groups head hexdump id
    join jq locale ls lscpu lsof md5 md5sum mdfind mdls netstat nl nproc od paste pgrep popd
    printenv ps pushd pwd readlink realpath rev seq sha1sum sha256sum sha512sum shasum sleep stat
    strings sw_vers tac tail test tr true tty type uname unexpand uptime uuidgen wc whereis which
    whoami zcat zgrep zipinfo""".split()
)
"""No argument makes these write."""

_VERSION_BY_LETTER = {
    "-v": "node npm pnpm yarn bun ruby php perl gcc clang make tsc docker mvn gradle",
    "-V": "python cargo rustc pip uv",
}
_KNOWN_TOOLS = frozenset(
    """aws bash black brew bun bundle cargo clang claude cmake codex composer conda curl deno docker
    dotnet eslint gcc gcloud gem gemini gh git go golangci-lint gradle helm java javac kubectl make
    mise mvn mypy node npm npx perl php pip pipx pnpm poetry prettier psql pyright pytest python rg
    ruby ruff rustc rustup sqlite3 swift terraform tmux tsc uv yarn zsh""".split()
)
"""They are known to do nothing more when asked for their version or help."""
_HAS_VERSION_COMMAND = (
    "go",
    "docker",
    "kubectl",
    "helm",
    "terraform",
    "golangci-lint",
    "gh",
    "cargo",
    "openssl",
)

# For each program: the short options, and the long ones, that write or run something.
_WRITING_OPTIONS = {
    "sort": ("o", "--output --compress-program"),
    "tree": ("oR", ""),
    "rg": ("", "--pre --hostname-bin"),
    "fd": ("xX", "--exec --exec-batch"),
    "file": ("C", "--compile"),
    "base64": ("o", "--output"),
    "yq": ("is", "--inplace --in-place --split-exp"),
    "ss": ("KD", "--kill --diag"),
    "tokei": ("", ""),
    "shellcheck": ("", ""),
}
_NODE_READS = "ls, list, view, info, outdated, why, explain, root, prefix, config get, config list, pkg get"
_PIP_READS = "list, show, freeze, check, index versions"
_READING_SUBCOMMANDS = {
    "npm": f"{_NODE_READS}, show, search, whoami",
    "pnpm": "ls, list, view, info, outdated, why, root, config get, config list",
    "yarn": "info, why, config get",
    "pip": _PIP_READS,
    "uv": "pip list, pip show, pip freeze, pip tree, python list, python find, tool list",
    "poetry": "show, env info, env list",
    "go": "doc, env, list, help, mod graph, mod why",
    "cargo": "search, locate-project",
    "rustup": "toolchain list",
    "brew": "list, info, --prefix",
    "mise": "ls, list, tasks ls, current, which",
    "docker": "ps, images, logs, inspect, info, image ls, volume ls, network ls, compose ps, compose logs",
    "kubectl": "get, describe, logs, top, explain, config view, config current-context, config get-contexts",
    "helm": "list, status, history, get",
    "systemctl": "status, is-active, is-enabled, list-units",
}
_SUBCOMMAND_WRITES = re.compile(
    r"--?(?:log|log-file|python|toolexec|exec|export|mod|modfile|profile-output)(?:=.*)?"
)
_FIND_WRITES = ("-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_CURL_FLAGS = re.compile(
    r"-[sSLfIikv]+|--(?:silent|show-error|location|fail|head|include|insecure|verbose|compressed)"
)
_CURL_VALUED = {
    **dict.fromkeys(("-H", "--header", "-m", "--max-time", "--connect-timeout", "-A", "--retry"), r".*"),
    **dict.fromkeys(("-w", "--write-out"), r"(?!.*%output)[^@].*"),
    **dict.fromkeys(("-o", "--output"), "/dev/null"),
    **dict.fromkeys(("-X", "--request"), "GET|HEAD"),
}
_SED_ADDRESS = r"(?:\d+(?:~\d+)?|\$|/(?:[^/\\\n\[]|\\.|\[[^]/\n]+\])*/I?)"
_SED_PART = r"(?:(?!\1)[^\\\n\[]|\\.|\[(?:(?!\1)[^]\n])+\])*"
_SED_COMMAND = rf"\{{? ?[pdq=l](?:; ?[pq])*;? ?\}}?|s([/|#,]){_SED_PART}\1{_SED_PART}\1[gpI\d]*"
_SED_STEP = rf"\s*(?:{_SED_ADDRESS}(?:,\+?{_SED_ADDRESS})?)?!?\s*(?:{_SED_COMMAND})\s*(?:;|$)"


def only_reads(program: str, arguments: Sequence[Word], script: str) -> bool:
    """`script` is the text of its here-document."""
    program = re.sub(r"^(python|pip)[\d.]+$", r"\1", program)
    if _only_describes_itself(program, arguments):
        return True
    if program == "python":
        return _python(arguments, script)
    if program in _WRITING_OPTIONS:
        return not has_option(arguments, *_WRITING_OPTIONS[program])
    if program in _READING_SUBCOMMANDS:
        return _has_reading_subcommand(program, arguments)
    return program in _RULES and _RULES[program](arguments)


def _only_describes_itself(program: str, arguments: Sequence[Word]) -> bool:
    *subcommand, last = arguments or [Word()]
    if subcommand:
        is_plain = all(word.replace("-", "").isalpha() and word[0] != "-" for word in subcommand)
        has_own_help = program == "gh" or (
            program in ("git", "docker", "npm", "cargo", "pip") and len(subcommand) == 1
        )
        return last == "--help" and is_plain and has_own_help
    return (
        (last in ("--version", "--help") and program in _KNOWN_TOOLS)
        or (last == "version" and program in _HAS_VERSION_COMMAND)
        or (last == "-version" and program in ("java", "javac"))
        or program in _VERSION_BY_LETTER.get(last, "").split()
    )


def _has_reading_subcommand(program: str, arguments: Sequence[Word]) -> bool:
    words = list(arguments)
    while program == "kubectl" and words[:1] in (["-n"], ["--namespace"], ["--context"]):
        del words[:2]
    if any(map(_SUBCOMMAND_WRITES.fullmatch, words)):
        return False
    if (
        program == "go"
        and any(re.fullmatch(r"--?[wu](?:=.*)?", word) for word in words)
        and words[0] == "env"
    ):
        return False
    listed = (name.split() for name in _READING_SUBCOMMANDS[program].split(", "))
    return any(words[: len(name)] == name for name in listed)


def _python(arguments: Sequence[Word], script: str) -> bool:
    if arguments[:2] == ["-m", "pip"]:
        return only_reads("pip", arguments[2:], "")
    if arguments[:2] == ["-m", "json.tool"]:  # a second operand is written
        return _has_one_operand(arguments[2:])
    from ctx_tui.state.shell import python_reads

    if arguments[:1] == ["-c"] and arguments[1:]:
        return not arguments[1].expands and python_reads.only_reads(arguments[1])
    return arguments[:1] in ([], ["-"]) and bool(script) and python_reads.only_reads(script)


def _has_one_operand(arguments: Sequence[Word]) -> bool:
    return len(operands(arguments)) <= 1 and not any(word.globs or word == "{}" for word in arguments)


def _curl(arguments: Sequence[Word]) -> bool:
    words = iter(arguments)
    for word in words:
        if word in _CURL_VALUED:
            if not re.fullmatch(_CURL_VALUED[word], next(words, ""), re.DOTALL):
                return False
        elif not _CURL_FLAGS.fullmatch(word) and not word.startswith(("http://", "https://", "localhost")):
            return False
    return True


def _prints_json(arguments: Sequence[Word]) -> bool:
    script = r"require\(['\"][\w./@-]+\.json['\"]\)[\w.]*"
    return len(arguments) == 2 and arguments[0] == "-p" and bool(re.fullmatch(script, arguments[1]))


def _tar(arguments: Sequence[Word]) -> bool:
    return len(arguments) == 2 and bool(re.fullmatch(r"-?[zjJv]*t[zjJv]*f", arguments[0]))


def _xxd(arguments: Sequence[Word]) -> bool:
    return _has_one_operand(
        [
            word
            for before, word in itertools.pairwise([Word(), *arguments])
            if before not in ("-l", "-s", "-c")
        ]
    )


def _sed(arguments: Sequence[Word]) -> bool:
    if any(word.startswith("-") and not re.fullmatch(r"-[nEr]*e?|--quiet", word) for word in arguments):
        return False
    marked = [word for before, word in itertools.pairwise(arguments) if re.fullmatch("-.*e", before)]
    scripts = marked or [word for word in arguments if not word.startswith("-")][:1]
    return all(
        not script.expands and len(script) < 500 and not re.sub(_SED_STEP, "", script) for script in scripts
    )


def _awk(arguments: Sequence[Word]) -> bool:
    if any(word.startswith("-") and not word.startswith(("-F", "-v")) for word in arguments):
        return False
    plain = [word for before, word in itertools.pairwise([Word(), *arguments]) if before not in ("-F", "-v")]
    script = next((word for word in plain if not word.startswith("-")), Word())
    code = re.sub(r'"[^"\\\\/]*(?:\\\\[nt][^"\\\\/]*)*"', "", script) if "/" not in script else script
    # Output is redirected only within a print statement, which ends at a brace unless that is quoted.
    ends = r"[^;}]*" if '"' not in code and "/" not in code.partition("print")[2] else r".*"
    redirects = any(
        re.search(r"[>|]", statement) for statement in re.findall(f"print{ends}", code, re.DOTALL)
    )
    return not (script.expands or redirects or re.search(r"system|getline|@", script))


_RULES: dict[str, Callable[[Sequence[Word]], bool]] = {
    "git": git_reads.git,
    "gh": git_reads.gh,
    "curl": _curl,
    "tar": _tar,
    "xxd": _xxd,
    "unzip": lambda arguments: arguments[:1] in (["-l"], ["-p"]) and operands(arguments) == arguments[1:],
    "gofmt": lambda arguments: all(word in ("-l", "-d", "-s", "-e") for word in arguments if word[:1] == "-"),
    "node": lambda arguments: (
        (len(arguments) == 2 and arguments[0] in ("--check", "-c")) or _prints_json(arguments)
    ),
    "hostname": lambda arguments: not arguments,
    "sed": _sed,
    "awk": _awk,
    "find": lambda arguments: not any(word in _FIND_WRITES for word in arguments),
    "uniq": _has_one_operand,
    "date": lambda arguments: all(
        word.startswith(("+", "-I", "--iso")) or word in ("-u", "-R") for word in arguments
    ),
    "set": lambda arguments: all(re.fullmatch(r"[-+][euxo]+|pipefail", word) for word in arguments),
}
