"""Candidates from the repository's files: code, tests, docs and their history."""

import posixpath
from collections.abc import Iterator

from ctx_tui.state.docs.layer import Page
from ctx_tui.state.docs.vouches import DocVouches, read_vouches
from ctx_tui.state.explore.timeline import latest_commits
from ctx_tui.state.index import file_kinds
from ctx_tui.state.index.extractors import decision_status
from ctx_tui.state.index.file_kinds import FileKind
from ctx_tui.state.knowledge.states import ProposalStatus
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.packs.candidates import BEST_FILES, UNRELATED, Candidate, Task
from ctx_tui.state.packs.excerpts import Excerpt, signatures
from ctx_tui.state.packs.model import PackItem, PackSection
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import MARKDOWN_SUFFIXES

_RULE_FILES = ("agents.md", "claude.md", "gemini.md", "contributing.md", "conventions.md")
_HISTORY_FILES = ("changelog", "changes", "history", "news")
_LEAST_DOC_SHARE = 0.15


def from_files(task: Task) -> Iterator[Candidate]:
    found = [*_code(task), *_tests(task), *_decisions(task), *_docs(task)]
    quoted = {path for candidate in found for path in candidate.item.cites}
    yield from (*found, *_history(task))
    for path in (path for path in task.files if path not in quoted):
        yield Candidate(PackItem(PackSection.EXCLUSIONS, path, Trust.OBSERVED, ""), 0, UNRELATED)


def _quoting(section: PackSection, path: str, trust: str, piece: Excerpt) -> PackItem:
    return PackItem(
        section, f"{path}:{piece.start}-{piece.end}", trust, piece.text, quoted=True, cites=(path,)
    )


def _code(task: Task) -> Iterator[Candidate]:
    """Files are worth less down the ranking, and so is each further piece of one."""
    wanted = (FileKind.SOURCE, FileKind.EXAMPLE, FileKind.MANIFEST, FileKind.OTHER)
    paths = [
        p
        for p in task.best(BEST_FILES, *wanted)
        if p in task.files or file_kinds.role_of(p) == FileKind.SOURCE
    ]
    nearest = 0.0
    for place, path in enumerate(paths):
        lines, worth = task.library.lines(path), 1 / (1 + place / 2)
        pieces = task.pieces(path, lines, max(5 - place, 1) * task.scale, at_least_one=place < 3)
        for number, piece in enumerate(pieces):
            nearest = max(nearest, share := task.share(piece.text))
            if share >= nearest * 0.4 or (place < 3 and number == 0):
                bearing = 1 if place == 0 else min(0.3 + 2 * share, 1)
                yield Candidate(
                    _quoting(PackSection.COMPONENTS, path, Trust.OBSERVED, piece),
                    worth * bearing / (1 + number / 2),
                )
        is_whole = pieces and len(pieces[0].text) >= len("\n".join(lines).strip())
        if place < 5 and not is_whole and (outline := signatures(path, lines, task.weights, 12)):
            item = PackItem(PackSection.INTERFACES, path, Trust.OBSERVED, outline, quoted=True, cites=(path,))
            yield Candidate(item, worth * 0.4, label=f"{path} signatures")


def _subject(path: str) -> str:
    """What a file is named for: the same for a module and for its tests."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0].removeprefix("test_").removesuffix("_test").removesuffix("Test")
    return (posixpath.basename(folder) if stem in ("index", "mod", "__init__") else stem).strip("_").lower()


def _tests(task: Task) -> Iterator[Candidate]:
    """The tests of the best source files, and the tests that read like the task."""
    leading = task.best(3, FileKind.SOURCE)
    importing = "SELECT path FROM imports JOIN files ON id = file WHERE target = ? AND role = ?"
    users = {path for source in leading for (path,) in task.library.rows(importing, source, FileKind.TEST)}
    bonus = {_subject(source): 3 / (1 + place) for place, source in reversed(list(enumerate(leading)))}
    tests = (found for found in task.ranked if found.role == FileKind.TEST)
    scores = {path: score + (path in users) / 2 + bonus.get(_subject(path), 0) for path, _, score in tests}
    for place, path in enumerate(sorted(scores, key=lambda path: -scores[path])[: 3 * task.scale]):
        is_theirs = _subject(path) in bonus or (path in users and place == 0)
        for number, piece in enumerate(
            task.pieces(path, task.library.lines(path), 2, at_least_one=is_theirs)
        ):
            worth = (0.4 + task.share(piece.text)) / (1 + place) / (1 + number)
            yield Candidate(_quoting(PackSection.TESTS, path, Trust.OBSERVED, piece), worth)


def _decisions(task: Task) -> Iterator[Candidate]:
    """A record is no guidance if it says that it does not stand, or if its proposal was not approved."""
    doubted = {p.origin for p in task.library.reader.proposals([]) if p.status is not ProposalStatus.APPROVED}
    for place, path in enumerate(task.best(3, FileKind.DECISION)):
        lines = task.library.lines(path)
        for piece in task.pieces(path, lines, 1):
            barred = "unsettled" if path in doubted or decision_status("\n".join(lines[:60])) else ""
            item = _quoting(PackSection.DECISIONS, path, Trust.DOCUMENTED, piece)
            yield Candidate(
                item, 0.7 / (1 + place) + task.share(piece.text) / 3, barred or _staleness(task, path, piece)
            )


def _docs(task: Task) -> Iterator[Candidate]:
    paths = [
        p for p in task.best(6, FileKind.DOC) if not posixpath.basename(p).lower().startswith(_HISTORY_FILES)
    ]
    for place, path in enumerate(paths[: 3 * task.scale]):
        section = (
            PackSection.CONVENTIONS
            if posixpath.basename(path).lower() in _RULE_FILES
            else PackSection.INTERFACES
        )
        for piece in task.pieces(path, Page(task.library.lines(path)).human_lines(), 1):
            if (share := task.share(piece.text)) >= _LEAST_DOC_SHARE or path in task.files[:5]:
                item = _quoting(section, path, Trust.DOCUMENTED, piece)
                yield Candidate(item, 0.35 / (1 + place) + share / 3, _staleness(task, path, piece))


def _staleness(task: Task, path: str, piece: Excerpt) -> str:
    """Whether code that this part of a doc cites has changed since it was written or vouched for."""
    judge = task.library.reader.judge
    try:
        page = judge.tree.parsed(path, Page.parse) if path.lower().endswith(MARKDOWN_SUFFIXES) else None
        inside = (
            [c for c in judge.statements(path, page) if piece.start <= c.start <= piece.end] if page else []
        )
        vouches = read_vouches(judge.tree, []).get(path, DocVouches()) if inside else DocVouches()
        return "stale" if any(judge.checker.check(path, claim, vouches).suspect for claim in inside) else ""
    except Refusal:
        return "stale"


def _history(task: Task) -> Iterator[Candidate]:
    for place, path in enumerate(task.files[:3]):
        if commits := latest_commits(task.library, path, 3):
            text = "; ".join(f"{c.id[:7]} {c.at:%Y-%m-%d} {c.title[:120]}" for c in commits)
            item = PackItem(PackSection.RECENT_CHANGES, path, Trust.OBSERVED, text, cites=(path,))
            yield Candidate(item, 0.55 / (1 + place / 2), label=f"{path} history")
