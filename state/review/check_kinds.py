"""What a check does: test, lint, check types or build."""

from enum import StrEnum

from ctx_tui.state.shell.runners import BUILDERS, LINTERS, TEST_RUNNERS, TYPE_CHECKERS


class CheckKind(StrEnum):
    TEST = "test"
    LINT = "lint"
    TYPES = "types"
    BUILD = "build"
    ANY = "any"
    """A task such as `make check`, or one named in the config. It may do any of the others."""


RUNNERS = {
    **dict.fromkeys(TEST_RUNNERS, CheckKind.TEST),
    **dict.fromkeys(LINTERS, CheckKind.LINT),
    **dict.fromkeys(TYPE_CHECKERS, CheckKind.TYPES),
    **dict.fromkeys(BUILDERS, CheckKind.BUILD),
}
"""By the words that start the command."""

TASK_WORDS = {
    **dict.fromkeys(("test", "tests", "t", "spec", "e2e", "unit", "coverage"), CheckKind.TEST),
    **dict.fromkeys(("lint", "clippy", "vet"), CheckKind.LINT),
    **dict.fromkeys(("typecheck", "type", "types", "tsc", "mypy"), CheckKind.TYPES),
    **dict.fromkeys(("build", "compile", "assemble", "package", "all"), CheckKind.BUILD),
    **dict.fromkeys(("check", "checks", "verify", "ci", "validate"), CheckKind.ANY),
}
"""The first word of a task's name says what it does."""
