"""The repository as it is now, and as it was at one step, behind the same few questions."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from ctx_tui.state.code.timeline import Timeline
from ctx_tui.state.docs.names.code_file import MAX_BYTES, CodeFile, Part, folded, part_of, words_in
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.tree import Checkout, CommitTree, Listing
from ctx_tui.state.repo.ui_priority import give_way

SEARCHED_BYTES = 50_000_000
"""About how much old source is searched. It sets how many steps lie between two that are read whole."""

_EXACT_STEPS = 8
"""The newest steps are all read whole."""
_FILES_OF_ONE_CHANGE = 200


def key_words(name: str) -> list[str]:
    """The folded words that any file with this name must hold, longest first."""
    words = filter(None, map(folded, re.findall(r"[A-Za-z0-9_-]+", name)))
    return sorted(words, key=len, reverse=True) or [""]


def stem_of(word: str) -> str:
    """It stands for all words that start alike."""
    return f"{word[:3]}*"


class RepoView(ABC):
    @property
    @abstractmethod
    def listing(self) -> Listing:
        """It may also hold paths that are absent in this view."""

    @abstractmethod
    def is_file(self, path: str) -> bool: ...

    @abstractmethod
    def file(self, path: str) -> CodeFile:
        """Empty if it is absent."""

    @abstractmethod
    def _paths_with(self, words: Sequence[str]) -> Iterable[str]: ...

    def files_with(self, name: str, *parts: Part) -> Iterator[CodeFile]:
        """Those that may hold the name in some spelling. By default, of the code."""
        wanted = parts or (Part.CODE,)
        return (self.file(path) for path in self._paths_with(key_words(name)) if part_of(path) in wanted)

    def words_starting_as(self, word: str) -> Sequence[str]:
        """The folded words of all files that have this one's stem. Only the present tells."""
        return ()

    def large_files(self) -> list[str]:
        """The code that `files_with` passes over. Only the present tells."""
        return []

    def files_under(self, folder: str) -> Iterator[str]:
        listing = self.listing
        inner = listing.by_folder if folder in listing.folders else ()
        folders = (name for name in inner if f"{name}/".startswith(f"{folder}/"))
        return (path for name in folders for path in listing.by_folder[name] if self.is_file(path))

    def exists(self, path: str) -> bool:
        return self.is_file(path) or any(self.files_under(path))

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders whose path ends in these names."""
        by_name = self.listing.derived("by name", lambda: _by_name(self.listing))
        named = by_name.get(tail.rpartition("/")[2], ())
        return [path for path in named if f"/{path}".endswith(f"/{tail}") and self.exists(path)]

    def named(self, label: str, test: Callable[[str], object]) -> list[str]:
        """The files whose path passes a test. `label` names the test."""
        matching = self.listing.derived(f"named {label}", lambda: list(filter(test, self.listing.paths)))
        return [path for path in matching if self.is_file(path)]


def _by_name(listing: Listing) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in (*listing.paths, *sorted(listing.folders)):
        found.setdefault(path.rpartition("/")[2], []).append(path)
    return found


@dataclass
class Grounds:
    """What an answer about the checkout rests on."""

    files: set[str] = field(default_factory=set)
    words: set[str] = field(default_factory=set)
    """Those that were searched for, and stems."""
    has_listing: bool = False


class Present(RepoView):
    """The checkout. What a sparse one leaves out is read from HEAD."""

    def __init__(self, tree: Checkout) -> None:
        self.tree = tree
        self.grounds = Grounds()
        """All that was looked at since this was last replaced."""
        self._changed: set[str] | None = None
        self._files = lru_cache(maxsize=4096)(self._read)
        self._index: dict[str, list[str]] = {}
        self._by_stem: dict[str, list[str]] = {}
        self._indexed: set[str] = set()
        self._is_indexed = False
        self._large: set[str] = set()
        self._renames: dict[str, str] | None = None
        self._left_out: set[str] = set()
        self._listings: tuple[Listing, Listing] | None = None

    def notice(self, changed: Iterable[str]) -> None:
        """The index keeps their old words, which only makes a search look in vain."""
        self._indexed.difference_update(changed)
        self._files.cache_clear()
        self._renames = self._changed = None
        self._is_indexed = False

    @property
    def listing(self) -> Listing:
        self.grounds.has_listing = True
        return self._listing

    @property
    def _listing(self) -> Listing:
        on_disk = self.tree.listing()
        if self._listings is None or self._listings[0] is not on_disk:
            self._left_out = self.tree.git.left_out() - on_disk.members
            whole = Listing([*on_disk.paths, *sorted(self._left_out)]) if self._left_out else on_disk
            self._listings = on_disk, whole
        return self._listings[1]

    @property
    def is_sparse(self) -> bool:
        return self.listing is not self.tree.listing()

    def is_file(self, path: str) -> bool:
        return path in self.listing.members

    def exists(self, path: str) -> bool:
        return self.listing.covers(path)

    def file(self, path: str) -> CodeFile:
        self.grounds.files.add(path)
        return self._files(path)

    def changed(self) -> set[str]:
        """What is not committed."""
        if self._changed is None:
            tree = self.tree
            self._changed = tree.changed_since("HEAD") if tree.git.commit_id() else set(self.listing.paths)
        return self._changed

    def renames(self) -> dict[str, str]:
        """Those not committed. Git sees only staged ones, so files that kept most lines count too."""
        if self._renames is None:
            head, changed = CommitTree(self.tree.git, "HEAD"), sorted(self.changed())[:_FILES_OF_ONE_CHANGE]
            gone = {p: set((head.read(p) or b"").split(b"\n")) for p in changed if not self.is_file(p)}
            new = {p: set(self._data(p).split(b"\n")) for p in changed if gone and not head.kind(p)}
            alike = {
                old: [p for p in new if 2 * len(new[p] & lines) > len(new[p] | lines)]
                for old, lines in gone.items()
            }
            unstaged = {old: paths[0] for old, paths in alike.items() if len(paths) == 1}
            self._renames = unstaged | self.tree.git.renames("HEAD")
        return self._renames

    @cached_property
    def source_bytes(self) -> int:
        return sum(min(self.tree.size(p), MAX_BYTES) for p in self._listing.paths if is_searched(p))

    def _data(self, path: str) -> bytes:
        tree = CommitTree(self.tree.git, "HEAD") if path in self._left_out else self.tree
        try:
            return tree.read(path) or b""
        except BadFile:
            return b""

    def _read(self, path: str) -> CodeFile:
        return CodeFile(path, self._data(path) if path in self._listing.members else b"")

    def large_files(self) -> list[str]:
        if not self._is_indexed:
            self._update_index()
        return sorted(self._large)

    def words_starting_as(self, word: str) -> Sequence[str]:
        self.grounds.words.add(stem_of(word))
        if not self._is_indexed:
            self._update_index()
        return self._by_stem.get(stem_of(word), ())

    def _update_index(self) -> None:
        for path in self._listing.paths:
            if path not in self._indexed and part_of(path):
                give_way()
                data = self._data(path)
                if len(data) > MAX_BYTES and part_of(path) is Part.CODE:
                    self._large.add(path)
                for word in words_in(data):
                    if word not in self._index:
                        self._index[word] = []
                        self._by_stem.setdefault(stem_of(word), []).append(word)
                    self._index[word].append(path)
                self._indexed.add(path)
        self._is_indexed = True

    def _paths_with(self, words: Sequence[str]) -> Iterable[str]:
        self.grounds.words.add(words[0])
        if not self._is_indexed:
            self._update_index()
        rarest, *others = sorted((self._index.get(word, []) for word in words), key=len)
        paths = dict.fromkeys(rarest)
        return filter(set(paths).intersection(*others).__contains__, paths) if paths and others else paths


def is_searched(path: str) -> bool:
    return part_of(path) in (Part.CODE, Part.SETTINGS)


class OldFiles:
    """The files of past steps. A blob is read once, however many steps share it."""

    def __init__(self, timeline: Timeline, source_bytes: int) -> None:
        self.timeline = timeline
        self._words: dict[str, str] = {}
        """Each blob's words, between spaces."""
        self.file = lru_cache(maxsize=2048)(self._read)
        self._holders = lru_cache(maxsize=4096)(self._find_holders)
        self._searched = dict.fromkeys(filter(is_searched, timeline.ever.paths))
        self._changed = lru_cache(maxsize=256)(lambda step, at: self._words_at(at, timeline.changed[step]))
        self._whole_steps: dict[int, tuple[set[str], list[tuple[str, str]]]] = {}
        affordable = min(max(SEARCHED_BYTES // (source_bytes + 1), 4), 64)
        self._stride = 1 << (len(timeline.commits) // affordable).bit_length()

    def at(self, step: int, near: Sequence[str] | None = None) -> "Past":
        """With `near`, a search looks only in those files, and in what the step itself changed."""
        return Past(self, step, near)

    def _read(self, path: str, blob: str) -> CodeFile:
        return CodeFile(path, self._data(path, blob))

    def _data(self, path: str, blob: str) -> bytes:
        is_file = blob and blob not in self.timeline.submodule_commits
        return self.timeline.git.read_blob(blob, path) if is_file else b""

    def words_of(self, path: str, blob: str) -> str:
        if blob not in self._words:
            give_way()
            words = words_in(self._data(path, blob))
            self._words[blob] = f" {' '.join(words)} "
        return self._words[blob]

    def had(self, path: str, step: int, word: str) -> bool:
        """Whether a file that is searched had the folded word."""
        blob = self.timeline.blob(path, step) if path in self._searched else ""
        return bool(blob) and f" {word} " in self.words_of(path, blob)

    def changed_with(self, word: str, step: int, *, before: bool = False) -> list[str]:
        """The files that the step changed, and that had the word after it, or `before`."""
        padded = f" {word} "
        return [path for path, words in self._changed(step, step - 1 if before else step) if padded in words]

    def _words_at(self, step: int, paths: Iterable[str]) -> list[tuple[str, str]]:
        blobs = ((path, self.timeline.blob(path, step)) for path in paths if path in self._searched)
        return [(path, self.words_of(path, blob)) for path, blob in blobs if blob]

    def likely_paths(self, word: str, step: int) -> list[str]:
        """The files that hold the word at the nearest steps that are read whole."""
        below = step - step % self._stride
        steps = (below, min(below + self._stride, self.timeline.last))
        if self.timeline.last - step < _EXACT_STEPS:
            steps = (step, step)
        return [path for near in dict.fromkeys(steps) for path in self._holders(word, near)]

    def _find_holders(self, word: str, step: int) -> list[str]:
        every, files = self._whole(step)
        padded = f" {word} "
        return [path for path, words in files if padded in words] if word in every else []

    def _whole(self, step: int) -> tuple[set[str], list[tuple[str, str]]]:
        if step not in self._whole_steps:
            files = self._words_at(step, self._searched)
            self._whole_steps[step] = set("".join(words for _, words in files).split()), files
        return self._whole_steps[step]


class Past(RepoView):
    def __init__(self, old: OldFiles, step: int, near: Sequence[str] | None) -> None:
        self._old, self._timeline, self._step, self._near = old, old.timeline, step, near

    @property
    def listing(self) -> Listing:
        return self._timeline.ever

    def is_file(self, path: str) -> bool:
        return bool(self._timeline.blob(path, self._step))

    def file(self, path: str) -> CodeFile:
        return self._old.file(path, self._timeline.blob(path, self._step))

    def _paths_with(self, words: Sequence[str]) -> Iterable[str]:
        old, step = self._old, self._step
        likely = dict.fromkeys(old.likely_paths(words[0], step) if self._near is None else self._near)
        yield from (path for path in likely if all(old.had(path, step, word) for word in words))
        if self._near is not None or len(self._timeline.changed[step]) <= _FILES_OF_ONE_CHANGE:
            changed = (path for path in old.changed_with(words[0], step) if path not in likely)
            yield from (path for path in changed if all(old.had(path, step, word) for word in words[1:]))


class Ever(RepoView):
    """Every path that there has been, all at once and empty."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline

    @property
    def listing(self) -> Listing:
        return self._timeline.ever

    def is_file(self, path: str) -> bool:
        return path in self.listing.members

    def file(self, path: str) -> CodeFile:
        return CodeFile(path, b"")

    def _paths_with(self, words: Sequence[str]) -> Iterable[str]:
        return ()


class BeforeChange(RepoView):
    """A commit, read as the present less what has changed since."""

    def __init__(self, now: Present, commit: str) -> None:
        self._now, self._tree = now, CommitTree(now.tree.git, commit)
        self.changed = now.tree.changed_since(commit)
        self.commits = set(now.tree.git.commits_after(commit))
        self._files: dict[str, CodeFile] = {}
        self._searched = [path for path in sorted(self.changed) if part_of(path)]

    @property
    def listing(self) -> Listing:
        return self._tree.listing()

    @cached_property
    def lost_words(self) -> set[str]:
        """All that the change can have taken away."""
        return set[str]().union(*(self.file(path).words for path in self._searched))

    @cached_property
    def is_relisted(self) -> bool:
        return any((self._tree.kind(path) == "file") != self._now.is_file(path) for path in self.changed)

    def is_file(self, path: str) -> bool:
        return path in self.listing.members

    def exists(self, path: str) -> bool:
        return self.listing.covers(path)

    def file(self, path: str) -> CodeFile:
        if path not in self.changed:
            return self._now.file(path)
        if path not in self._files:
            self._files[path] = CodeFile(path, self._tree.read(path) or b"")
        return self._files[path]

    def _paths_with(self, words: Sequence[str]) -> Iterable[str]:
        same = [path for path in self._now._paths_with(words) if path not in self.changed]
        return same + [path for path in self._searched if self.file(path).words.issuperset(words)]
