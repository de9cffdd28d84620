"""For a statement that nobody vouched for, the baseline is the commit that last wrote it."""

import posixpath
import re
from dataclasses import astuple, dataclass, replace
from functools import cached_property, lru_cache, partial

from ctx_tui.state.code.citation import Citation
from ctx_tui.state.code.languages import language_of
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.code.pins import make_pin
from ctx_tui.state.code.resolve import Target, resolve
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs.layer import BY_PATH
from ctx_tui.state.docs.statements import Statement
from ctx_tui.state.markup.formats import DOC_SUFFIXES
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.git import GitError
from ctx_tui.state.repo.records import new_id
from ctx_tui.state.repo.text import decode
from ctx_tui.state.repo.tree import Checkout, CommitTree, Tree

_PAGES_AND_PICTURES = (*DOC_SUFFIXES, ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")

RULES = "24"
"""Raise this when statements or fingerprints are worked out differently, to retire cached ones."""


def targets_of(tree: Tree, doc: str, citation: Citation, is_link: bool) -> list[Target]:
    """A link is relative to its doc first. Any other path is relative to the repository first."""
    folder = posixpath.dirname(doc)
    bases = (folder, "") if is_link or citation.path.startswith(("./", "../")) else ("", folder)
    return resolve(tree, citation, bases, search=not is_link)


def pin_citation(tree: Tree, doc: str, citation: Citation, is_link: bool) -> list[Pin]:
    pins = []
    for target in targets_of(tree, doc, citation, is_link):
        existence = rests_on_existence(target, doc, is_link)
        pins.append(make_pin(tree, citation.text, replace(target, folder=True) if existence else target))
    return [pin for pin in pins if pin]


def rests_on_existence(target: Target, doc: str, is_link: bool) -> bool:
    is_navigation = is_link and not target.start and target.path.lower().endswith(_PAGES_AND_PICTURES)
    return target.folder or is_navigation or _is_bookkeeping(target, doc)


def _is_bookkeeping(target: Target, doc: str) -> bool:
    """Files that we rewrite ourselves, and the doc itself: a statement can rest only on their existence."""
    return (
        target.path in BY_PATH
        or target.path == doc
        or target.path.startswith(".ctx/")
        or target.path.endswith("_board.md")
    )


@dataclass(frozen=True)
class Origin:
    """Where a sentence was written."""

    commit: str
    """Empty if it is not committed."""
    doc: str
    """The doc's path then."""
    cut: bool = False
    """The clone's history ends here, so the sentence may be older."""


def wording(text: str) -> str:
    """Rewrapping, a new bullet sign or punctuation does not rewrite a sentence."""
    return " " + "".join(map(_wording_of_line, text.split("\n")))


@lru_cache(maxsize=16_384)
def _wording_of_line(line: str) -> str:
    """The versions of a doc share most lines."""
    return " ".join((*re.findall(r"[^\W_]+", line.lower()), ""))


def sentence_with(statement: Statement, ref: str) -> str:
    text = re.sub(r"^[>\s]*\d+[.)] ", "", statement.text)
    return wording(
        next((part for part in re.split(r"(?<=[a-z0-9`)][.!?]) (?=[A-Z`\[])", text) if ref in part), text)
    )


class History:
    """Valid while HEAD stays where it is."""

    def __init__(self, tree: Checkout, cache: Cache) -> None:
        self._tree, self._git, self._cache = tree, tree.git, cache
        self._commit_tree = lru_cache(maxsize=8)(partial(CommitTree, tree.git))  # each may hold a listing
        self._versions = lru_cache(maxsize=8)(tree.git.versions)
        self._renamed_from = lru_cache(maxsize=64)(tree.git.renamed_from)
        self._wording_at = lru_cache(maxsize=1024)(self._read_wording)

    @cached_property
    def head(self) -> str:
        return self._git.commit_id()

    @cached_property
    def left_out(self) -> set[str]:
        return self._git.left_out()

    @cached_property
    def _shallow(self) -> frozenset[str]:
        return self._git.shallow_commits()

    @cached_property
    def _touched(self) -> dict[str, str]:
        """For each doc, and under "" for all, a value that changes whenever its history may have."""
        version = digest([RULES, *sorted(self._shallow)])
        earlier, touched = self._cache.get("touched", version) or ("", {})
        if earlier != self.head or not touched:
            try:
                paths = self._git.touched_between(earlier, self.head) if earlier and self.head else [""]
            except GitError:  # the earlier HEAD has been pruned
                paths = [""]
            changed = (path for path in paths if not language_of(path))
            touched = touched | dict.fromkeys(changed, new_id(version))
            self._cache.put("touched", version, [self.head, touched], work=0)
        return dict(touched)

    def origin(self, doc: str, statement: Statement, ref: str) -> Origin:
        sentence = sentence_with(statement, ref)
        real = posixpath.relpath(self._tree.real(doc) or self._tree.root / doc, self._tree.root)
        slot, version = (
            f"origin {doc} {digest([sentence])}",
            f"{self._touched['']} {real} {self._touched.get(real)}",
        )
        if (known := self._cache.get(slot, version)) is not None:
            return Origin(*known)
        origin = self._trace(Origin("", real), self.head, real, sentence) if self.head else Origin("", real)
        origin = replace(origin, doc=doc) if origin.doc == real else origin
        self._cache.put(slot, version, astuple(origin), work=3)
        return origin

    def pins_at(self, origin: Origin, citation: Citation, is_link: bool) -> list[Pin]:
        commit = origin.commit or self.head
        slot = f"pins {commit} {origin.doc} {is_link} {citation.text}"
        if (known := self._cache.get(slot, RULES)) is not None:
            return list(map(Pin.from_json, known))
        pins = pin_citation(self._commit_tree(commit), origin.doc, citation, is_link) if commit else []
        if not self._tree.kind(".gitmodules"):  # what a submodule shows depends on whether it is checked out
            self._cache.put(slot, RULES, [pin.to_json() for pin in pins])
        return pins

    def _read_wording(self, commit: str, path: str) -> str | None:
        found = self._git.read_object(commit, path)
        return wording(decode(found[1])) if found else None

    def _trace(self, origin: Origin, revision: str, path: str, sentence: str) -> Origin:
        """Go back through the doc's versions, and its renames, for as long as they hold the sentence."""
        versions = self._versions(revision, path)
        candidates = list(versions)[:1]
        while candidates:
            texts = {commit: self._wording_at(commit, path) for commit in candidates}
            commit = next((commit for commit, text in texts.items() if sentence in (text or "")), None)
            if commit is None:
                return origin
            origin, candidates = Origin(commit, path, commit in self._shallow), versions.get(commit, [])
        if origin.commit in versions and (earlier := self._renamed_from(origin.commit, path)):
            return self._trace(origin, f"{origin.commit}^", earlier, sentence)
        return origin
