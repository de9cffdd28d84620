"""What a runner's own summary says, for when the shell line hides its exit status."""

import re

from ctx_tui.state.review.check_kinds import RUNNERS

_LAST_LINES = 8
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

# For each runner: a line that shows a pass, and one that shows a failure.
_SUMMARIES = {
    "pytest": (
        r"^=* ?\d+ passed(, \d+ (skipped|deselected|xfailed|xpassed|warnings?|subtests passed))* in [\d.]+s",
        r"^=* ?(\d+ [\w ]+, )*\d+ (failed|errors?)\b.* in [\d.]+s|^=* ?no tests ran in"
        r"|^FAIL Required test cov"
        r"|^!+ (Interrupted|KeyboardInterrupt)",
    ),
    "unittest": (r"^Ran [1-9]\d* tests? in .*\n+OK\b", r"^FAILED \((failures|errors)=|^NO TESTS RAN"),
    "jest": (r"^Tests: +(\d+ (skipped|todo), )*\d+ passed, \d+ total", r"^Test(s| Suites): +\d+ failed"),
    "vitest": (r"^ +Tests +\d+ passed\b", r"^ +(Tests|Test Files) +\d+ failed|^ +Errors +\d+ error"),
    "mocha": (r"^ +[1-9]\d* passing \(.*\)\s*(\d+ pending\s*)?\Z", r"^ +[1-9]\d* failing$"),
    "node --test": (
        r"^[#ℹ] pass [1-9]\d*\n[#ℹ] fail 0\n[#ℹ] cancelled 0",
        r"^[#ℹ] fail [1-9]|^✖ failing tests",
    ),
    "go test": (r"^ok +\t\S+\t(\(cached\)|[\d.]+s)", r"^(FAIL\b|--- FAIL|panic: )"),
    "cargo test": (r"^test result: ok\.", r"^test result: FAILED|^error(\[E\d+\])?: "),
    "rspec": (
        r"^[1-9]\d* examples?, 0 failures(, \d+ pending)?$",
        r"^\d+ examples?, ([1-9]\d* failure|.*error)",
    ),
    "phpunit": (r"^OK \([1-9]\d* tests?", r"^(FAILURES|ERRORS)!"),
    "dotnet test": (r"^Passed! +- Failed: +0", r"^Failed! +- Failed:"),
    "mix test": (r"^[1-9]\d* tests?, 0 failures", r"^\d+ tests?, [1-9]\d* failure"),
    "ruff check": (r"^All checks passed!$", r"^Found \d+ errors?\.$"),
    "mypy": (r"^Success: no issues found in", r"^Found \d+ errors? in \d+ file"),
    "pyright": (r"^0 errors, \d+ warning", r"^[1-9]\d* errors?, \d+ warning"),
    "tsc": (r"(?!)", r"\berror TS\d+:"),
    "eslint": (r"(?!)", r"^✖ \d+ problems? \([1-9]\d* error"),
}
_TASK_PASSED = r"^(\[INFO\] )?BUILD SUCCESS(FUL in|$)"
_TASK_FAILED = (
    r"^g?make(\[\d+\])?: \*\*\* |^npm (ERR!|error) |ELIFECYCLE|^error Command failed|BUILD FAIL(ED|URE)"
)


def plain_output(output: str) -> str:
    """Without colours, and with each line as it was last drawn."""
    lines = _COLOUR.sub("", output).replace("\r\n", "\n").split("\n")
    return "\n".join(line.rpartition("\r")[2].rstrip() for line in lines).strip("\n")


def ends_in_failure(name: str, output: str) -> bool:
    """Whether the last summary is one of failure. An earlier one may be that of a test's own subprocess."""
    shapes = [shape for runner, shape in _SUMMARIES.items() if runner == name or name not in RUNNERS]
    end = output if name in RUNNERS else "\n".join(output.split("\n")[-_LAST_LINES:])
    summaries = [
        (match.start(), shape == failed)
        for passed, failed in shapes
        for shape in (passed, failed)
        for match in re.finditer(shape, end, re.MULTILINE)
    ]
    return bool(summaries) and max(summaries)[1]


def settle(name: str, line: str, output: str, *, keeps_end: bool) -> bool | None:
    """True for a pass, False for a failure, None if the output does not say.

    A task such as `make test` may use any runner, so a pass must be the last thing that it prints.
    """
    if name in RUNNERS and name not in _SUMMARIES:
        return None
    shapes = [_SUMMARIES[name]] if name in RUNNERS else [*_SUMMARIES.values(), (_TASK_PASSED, _TASK_FAILED)]
    if any(re.search(failed, output, re.MULTILINE) for _, failed in shapes):
        return False
    end = output if name in RUNNERS else "\n".join(output.split("\n")[-_LAST_LINES:])
    passes = (match[0] for passed, _ in shapes for match in re.finditer(passed, end, re.MULTILINE))
    prints_one = name in (
        "pytest",
        "unittest",
        "rspec",
        "ruff check",
        "mypy",
        "pyright",
        "phpunit",
        "mix test",
    )
    is_its_own = any(text.strip("= ") not in line for text in passes)  # and not an `echo` of the line's
    return True if (keeps_end or prints_one) and is_its_own else None
