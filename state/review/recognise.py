"""Whether one simple command is a check, and whether it covers the whole project."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ctx_tui.state.review.check_kinds import RUNNERS, TASK_WORDS, CheckKind
from ctx_tui.state.shell.runners import TASK_RUNNERS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RUNS_NOTHING = _words(
    "--version -V --help -h --collect-only --co --no-run --list --listTests -list --fixtures --markers "
    "--dry-run --just-print --watch --watchAll --init --showConfig --print-config --show-files --listenvs "
    "--setup-plan --notest -DskipTests -Dmaven.test.skip --exit-zero --setup-only --cache-show --noCheck "
    "-Dmaven.test.failure.ignore --listenvs-all --list-sessions --list-tests --showconfig --show-settings"
)
_RUNS_NOTHING_FOR = {
    "tox": _words("-l -a list l config c"),
    "nox": _words("-l"),
    "go": _words("-c -n"),
    "cargo": _words("list"),
    "ctest": _words("-N"),
    "make": _words("-n -q -i -t --ignore-errors --touch --question"),
    "gradle": _words("-m"),
    "mvn": _words("-fn --fail-never"),
}
_SELECTS = _words(
    "-k -m -t -g -run -skip -short --lf --last-failed --sw --stepwise --deselect --ignore --ignore-glob "
    "--grep --fgrep --filter --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern "
    "--onlyChanged --changed --findRelatedTests --test --tests --lib --doc --bin --package --example "
    "--tag --skip --files --select --workspace-only -Dtest -pl -R --shard --project --testmon"
)
_SELECTS_FOR = {
    "cargo": _words("-p -E --exclude --ignored --bins --examples --benches"),
    "tox": _words("-e -f"),
    "nox": _words("-s -e --session --sessions"),
    "rspec": _words("-e -n --only-failures --next-failure"),
    "unittest": _words("-p --pattern"),
    "mocha": _words("-f"),
    "ctest": _words("-E -L -LE -I --rerun-failed"),
    "jest": _words("-o -f --onlyFailures --changedSince --lastCommit --selectProjects"),
    "make": _words("-f --file"),
    "gradle": _words("-x --exclude-task -p"),
    "mvn": _words("-f -DskipITs -Dgroups -DexcludedGroups -rf"),
}
_TAKES_A_VALUE = _words(
    "--tb --maxfail --cov-report --cov-config --durations --timeout "
    "--junitxml --junit-xml --config --config-file --rootdir --reporter --dist --features --target "
    "--jobs --manifest-path --test-threads --output-format --format --max-warnings --ext -count "
    "-timeout -tags -parallel -coverprofile --python-version --require --maxWorkers --log-level --prefix "
    "--cwd --dir --directory --file --project --basetemp"
)
_TAKES_A_VALUE_FOR = {
    "pytest": _words("-n -p -c -o -W -r --cov --color"),
    "cargo": _words("-p -j -F -D -W -A --color --profile"),
    "go": _words("-p -o -C"),
    "tox": _words("-c -p"),
    "rspec": _words("-f -r -o -I"),
    "mocha": _words("-r -j -s"),
    "jest": _words("-c -w"),
    "ctest": _words("-j -C"),
    "make": _words("-j -C -f -o -W"),
    "gradle": _words("-x --exclude-task -p"),
    "mvn": _words("-f -s -P -T"),
    "eslint": _words("-c -f -o"),
    "pylint": _words("-j -f -d"),
    "shellcheck": _words("-s -f -e -S"),
    **dict.fromkeys(("tsc", "vue-tsc", "pyright"), _words("-p")),
    **dict.fromkeys(("vitest", "phpunit", "playwright", "dotnet", "golangci-lint"), _words("-c")),
    **dict.fromkeys(("npm", "just", "task", "rake", "ninja"), _words("-C -f -j")),
}
"""One letter means different things to different programs: pytest's `-s` takes no value."""
_SUBCOMMANDS = _words("run discover all")
_WHOLE = _words(". ... //... test tests spec src")
_ONLY_WITH = {
    **dict.fromkeys(("ruff format", "black", "cargo fmt"), _words("--check")),
    "isort": _words("--check --check-only -c"),
    "prettier": _words("--check -c"),
}
"""Otherwise these rewrite files, and prove nothing."""
_ALIASES = {"py.test": "pytest", "cargo t": "cargo test", "manage.py test": "django test"}
_SCRIPT = re.compile(r"(?:run[-_]?)?(tests?|lint|checks?|typecheck)(?:\.(?:sh|py))?")
_NOT_TASKS = _words("install i add remove uninstall view info why init create publish exec dlx x")


@dataclass(frozen=True)
class Recognised:
    name: str
    """The same however it is spelled or wrapped, such as `pytest` or `make test`."""
    kind: CheckKind
    is_partial: bool = False
    operands: tuple[str, ...] = ()
    """The files and folders that it was given."""


def _options(words: Sequence[str]) -> set[str]:
    """Less their values, and less those that are turned off, as in `--watchAll=false`."""
    return {word.partition("=")[0] for word in words if not word.endswith("=false")}


