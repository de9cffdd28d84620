"""Which paths are withheld from the index, packs, exports and agents."""

import hashlib
import json
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.secrets import is_sensitive
from ctx_tui.state.repo.text import decode, split_lines
from ctx_tui.state.repo.tree import Checkout, Tree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

IGNORE_FILES = (".ctxignore", ".atlasignore")
SENSITIVE, IGNORED = "sensitive", "ignored"
WITHHELD = "[withheld]"

_ATLAS_CONFIG = ".context-atlas/config.json"


def _rules(path: str, data: bytes) -> tuple[str, ...]:
    lines = (normalize("NFC", line.strip()) for line in split_lines(data))
    rules = (line for line in lines if line and not line.startswith("#"))
    # Atlas has no character classes, so `app/[id]/` means itself there.
    return tuple(rule.replace("[", r"\[") if path == ".atlasignore" else rule for rule in rules)


def _atlas_exclusions(path: str, data: bytes) -> tuple[str, ...]:
    with suppress(ValueError, RecursionError, KeyError, TypeError):
        return tuple(f"/{name}" for name in json.loads(decode(data))["excludedPaths"])
    return ()


class Privacy:
    """The rules of one tree, as they are now. A rule that cannot be read is a refusal, never a pass."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._rules = {_ATLAS_CONFIG: tree.parsed_or_report(_ATLAS_CONFIG, _atlas_exclusions, []) or ()}
        primary = Path(locate.primary_root(str(tree.git.root)))
        # A worktree may have branched before a rule was made, and the rule is the whole clone's.
        for place, holder in (
            ("", tree),
            *([(f"{primary}/", Checkout(primary))] if primary != tree.git.root else []),
        ):
            for name in IGNORE_FILES:
                try:
                    self._rules[place + name] = holder.parsed(name, _rules) or ()
                except BadFile as error:
                    raise Refusal(f"{place}{name} {error}") from None

    @property
    def version(self) -> str:
        return hashlib.sha256(json.dumps(self._rules).encode()).hexdigest()[:20]

    @cached_property
    def _specs(self) -> list["GitIgnoreSpec"]:
        """One for each file, so that a `!` in one cannot undo the other."""
        specs = []
        for name, rules in self._rules.items():
            if rules:
                from pathspec import GitIgnoreSpec

                try:
                    specs.append(GitIgnoreSpec.from_lines(rules, backend="simple"))
                except ValueError as error:
                    raise Refusal(f"{name} has a malformed pattern: {error}. Correct it.") from None
        return specs

    def reason(self, path: str) -> str:
        """`sensitive`, `ignored`, or "" for a path that may be shared. The disk is not consulted."""
        if is_sensitive(path):
            return SENSITIVE
        path = normalize("NFC", path)  # macOS stores accents apart from their letters
        spellings = (
            {path, re.sub(r"_index\.md$", ".md", path)} if self._specs else ()
        )  # an index repeats its headings
        return IGNORED if any(spec.match_file(each) for spec in self._specs for each in spellings) else ""

    def masked(self, text: str) -> str:
        """For a title of ours, in which a word with a dot or a slash is a path."""
        return re.sub(
            r"[^\s,“”]*[./][^\s,“”]+", lambda word: WITHHELD if self.reason(word[0]) else word[0], text
        )

    def hides(self, path: str) -> bool:
        """Also for a folder, and for a symlink that leads to a withheld file."""
        tree, spellings = self._tree, [path]
        if isinstance(tree, Checkout) and (real := tree.real(path)):
            spellings.append(real[len(str(tree.root)) + 1 :])
        suffix = "/" if self._specs and tree.kind(path) == "folder" else ""
        return any(self.reason(spelling + suffix) for spelling in spellings)
