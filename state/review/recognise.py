"""Whether one simple command is a check, and whether it covers the whole project."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ctx_tui.state.review.runners import RUNNERS, TASK_RUNNERS, TASK_WORDS, CheckKind


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_RUNS_NOTHING = _words(
    "--version -V --help -h --collect-only --co --no-run --list --listTests -list --fixtures --markers "
    "--dry-run --just-print --watch --watchAll --init --showConfig --print-config --show-files --listenvs "
    "--setup-plan --notest -DskipTests -Dmaven.test.skip=true --exit-zero"
)
_SELECTS = _words(
    "-k -m -t -g -run -skip -short --lf --last-failed --sw --stepwise --deselect --ignore --ignore-glob "
    "--grep --fgrep --filter --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern "
    "--onlyChanged --changed --findRelatedTests --test --tests --lib --doc --bin --package --example "
    "--tag --skip --files --select --workspace-only -Dtest -pl -R --shard --project --testmon"
)
_SELECTS_FOR = {"cargo": _words("-p"), "tox": _words("-e"), "nox": _words("-s"), "rspec": _words("-e")}
_TAKES_A_VALUE = _words(
    "-n -p -c -o -W -r -j -s -f -C --tb --maxfail --cov --cov-report --cov-config --durations --timeout "
    "--junitxml --junit-xml --color --config --config-file --rootdir --reporter --dist --features --target "
    "--jobs --profile --manifest-path --test-threads --output-format --format --max-warnings --ext -count "
    "-timeout -tags -parallel -coverprofile --python-version --require --maxWorkers --log-level --prefix "
    "--cwd --dir --directory --file --project --basetemp"
)
_WHOLE = _words(". ./... ... //... test tests spec src run discover all")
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


def recognise(words: Sequence[str]) -> Recognised | None:
    if not words or not _RUNS_NOTHING.isdisjoint(words):
        return None
    program, arguments = words[0].rpartition("/")[2], [word for word in words[1:] if word[:1] != "+"]
    if re.fullmatch(r"python[\d.]*|(ba)?sh", program) and arguments and arguments[0][:1] != "-":
        return recognise([f"./{arguments[0]}", *arguments[1:]])
    for name, rest in ((" ".join((program, *arguments[:1])), arguments[1:]), (program, arguments)):
        if (name := _ALIASES.get(name, name)) in RUNNERS:
            needed = _ONLY_WITH.get(name)
            if needed and needed.isdisjoint(rest):
                return None
            return Recognised(name, RUNNERS[name], _is_partial(name, RUNNERS[name], rest))
    if program in TASK_RUNNERS:
        return _task(program, arguments)
    if "/" in words[0] and (script := _SCRIPT.fullmatch(program)):
        return Recognised(program, TASK_WORDS[script[1]], bool(_operands(arguments)))
    return None


def _operands(arguments: Sequence[str]) -> list[str]:
    after = ("", *arguments)
    return [
        word
        for word, last in zip(arguments, after, strict=False)
        if word[:1] != "-" and last not in _TAKES_A_VALUE
    ]


def _is_partial(name: str, kind: CheckKind, arguments: Sequence[str]) -> bool:
    options = {word.partition("=")[0] for word in arguments}
    operands = {
        word if word in _WHOLE else word.removeprefix("./").rstrip("/") or "."
        for word in _operands(arguments)
    }
    if kind is CheckKind.TEST:
        selects = _SELECTS | _SELECTS_FOR.get(name.partition(" ")[0], frozenset())
        is_glued = name == "pytest" and any(re.match(r"-[qxvs]*[km]", word) for word in arguments)
        return (
            is_glued or bool(options & selects or operands - _WHOLE) or (name == "go test" and not operands)
        )
    return kind is not CheckKind.BUILD and any(re.search(r"\w\.\w+$", word) for word in operands)


def _task(program: str, arguments: Sequence[str]) -> Recognised | None:
    own, passed_on = list(arguments), list[str]()
    if "--" in own:
        own, passed_on = own[: own.index("--")], own[own.index("--") + 1 :]
    is_make = program.endswith("make")
    if is_make and not _words("-n -q -i --ignore-errors").isdisjoint(own):
        return None
    settings = [word for word in own if re.match(r"\w+=", word)]
    operands = _operands([word for word in own if word not in ("-s", "-r")])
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
    options = {word.partition("=")[0] for word in own}
    scoped = bool(options & (_SELECTS | _words("-C --prefix --cwd --workspace -w -F"))) or len(names) > len(
        tasks
    )
    is_partial = (
        narrowed or scoped or bool(settings and kind is CheckKind.TEST) or _is_partial("", kind, passed_on)
    )
    runner = (
        "npm" if program in ("pnpm", "yarn", "bun") else program.removesuffix("w").replace("gmake", "make")
    )
    return Recognised(
        " ".join((runner, *("test" if task == "t" else task for task in tasks))), kind, is_partial
    )