def _of(table: Mapping[str, frozenset[str]], name: str) -> frozenset[str]:
    return table.get(name.partition(" ")[0], frozenset())


def recognise(words: Sequence[str]) -> Recognised | None:
    if not words or _RUNS_NOTHING & _options(words):
        return None
    program, arguments = words[0].rpartition("/")[2], [word for word in words[1:] if word[:1] != "+"]
    if re.fullmatch(r"python[\d.]*|(ba)?sh", program) and arguments and arguments[0][:1] != "-":
        return recognise([f"./{arguments[0]}", *arguments[1:]])
    for name, rest in ((" ".join((program, *arguments[:1])), arguments[1:]), (program, arguments)):
        if (name := _ALIASES.get(name, name)) in RUNNERS:
            needed = _ONLY_WITH.get(name)
            if (needed and needed.isdisjoint(rest)) or _of(_RUNS_NOTHING_FOR, name) & _options(rest):
                return None
            return Recognised(
                name, RUNNERS[name], _is_partial(name, RUNNERS[name], rest), _places(name, rest)
            )
    if program in TASK_RUNNERS:
        return _task(program, arguments)
    if "/" in words[0] and (script := _SCRIPT.fullmatch(program)):
        return Recognised(program, TASK_WORDS[script[1]], bool(_operands("", arguments)))
    return None


def _operands(name: str, arguments: Sequence[str]) -> list[str]:
    after, takes_a_value = ("", *arguments), _TAKES_A_VALUE | _of(_TAKES_A_VALUE_FOR, name)
    return [
        word
        for word, last in zip(arguments, after, strict=False)
        if word[:1] != "-" and last not in takes_a_value
    ]


def _places(name: str, arguments: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted({posixpath.normpath(word) for word in _operands(name, arguments)} - _SUBCOMMANDS))


def _is_partial(name: str, kind: CheckKind, arguments: Sequence[str]) -> bool:
    places = set(_places(name, arguments))
    if kind is CheckKind.TEST:
        selects = _options(arguments) & (_SELECTS | _of(_SELECTS_FOR, name))
        is_glued = name == "pytest" and any(re.match(r"-[qxvs]*[km]", word) for word in arguments)
        return is_glued or bool(selects or places - _WHOLE) or (name == "go test" and "..." not in places)
    return kind is not CheckKind.BUILD and any(re.search(r"\w\.\w+$", word) for word in places)


def _task(program: str, arguments: Sequence[str]) -> Recognised | None:
    own, passed_on = list(arguments), list[str]()
    if "--" in own:
        own, passed_on = own[: own.index("--")], own[own.index("--") + 1 :]
    runner = (
        "npm" if program in ("pnpm", "yarn", "bun") else program.removesuffix("w").replace("gmake", "make")
    )
    is_make, options = runner == "make", _options(own)
    if options & _of(_RUNS_NOTHING_FOR, runner):
        return None
    settings = [word for word in own if re.match(r"\w+=", word)]
    operands = _operands(runner, own)
    names = [word for word in operands if word not in ("run", "run-script", "task", "clean", *settings)]
    if is_make and not operands:
        return Recognised("make", CheckKind.BUILD)
    if not names or names[0] in _NOT_TASKS or (program == "npm" and names[0] == "ci" and "run" not in own):
        return Recognised("mvn install", CheckKind.ANY) if program.startswith("mvn") and names else None
    is_tool = not is_make and names[0] not in TASK_WORDS and "/" not in names[0]  # as in `pnpm vitest`
    if is_tool and (tool := recognise(own[own.index(names[0]) :])):
        return tool
    parts = {name: re.split(r"[-_:. ]", name.lower().lstrip(":")) for name in names}
    tasks = [name for name in names if parts[name][0] in TASK_WORDS or parts[name][-1] in ("test", "tests")]
    if not tasks or any(word in parts[tasks[0]] for word in ("fix", "watch", "update")):
        return None
    kinds = {TASK_WORDS.get(parts[name][0], CheckKind.TEST) for name in tasks}
    kind = kinds.pop() if len(kinds) == 1 else CheckKind.ANY
    narrowed = kind is CheckKind.TEST and not {"ci", "all", "cov", "coverage"}.issuperset(parts[tasks[0]][1:])
    selects = _SELECTS | _of(_SELECTS_FOR, runner) | _words("-C --prefix --cwd --workspace -w -F")
    scoped = bool(options & selects) or len(names) > len(tasks)
    passes_on_part = _is_partial("jest" if runner == "npm" else "", kind, passed_on)
    is_partial = narrowed or scoped or bool(settings and kind is CheckKind.TEST) or passes_on_part
    if runner == "gradle" and re.search(r"(-x|--exclude-task)[ =]:?test\b", " ".join(own)):
        kind = CheckKind.BUILD
    return Recognised(
        " ".join((runner, *("test" if task == "t" else task for task in tasks))), kind, is_partial
    )
