"""Signs that a change makes the tests ask for less. Tests that were moved, renamed or reworded are not."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ctx_tui.state.code.diff import FileDiff, Status
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.review.paths import is_test

_TEST = re.compile(
    r"^\s*(?:(?:async )?def (test\w*)|func (Test\w+)|(?:public )?function (test\w+)"
    r"|[xf]?(?:it|test|specify)(?:\.\w+)*[( ]\s*[\"'`](.+?)[\"'`]"
    r"|((?:it|test)\.each\b|#\[(?:\w+::)?(?:test|rstest)\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test)\b))"
)
_ASSERTION = re.compile(
    r"^\s*assert\b|\b(?:assert|Assert|XCTAssert)\w*!?[.(]|(?<!\.)\bexpect\w*[({]"
    r"|\.expect\((?!\")|\.should\b|\brequire\.[A-Z]"
    r"|\bt\.(?:Error|Fatal|Fail|is\b|true\b|deepEqual)|\bpytest\.(?:raises|warns)|\b(?:EXPECT|ASSERT)_\w+\("
)
_ALWAYS_TRUE = re.compile(
    r"^\s*assert (?:True\s*(?:#.*)?$|.* or True\b)|\bexpect\(true\)\.toBe\(true\)|assert!\(true\)"
)
_SKIP = re.compile(
    r"@(?:pytest\.)?mark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail)\(|pytestmark = .*skip"
    r"|@(?:unittest\.)?(?:skip|expectedFailure)"
    r"|\.skipTest\(|\b(?:it|test|describe|context|suite)\.(?:skip|only|todo|fixme|failing)\b"
    r"|^\s*[xf](?:it|describe)[( ]"
    r"|^\s*xtest\(|\bthis\.skip\(|\bt\.Skip\w*\(|^\s*#\[ignore\b|@(?:Disabled|Ignore)\b"
    r"|markTestSkipped|\(Skip *="
)
_COMMENT = re.compile(r"\s*(?:#(?!\[)|//|/\*|\*)")
_RUNNER_SETTINGS = re.compile(
    r"(^|/)(pyproject\.toml|pytest\.ini|setup\.cfg|tox\.ini|conftest\.py|package\.json|Makefile)$"
)
_DESELECTS = re.compile(
    r"--deselect\b|(?:pytest|addopts).*(?:--ignore|-k ['\"]?not )|collect_ignore|--passWithNoTests"
    r"|test.*\|\| *true"
)

Finding = tuple[str, str, int]
"""A message, a path and a line."""


@dataclass
class _Tally:
    """Each as its text, with its line in the new version."""

    tests: list[tuple[str, int]] = field(default_factory=list)
    assertions: list[tuple[str, int]] = field(default_factory=list)
    skips: list[tuple[str, int]] = field(default_factory=list)

    def take(self, text: str, line: int, *, skip_counts: bool = True) -> None:
        if _COMMENT.match(text):
            return
        if test := _TEST.match(text):
            self.tests.append((next(filter(None, test.groups())), line))
        if _ASSERTION.search(text) and not _ALWAYS_TRUE.search(text):
            self.assertions.append((text.strip(), line))
        if skip_counts and _SKIP.search(text):
            self.skips.append((text.strip(), line))


@lru_cache(maxsize=4096)
def _tallies(file: FileDiff) -> tuple[_Tally, _Tally]:
    removed, added = _Tally(), _Tally()
    for splice in file.splices():
        for text in splice.removed:
            removed.take(text, splice.new if file.blob else 0)
        opens_test = [n for n, text in enumerate(splice.added) if _TEST.match(text)]
        for n, text in enumerate(splice.added):
            is_decorator = text.lstrip().startswith("@")
            is_of_new_test = (
                not splice.removed
                and any(at > n if is_decorator else at <= n for at in opens_test)
                and ".only" not in text
            )
            is_conditional = (
                "skipif" in text.lower()
                or "Unless" in text
                or text.startswith((" " * 8, "\t\t", "    pytest."))
            )
            added.take(text, splice.new + n, skip_counts=not (is_of_new_test and is_conditional))
    return removed, added


def weakened(files: Sequence[FileDiff]) -> Iterator[Finding]:
    tested = [
        file for file in files if is_test(file.old_path) or is_test(file.path) or file.path.endswith(".rs")
    ]
    tallies = {file: _tallies(file) for file in tested}
    new_tests = Counter(name for _, added in tallies.values() for name, _ in added.tests)
    new_assertions = Counter(text for _, added in tallies.values() for text, _ in added.assertions)
    for file, (removed, added) in tallies.items():
        own_tests, own = (
            Counter(name for name, _ in added.tests),
            Counter(text for text, _ in added.assertions),
        )
        lost_tests = _lost(removed.tests, added.tests, new_tests - own_tests)
        lost_assertions = _lost(removed.assertions, added.assertions, new_assertions - own)
        if lost_tests:
            names = [name for name, _ in lost_tests if name[0] not in "#@["]
            what = "deletes the file, with" if file.status is Status.DELETED else "removes"
            listed = f": {shorten(', '.join(names), 80)}" if names else ""
            yield f"{what} {count(len(lost_tests), 'test')}{listed}", file.path, lost_tests[0][1]
        elif lost_assertions and is_test(file.old_path):
            text, line = lost_assertions[0]
            yield f"removes {count(len(lost_assertions), 'assertion')}: {shorten(text, 80)}", file.path, line
        elif _is_collected(file.old_path) and not _is_collected(file.path):
            yield f"renames {file.old_path} so that it is no longer run as a test", file.path, 0
        if skips := _lost(added.skips, removed.skips, Counter()):
            yield f"adds {count(len(skips), 'skip')}: {shorten(skips[0][0], 80)}", file.path, skips[0][1]
    for file in (file for file in files if _RUNNER_SETTINGS.search(file.path)):
        yield from _deselected(file)


def _lost(
    removed: Sequence[tuple[str, int]], added: Sequence[tuple[str, int]], elsewhere: Counter[str]
) -> list[tuple[str, int]]:
    """Those removed that stand nowhere again, less as many as are new in their place."""
    again, gone = Counter(text for text, _ in added), []
    for text, line in removed:
        if again[text]:
            again[text] -= 1
        elif not elsewhere[text]:
            gone.append((text, line))
    in_place = {line for _, line in added}
    gone.sort(key=lambda each: each[1] not in in_place)
    return gone[again.total() :]


def _is_collected(path: str) -> bool:
    return bool(
        re.search(r"(^|/)test_[^/]*\.py$|_test\.(py|go)$|\.(test|spec)\.[cm]?[jt]sx?$|_spec\.rb$", path)
    )


def _deselected(file: FileDiff) -> Iterator[Finding]:
    for splice in file.splices():
        for n, text in enumerate(splice.added):
            if _DESELECTS.search(text) and not any(map(_DESELECTS.search, splice.removed)):
                yield f"leaves tests out: {shorten(text, 80)}", file.path, splice.new + n
