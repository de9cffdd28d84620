"""For a claim that nobody vouched for, the baseline is the commit that last wrote it."""

import posixpath
from dataclasses import replace
from functools import cached_property

from ctx_tui.state.code.citation import Citation
from ctx_tui.state.code.pins import Pin, make_pin
from ctx_tui.state.code.resolve import Target, resolve
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs.claims import Claim
from ctx_tui.state.docs.layer import BY_PATH, Page
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.merge import hunks
from ctx_tui.state.repo.tree import Checkout, CommitTree, Tree

RULES = "1"
"""Raise this when claims or fingerprints are worked out differently, to retire cached ones."""


def pin_citation(tree: Tree, doc: str, citation: Citation, is_link: bool) -> list[Pin]:
    """A link is relative to its doc first. Any other path is relative to the repository first."""
    folder = posixpath.dirname(doc)
    bases = (folder, "") if is_link or citation.path.startswith(("./", "../")) else ("", folder)
    targets = resolve(tree, citation, bases, search=not is_link)
    pins = (
        make_pin(tree, citation.text, replace(t, folder=True) if _is_bookkeeping(t, doc) else t)
        for t in targets
    )
    return [pin for pin in pins if pin]


def _is_bookkeeping(target: Target, doc: str) -> bool:
    """Files that we rewrite ourselves, and the doc itself: a claim can rest only on their existence."""
    return (
        target.path in BY_PATH
        or target.path == doc
        or target.path.startswith(".ctx/")
        or target.path.endswith("_board.md")
    )


class History:
    """Valid while HEAD stays where it is."""

    def __init__(self, tree: Checkout, cache: Cache) -> None:
        self._tree, self._cache = tree, cache
        self._commits: dict[str, CommitTree] = {}
        self._lines: dict[str, tuple[Page, list[tuple[int, str] | None]]] = {}

    @cached_property
    def head(self) -> str:
        return self._tree.git.commit_id()

    @cached_property
    def shallow(self) -> frozenset[str]:
        return self._tree.git.shallow_commits()

    def authors(self, doc: str, page: Page, claim: Claim) -> list[str]:
        """The commits that wrote the claim's lines, newest first. "" stands for an uncommitted line."""
        if doc not in self._lines or self._lines[doc][0] is not page:
            self._lines[doc] = page, self._line_commits(doc, page)
        lines = self._lines[doc][1][claim.start - 1 : claim.end]
        commits = [commit for _, commit in sorted(set(filter(None, lines)), reverse=True)]
        return [""] * (None in lines) + commits

    def pins_at(self, commit: str, doc: str, citation: Citation, is_link: bool) -> list[Pin]:
        slot = f"pins {commit} {posixpath.dirname(doc)} {is_link} {citation.text == doc} {citation.text}"
        if (known := self._cache.get(slot, RULES)) is not None:
            return list(map(Pin.from_json, known))
        if commit not in self._commits:
            if len(self._commits) >= 8:  # each may hold a whole listing
                del self._commits[next(iter(self._commits))]
            self._commits[commit] = CommitTree(self._tree.git, commit)
        pins = pin_citation(self._commits[commit], doc, citation, is_link)
        if not self._tree.kind(".gitmodules"):  # what a submodule shows depends on whether it is checked out
            self._cache.put(slot, RULES, [pin.to_json() for pin in pins], work=2)
        return pins

    def _line_commits(self, doc: str, page: Page) -> list[tuple[int, str] | None]:
        version = digest([RULES, self.head, *sorted(self.shallow)])
        blamed = self._cache.get(f"blame {doc}", version)
        if blamed is None:
            real = self._tree.real(doc) or ""
            lines = (
                self._tree.git.blame(posixpath.relpath(real, self._tree.root)) if self.head and real else []
            )
            blamed = [(commit, time, digest([text])[:8]) for commit, time, text in lines]
            self._cache.put(f"blame {doc}", version, blamed, work=2)
        owners: list[tuple[int, str] | None] = [(time, commit) for commit, time, _ in blamed]
        now = [digest([line.strip()])[:8] for line in page.lines]
        for hunk in reversed(hunks([text for _, _, text in blamed], now)):
            owners[hunk.start : hunk.stop] = [None] * (hunk.last - hunk.first)
        return owners
