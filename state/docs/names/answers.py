"""Answers about names, kept between runs. After an edit, only those that it can affect are asked again."""

import json
import os
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar, cast

from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs.baseline import RULES
from ctx_tui.state.docs.names.code_file import part_of
from ctx_tui.state.docs.names.views import BeforeChange, Grounds, Present, stem_of
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.signature import signature

T = TypeVar("T")

_MOST_ANSWERS = 100_000
_MOST_CHANGES = 2_000
_ANSWERS_PER_UNIT_OF_WORK = 5


class _Answer(NamedTuple):
    value: Any
    files: list[str]
    words: list[str]
    has_listing: bool
    version: str

    def outlasts(self, files: set[str], their_words: set[str], is_relisted: bool) -> bool:
        is_untouched = files.isdisjoint(self.files) and their_words.isdisjoint(self.words)
        return is_untouched and not (is_relisted and self.has_listing)


class CachedAnswers:
    """Questions and answers are values that JSON keeps as they are."""

    def __init__(self, now: Present, cache: Cache, head: str) -> None:
        self._now, self._cache, self._head = now, cache, head
        self._kept: dict[str, Any] = cache.get("answers", RULES) or {"now": {}, "past": {}}
        """Also the checkout that they hold for: its commit, its listing, and the files that were
        uncommitted or read.
        """
        self._noticed: set[str] = set()
        self._is_current, self._unsaved = False, 0

    def notice(self, changed: Iterable[str]) -> None:
        self._noticed.update(changed)
        self._is_current = False

    def of_the_past(self, question: object, work_out: Callable[[], T]) -> T:
        """For one that only commits can change."""
        answers, key = self._answers("past"), json.dumps(question)
        if key not in answers:
            answers[key] = work_out()
            self._unsaved += 1
        return cast(T, answers[key])

    def of_the_present(self, question: object, work_out: Callable[[], T], version: str = "") -> T:
        """It must ask no other question. `version` stands for all that it reads outside the view."""
        answers, key = self._answers("now"), json.dumps(question)
        if key not in answers or _Answer(*answers[key]).version != version:
            grounds = self._now.grounds = Grounds()
            answers[key] = _Answer(
                work_out(), sorted(grounds.files), sorted(grounds.words), grounds.has_listing, version
            )
            self._now.grounds = Grounds()
            for path in grounds.files - self._kept["read"].keys():
                self._kept["read"][path] = self._stamp(path, os.stat)
            self._unsaved += 1
        return cast(T, _Answer(*answers[key]).value)

    def held_before(self, question: object, before: BeforeChange) -> bool:
        """Whether it has an answer, which rests on nothing that the change touched."""
        known = self._answers("now").get(json.dumps(question), ())
        return bool(known) and _Answer(*known).outlasts(before.changed, before.lost_words, before.is_relisted)

    def history(self) -> str:
        """It differs whenever the commits do."""
        self._answers("past")
        return str(self._kept["history"])

    def save(self) -> None:
        if self._unsaved and self._head == "HEAD":
            self._cache.put("answers", RULES, self._kept, work=self._unsaved // _ANSWERS_PER_UNIT_OF_WORK)
        self._unsaved = 0

    def _answers(self, tense: str) -> dict[str, Any]:
        if not self._is_current:
            self._catch_up()
        return cast(dict[str, Any], self._kept[tense])

    def _catch_up(self) -> None:
        kept, now, git = self._kept, self._now, self._now.tree.git
        commit, listing = git.commit_id(), now.listing
        state = {
            "commit": commit,
            "history": digest([commit, self._head, *sorted(git.shallow_commits())])[:16],
            "listing": listing.digest,
            "uncommitted": {
                path: self._stamp(path)
                for path in now.tree.survey().touched.union(git.staged() if commit else listing.paths)
            },
        }
        # Git does not see an edit behind a symlink, nor one that a filter hides.
        read = kept.get("read", {})
        same = {path: old for path, old in read.items() if old and old == self._stamp(path, os.stat)}
        changed = self._changed_since(kept, state) if "read" in kept else None
        if changed is not None:
            changed |= read.keys() - same.keys()
        if changed is None or len(changed) > _MOST_CHANGES or len(kept["now"]) > _MOST_ANSWERS:
            answers = {}
        else:
            words = set[str]().union(*(now.file(path).words for path in changed if part_of(path)))
            words.update([stem_of(word) for word in words])
            is_relisted = state["listing"] != kept["listing"]
            known = kept["now"].items()
            answers = {
                key: each for key, each in known if _Answer(*each).outlasts(changed, words, is_relisted)
            }
        past = kept["past"] if state["history"] == kept.get("history") else {}
        self._kept = state | {"now": answers, "past": past, "read": same if answers else {}}
        self._noticed, self._is_current = set(), True

    def _changed_since(self, old: dict[str, Any], new: dict[str, Any]) -> set[str] | None:
        """None if that cannot be told."""
        git, before, after = self._now.tree.git, old.get("uncommitted", {}), new["uncommitted"]
        changed = {
            path for path in (*before, *after) if not before.get(path) or before[path] != after.get(path)
        }
        if old.get("commit") != new["commit"]:
            if not (old.get("commit") and new["commit"] and git.commit_id(old["commit"])):
                return None
            changed.update(git.changed_between(old["commit"], new["commit"]))
        return changed | self._noticed

    def _stamp(self, path: str, stat: Callable[[str], os.stat_result] = os.lstat) -> str:
        """Empty while the file is too young to trust."""
        try:
            return str(signature(stat(f"{self._now.tree.root}/{path}")) or "")
        except OSError:
            return "absent"
