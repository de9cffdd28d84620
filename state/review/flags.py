"""What in a change deserves a second look. A flag that ordinary commits often raise is not kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from ctx_tui.state.code.diff import FileDiff, Status
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.secrets import find_secrets, is_sensitive
from ctx_tui.state.repo.text import conflict_line
from ctx_tui.state.repo.ui_priority import give_way
from ctx_tui.state.review import dependencies, paths, weakening
from ctx_tui.state.review.change import Change

_CI = re.compile(
    r"^(\.github/(workflows|actions)/|\.circleci/|\.buildkite/|\.ci/|\.woodpecker|\.gitea/workflows/|\.forgejo/)"
    r"|^(\.gitlab-ci\.yml|\.travis\.yml|\.drone\.yml|\.cirrus\.yml|\.?appveyor\.yml|Jenkinsfile"
    r"|azure-pipelines\.ya?ml|bitbucket-pipelines\.yml|cloudbuild\.ya?ml)$"
)
_HOOKS = re.compile(
    r"^(\.husky/|\.githooks/|\.claude/hooks/|\.ctx/policies/|\.ctx/config\.toml$)|^\.?(pre-commit-config|lefthook)\.ya?ml$"
)
_HOST_SETTINGS = frozenset(name for host in HOSTS.values() for name in host.settings_files)
_TEMPLATE = re.compile(r"[._-](example|sample|template|dist|defaults?)\b|\.pub$|\.(md|rst)$|(^|/)\.npmrc$")
_BY_SHAPE_ALONE = ("assigned-secret", "url-password", "authorization", "jwt")
"""Tests and examples are full of made-up ones."""


class FlagKind(StrEnum):
    """The weightiest first."""

    UNPROVEN_CLAIM = "unproven-claim"
    SECRET = "secret"
    CONFLICT_MARKER = "conflict-marker"
    TEST_WEAKENED = "test-weakened"
    HOOKS = "hooks-changed"
    CI = "ci-changed"
    DEPENDENCIES = "dependencies-changed"


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    message: str
    path: str = ""
    line: int = 0
    """In the new version. For a removal, the line that follows it."""


def flags_of(change: Change) -> list[Flag]:
    found = [flag for file in change.own for flag in _of_file(file)]
    found += [Flag(FlagKind.TEST_WEAKENED, *each) for each in weakening.weakened(change.own)]
    manifests = (file for file in change.own if dependencies.is_manifest(file.path))
    for file in (file for file in manifests if "node_modules" not in file.path.split("/")):
        sides = change.lines(file, old=True), change.lines(file)
        if message := dependencies.difference(file.path, *sides):
            found.append(Flag(FlagKind.DEPENDENCIES, message, file.path, _first_line(file)))
    return sorted(found, key=lambda flag: list(FlagKind).index(flag.kind))


def _first_line(file: FileDiff) -> int:
    return next((splice.new for splice in file.splices() if file.blob), 0)


@lru_cache(maxsize=4096)
def _of_file(file: FileDiff) -> tuple[Flag, ...]:
    give_way()
    return (*_of_path(file), *_secrets(file), *conflict_markers(file))


def _of_path(file: FileDiff) -> Iterator[Flag]:
    verb = {Status.ADDED: "adds", Status.DELETED: "removes"}.get(file.status, "changes")
    names = (file.path, file.old_path)
    if any(map(_CI.search, names)):
        yield Flag(FlagKind.CI, f"{verb} what CI runs", file.path, _first_line(file))
    if any(_HOOKS.search(name) or name in _HOST_SETTINGS for name in names):
        yield Flag(
            FlagKind.HOOKS, f"{verb} hooks, or the rules that agents run under", file.path, _first_line(file)
        )
    is_new = file.status is Status.ADDED and not paths.is_code(file.path) and not paths.is_sample(file.path)
    if is_new and is_sensitive(file.path) and not _TEMPLATE.search(file.path):
        yield Flag(FlagKind.SECRET, "adds a file of a kind that usually holds secrets", file.path)


def _secrets(file: FileDiff) -> Iterator[Flag]:
    if not file.added or paths.is_litter(file.path):
        return
    text = file.added_text
    if not (spans := find_secrets(text)):
        return
    splices = file.splices()
    is_made_up = (
        paths.is_test(file.path)
        or paths.is_sample(file.path)
        or paths.is_generated(file.path)
        or bool(_TEMPLATE.search(file.path))
    )
    for span in spans:
        was_there = any(text[span.start : span.end] in line for splice in splices for line in splice.removed)
        if not was_there and not (is_made_up and span.kind in _BY_SHAPE_ALONE):
            numbers = [splice.new + n for splice in splices for n in range(len(splice.added))]
            message = f"adds what looks like a secret ({span.kind})"
            yield Flag(FlagKind.SECRET, message, file.path, numbers[text.count("\n", 0, span.start)])
            return


def conflict_markers(file: FileDiff) -> Iterator[Flag]:
    if b"\n+<<<<<<< " not in file.patch or b"\n+>>>>>>> " not in file.patch:
        return
    added = [(splice.new + n, line) for splice in file.splices() for n, line in enumerate(splice.added)]
    line = conflict_line([text for _, text in added])
    if line and not re.search(r"(?i)(^|/)(testdata|(__)?fixtures?(__)?)/", file.path):
        yield Flag(FlagKind.CONFLICT_MARKER, "adds merge conflict markers", file.path, added[line - 1][0])
