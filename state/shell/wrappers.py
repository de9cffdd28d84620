"""See through programs that run other programs."""

from ctx_tui.state.shell.parse import ParseBudget, ShellCommand, Word, check_depth, is_assignment, parse

SHELLS = ("sh", "bash", "zsh", "dash", "ksh")

# For each wrapper: the options that take a value, and how many operands precede the command.
_WRAPPERS = {
    "env": ("-u --unset -C --chdir", 0),
    "sudo": ("-u --user -g --group -h -p -C -D -R -T -U", 0),
    "doas": ("-u -C", 0),
    "nice": ("-n --adjustment", 0),
    "ionice": ("-c -n", 0),
    "timeout": ("-s --signal -k --kill-after", 1),
    "flock": ("-w -E", 1),
    "stdbuf": ("-i -o -e", 0),
    "time": ("-f -o", 0),
    "exec": ("-a", 0),
    "watch": ("-n --interval", 0),
    "xargs": ("-I -n -P -d -L -s -a -E --max-args --max-procs --delimiter --arg-file", 0),
    "npx": ("-p --package", 0),
    "uvx": ("--from --with -p --python", 0),
    "uv run": ("--with -p --python --project --directory --extra --group --package --env-file", 0),
    "pipx run": ("--spec", 0),
    "conda run": ("-n -p", 0),
    **dict.fromkeys(
        ("command", "builtin", "nohup", "setsid", "busybox", "bunx", "coproc", "caffeinate"), ("", 0)
    ),
    **dict.fromkeys(("poetry run", "pdm run", "hatch run", "pipenv run", "bundle exec"), ("", 0)),
    **dict.fromkeys(("npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx"), ("", 0)),
}
_WRAPPING_PROGRAMS = {name.partition(" ")[0] for name in _WRAPPERS} - {"command"}


def wrapped_by(
    command: ShellCommand, depth: int = 0, *, lenient: bool = False, budget: ParseBudget | None = None
) -> list[ShellCommand]:
    """The commands that `command` runs directly, as far as its words tell."""
    program, arguments = command.program, command.words[1:]
    if program in SHELLS or program in ("su", "script"):
        flag = next(
            (n for n, word in enumerate(arguments) if word[:1] == "-" != word[1:2] and "c" in word), None
        )
        script = command.input if flag is None else next((w for w in arguments[flag:] if w[:1] != "-"), "")
        return parse(script, depth, lenient=lenient, budget=budget)
    if program == "eval" or (program == "env" and arguments[:1] == ["-S"]):
        return parse(" ".join(arguments[program == "env" :]), depth, lenient=lenient, budget=budget)
    if program == "find":
        starts = [n for n, word in enumerate(arguments, 1) if word in ("-exec", "-execdir", "-ok", "-okdir")]
        check_depth(len(starts))
        return [ShellCommand(_until_terminator(arguments[start:])) for start in starts]
    if program.startswith("python") and "-m" in arguments and "json.tool" not in arguments:
        return [ShellCommand(arguments[arguments.index(Word("-m")) + 1 :])]
    if program == "function":
        return [ShellCommand([word for word in arguments[1:] if word != "{"])]
    name = f"{program} {arguments[0]}" if arguments and f"{program} {arguments[0]}" in _WRAPPERS else program
    if name not in _WRAPPERS or (name == "command" and arguments[:1] in (["-v"], ["-V"])):
        return []
    return _after_options(arguments[name.count(" ") :], *_WRAPPERS[name], stdin=command.input)


def _until_terminator(words: list[Word]) -> list[Word]:
    return words[: next((n for n, word in enumerate(words) if word in (";", "+")), None)]


def _after_options(words: list[Word], valued: str, operands: int, stdin: str) -> list[ShellCommand]:
    inner, at = ShellCommand(), 0
    while at < len(words) and (words[at].startswith("-") or is_assignment(words[at]) or operands):
        if is_assignment(words[at]):
            inner.assignments.append(words[at])
        elif not words[at].startswith("-"):
            operands -= 1
        at += 2 if words[at] in valued.split() else 1
    inner.words, inner.input = words[at:], stdin
    return [inner] if inner.words else []


def every_command(line: str, *, lenient: bool = False) -> list[ShellCommand]:
    """Each simple command in the line, followed by those that it wraps."""
    found: list[ShellCommand] = []
    budget = ParseBudget()

    def add(command: ShellCommand, depth: int) -> None:
        check_depth(depth)
        budget.spend(len(command.words) if depth else 0)
        found.append(command)
        scope = (*command.scope, -len(found))
        for inner in wrapped_by(command, depth, lenient=lenient, budget=budget):
            inner.scope = (*scope, *inner.scope)
            add(inner, depth + 1)

    for command in parse(line, lenient=lenient, budget=budget):
        add(command, 0)
    return found


def possible_commands(command: ShellCommand) -> list[ShellCommand]:
    """The command, and what it may run if it is a wrapper with options that we do not know."""
    found, words = [command], command.words
    if command.program in _WRAPPING_PROGRAMS:
        for at in range(1, len(words)):
            if not words[at].startswith("-"):
                check_depth(len(found))
                found.append(ShellCommand(words[at:]))
                if not (words[at - 1].startswith("-") or words[at] in ("run", "exec", "dlx", "tool")):
                    break
    return found
