"""What part a path plays in a review."""

import posixpath
import re
from dataclasses import dataclass

_RECORDS = (".ctx/ledger/", ".ctx/proposals/", ".ctx/claims/", ".ctx/sources/")
_BOARDS = (
    *("attention_board.md", "mailbox_board.md", "artifact_board.md"),
    *("tickets/", "artifacts/", "context_management/"),
)
_DERIVED = re.compile(r"^\.ctx/vouches/|(^|/)system_docs/graph/")
_GENERATED = re.compile(
    r"(^|/)(node_modules|vendor|third_party|dist|\.next|__snapshots__)/"
    r"|\.(lock|lockb|map|snap|min\.js|min\.css|pb\.go|pb\.cc|pb\.h|g\.dart)$|_pb2(_grpc)?\.pyi?$"
    r"|(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum)$"
)
_LITTER = re.compile(
    r"(^|/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.nyc_output|htmlcov|[^/]*\.egg-info)/"
    r"|(^|/)(\.coverage(\.[^/]*\d)?|\.DS_Store|\.eslintcache|[^/]*\.tsbuildinfo)$"
)
_TEST = re.compile(
    r"(?i:(^|/)(tests?|__tests?__|specs?|e2e)/|[-_]tests?/|(^|/)(test_|conftest\.|tests?\.)"
    r"|[._-](tests?|spec)\.)|Tests?\.\w+$"
)
_SAMPLE = re.compile(r"(?i)(^|/)(testdata|(__)?fixtures?(__)?|examples?|samples?|docs?)/")
_CODE = re.compile(
    r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|h|hpp|exs?|scala|dart|sh|vue|svelte)$"
)


@dataclass(frozen=True)
class Bookkeeping:
    """Coordination records. They belong to the home checkout, are no part of the work, and never land."""

    install: str | None = None
    """The folder of the boards, if there are any."""

    @property
    def prefixes(self) -> tuple[str, ...]:
        boards = () if self.install is None else (posixpath.join(self.install, name) for name in _BOARDS)
        return (*_RECORDS, *boards)

    def holds(self, path: str) -> bool:
        return any(path.startswith(name) if name.endswith("/") else path == name for name in self.prefixes)

    def can_affect_checks(self, path: str) -> bool:
        return not (self.holds(path) or is_litter(path) or is_derived(path))


def is_derived(path: str) -> bool:
    """Our records about the code, which do travel with the branch."""
    return bool(_DERIVED.search(path))


def is_litter(path: str) -> bool:
    """What running a check leaves behind, in a project that does not ignore it."""
    return bool(_LITTER.search(path))


def is_generated(path: str) -> bool:
    return bool(_GENERATED.search(path)) or is_litter(path)


def is_code(path: str) -> bool:
    return bool(_CODE.search(path))


def is_test(path: str) -> bool:
    return is_code(path) and bool(_TEST.search(path))


def is_sample(path: str) -> bool:
    return bool(_SAMPLE.search(path))
