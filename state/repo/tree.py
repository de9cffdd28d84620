"""Read files by repo-relative path, from a checkout or from a commit, and parse each only once."""

from __future__ import annotations

import os
import posixpath
import re
import stat
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast

from ctx_tui.state.repo import locate
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.signature import signature
from ctx_tui.state.repo.ui_priority import give_way, in_turns

if TYPE_CHECKING:
    from ctx_tui.state.repo.survey import Survey, Surveying

MAX_FILE_BYTES = 32 * 1024 * 1024

_ID_LENGTHS = (40, 64)
_CHUNK_BYTES = 1024 * 1024
_MOST_NOTICED = 10_000

T = TypeVar("T")
Kind = Literal["file", "folder"]


def normalise(path: str) -> str | None:
    """A clean repo-relative path, or None if `path` leaves the repository or enters `.git`."""
    clean = posixpath.normpath(path)
    parts = clean.lower().split("/")
    return None if parts[0] in ("", "..") or ".git" in parts or "\0" in clean else clean


def _content(file: str) -> bytes:
    descriptor = os.open(file, os.O_RDONLY)
    try:
        if (size := os.fstat(descriptor).st_size) > MAX_FILE_BYTES:
            raise BadFile(f"is over {MAX_FILE_BYTES >> 20} MB, the most that is read. Split it.")
        data = os.read(descriptor, size + 1)
        while len(data) != size and (more := os.read(descriptor, _CHUNK_BYTES)):  # it is being written
            data += more
        return data
    finally:
        os.close(descriptor)


class Listing:
    """The files of a tree, with look-ups built on first use."""

    def __init__(self, paths: list[str]) -> None:
        self.paths = paths
        self._derived: dict[str, Any] = {}

    @cached_property
    def members(self) -> frozenset[str]:
        return frozenset(self.paths)

    @cached_property
    def by_folder(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for folder, run in groupby(in_turns(self.paths), lambda path: path.rpartition("/")[0]):
            groups.setdefault(folder, []).extend(run)
        return groups

    @cached_property
    def by_stem(self) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for path in in_turns(self.paths):
            groups.setdefault(path.rpartition("/")[2].partition(".")[0], []).append(path)
        return groups

    @cached_property
    def digest(self) -> str:
        import hashlib

        return hashlib.sha256(os.fsencode("\0".join(self.paths))).hexdigest()[:20]

    @cached_property
    def folders(self) -> frozenset[str]:
        found: set[str] = set()
        for folder in self.by_folder:
            while folder and folder not in found:
                found.add(folder)
                folder = folder.rpartition("/")[0]
        return frozenset(found)

    def covers(self, path: str) -> bool:
        """Whether `path` is listed, holds listed files, or lies in a listed submodule or symlink."""
        parts = path.split("/")
        inside = ("/".join(parts[:n]) for n in range(len(parts), 0, -1))
        return not self.members.isdisjoint(inside) or path in self.folders

    def derived(self, name: str, work_out: Callable[[], T]) -> T:
        """A value that depends on nothing but the paths, kept for as long as the listing is."""
        if name not in self._derived:
            self._derived[name] = work_out()
        return cast(T, self._derived[name])


class Tree(ABC):
    """Paths that leave the repository, by `..` or by a symlink, read as absent."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._parsed: dict[tuple[str, object], tuple[object, Any]] = {}

    @abstractmethod
    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None if it is absent. Raises BadFile if it cannot be read."""

    @abstractmethod
    def kind(self, path: str) -> Kind | None: ...

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The entries of a folder, sorted."""

    @abstractmethod
    def listing(self) -> Listing:
        """Every file that Git does not ignore."""

    @abstractmethod
    def grep(self, word: str, suffixes: Iterable[str]) -> list[str]: ...

    @abstractmethod
    def _version(self, path: str) -> object:
        """A value that changes with the file, or None if the file must be read again."""

    def size(self, path: str) -> int:
        return len(self.read(path) or b"")

    def parsed(self, path: str, parser: Callable[[str, bytes], T]) -> T | None:
        """`parser(path, content)`, remembered until the file changes. None if it is absent."""
        give_way()
        version = self._version(path)
        known = self._parsed.get((path, parser))
        if known and version is not None and known[0] == version:
            return cast(T, known[1])
        data = self.read(path)
        if data is None:
            self._parsed.pop((path, parser), None)
            return None
        value = parser(path, data)
        self._parsed[path, parser] = (version, value)
        return value

    def parsed_or_report(
        self, path: str, parser: Callable[[str, bytes], T], problems: list[Problem]
    ) -> T | None:
        try:
            return self.parsed(path, parser)
        except BadFile as error:
            problems.append(Problem(path, error.line, f"This file {error}"))
            return None

    def records(self, folder: str, parser: Callable[[str, bytes], T], problems: list[Problem]) -> list[T]:
        """Each JSON record in a folder. A bad one becomes a problem."""
        names = (name for name in self.names(folder) if name.endswith(".json"))
        values = (self.parsed_or_report(f"{folder}/{name}", parser, problems) for name in names)
        return [value for value in values if value is not None]


class Checkout(Tree):
    """The files on disk."""

    def __init__(self, root: Path, git_environment: Mapping[str, str] | None = None) -> None:
        super().__init__(Git(root, git_environment))
        self.root = root
        self._prefix = os.path.join(root, "")
        self._surveyed: tuple[Survey, Listing] | None = None
        self._surveying: Surveying | None = None
        self._noticed: set[str] | None = set()
        """What has changed since the last survey. None if anything may have."""
        self._siblings: dict[str, Checkout] = {}
        self._survey_lock, self._notice_lock = threading.Lock(), threading.Lock()

    def sibling(self, label: str) -> Checkout:
        """The linked worktree of that name, or this checkout if there is none."""
        root = locate.linked_worktrees(locate.common_dir(str(self.root))).get(label) if label else None
        if root is None or Path(root) == self.root:
            return self
        return self._siblings.get(root) or self._siblings.setdefault(root, Checkout(Path(root)))

    def real(self, path: str) -> str | None:
        """Where `path` is on disk once symlinks are followed, if that is inside the checkout."""
        clean = normalise(path)
        if clean is None:
            return None
        way_there = accumulate(clean.split("/"), "{}/{}".format)
        if clean != "." and not any(os.path.islink(self._prefix + step) for step in way_there):
            return self._prefix + clean  # realpath would also look at each folder above the root
        real = os.path.realpath(self._prefix + clean)
        inside = (real + os.sep).startswith(self._prefix)
        return real if inside and normalise(real[len(self._prefix) :] or ".") else None

    def read(self, path: str) -> bytes | None:
        real = self.real(path)
        try:
            return _content(real) if real and os.path.isfile(real) else None
        except FileNotFoundError:
            return None
        except OSError as error:
            raise BadFile(f"cannot be read: {error.strerror}. Check its permissions.") from error

    def read_listed(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Listed files as they are on disk, empty if unreadable. Much quicker than `read`, for many."""
        for folder, run in groupby(paths, lambda path: path.rpartition("/")[0]):
            is_direct = self.real(folder or ".") == (self._prefix + folder).rstrip("/")
            for path in run:
                give_way()
                try:
                    is_plain = is_direct and stat.S_ISREG(os.lstat(self._prefix + path).st_mode)
                    data = _content(self._prefix + path) if is_plain else self.read(path)
                except (OSError, BadFile):
                    data = None
                yield path, data or b""

    def size(self, path: str) -> int:
        try:
            return os.stat(self._prefix + path).st_size
        except (OSError, ValueError):
            return 0

    def kind(self, path: str) -> Kind | None:
        try:
            mode = os.stat(self._prefix + path).st_mode
        except (OSError, ValueError):
            return None
        if self.real(path) is None:
            return None
        return "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else None

    def names(self, folder: str) -> list[str]:
        real = self.real(folder)
        try:
            return sorted(os.listdir(real)) if real else []
        except OSError:
            return []

    def listing(self) -> Listing:
        """The same object for as long as no file comes or goes."""
        return self._current()[1]

    def survey(self) -> Survey:
        return self._current()[0]

    def expect(self, begun: Surveying) -> None:
        """Take the first survey from one that is already under way."""
        self._surveying = begun

    def changed_since(self, commit: str) -> set[str]:
        """Paths that differ between `commit` and HEAD, or that are changed or new in the checkout."""
        committed = self.git.changed_between(commit, "HEAD") if commit != "HEAD" else []
        return self.survey().uncommitted(self.git).union(committed)

    def notice(self, changed: Iterable[str] | None) -> None:
        """These paths will be looked at again. None means all, and Git's index too."""
        with self._notice_lock:
            self._siblings = {}
            if changed is None or self._noticed is None or len(self._noticed) > _MOST_NOTICED:
                self._noticed = None
            else:
                self._noticed.update(changed)

    def grep(self, word: str, suffixes: Iterable[str]) -> list[str]:
        return self.git.grep(word, suffixes)

    def _current(self) -> tuple[Survey, Listing]:
        from ctx_tui.state.repo.survey import Surveying

        with self._survey_lock:
            if self._surveyed and self._noticed == set():
                return self._surveyed
            with self._notice_lock:
                noticed, self._noticed = self._noticed, set()
            before, begun, self._surveyed, self._surveying = self._surveyed, self._surveying, None, None
            if before and noticed and (amended := self._amended(*before, noticed)):
                survey = amended
            elif begun and noticed == set():
                survey = begun.result()
            else:
                survey = Surveying(self.git).result()
            if before and (before[0].untracked, before[0].tracked) == (survey.untracked, survey.tracked):
                self._surveyed = replace(survey, tracked=before[0].tracked), before[1]
            else:
                self._surveyed = survey, Listing(survey.untracked + survey.tracked)
            return self._surveyed

    def _amended(self, survey: Survey, listing: Listing, noticed: set[str]) -> Survey | None:
        """None if more than these files may have come or gone."""
        listed, present = noticed & listing.members, {p for p in noticed if os.path.lexists(self._prefix + p)}
        if any(
            p.endswith(".gitignore") or p in listing.folders or os.path.isdir(self._prefix + p)
            for p in noticed
        ):
            return None
        return survey.after(self.git, edited=listed & present, new=present - listed, gone=listed - present)

    def _version(self, path: str) -> object:
        try:
            return signature(os.stat(self._prefix + path))
        except (OSError, ValueError):
            return None


class CommitTree(Tree):
    """The files of one commit."""

    def __init__(self, git: Git, commit: str) -> None:
        super().__init__(git)
        self.commit = commit

    @cached_property
    def _entries(self) -> tuple[Listing, dict[str, str]]:
        paths, submodules = self.git.tree_entries(self.commit)
        return Listing(paths), submodules

    def _object(self, path: str) -> tuple[str, bytes] | None:
        clean = normalise(path)
        if clean is None:
            return None
        found = self.git.read_object(self.commit, "" if clean == "." else clean)
        if found is None and (self.git.root / ".gitmodules").exists():
            for folder, commit in self._entries[1].items():
                if clean == folder:
                    return "tree", b""
                if clean.startswith(f"{folder}/") and (self.git.root / folder / ".git").exists():
                    return Git(self.git.root / folder).read_object(commit, clean[len(folder) + 1 :])
        return found

    def read(self, path: str) -> bytes | None:
        found = self._object(path)
        return found[1] if found and found[0] == "blob" else None

    def kind(self, path: str) -> Kind | None:
        found = self._object(path)
        return None if found is None else "file" if found[0] == "blob" else "folder"

    def names(self, folder: str) -> list[str]:
        if "_entries" not in vars(self) and len(self.commit) in _ID_LENGTHS:  # spare listing the whole commit
            kind, entries = self._object(folder or ".") or ("", b"")
            entry = re.compile(rb"\d+ ([^\0]+)\0.{%d}" % (len(self.commit) // 2), re.DOTALL)
            return sorted(map(os.fsdecode, entry.findall(entries))) if kind == "tree" else []
        listing, folder = self.listing(), "" if folder == "." else folder
        inner = (name for name in listing.folders if name.rpartition("/")[0] == folder)
        return sorted(path.rpartition("/")[2] for path in (*listing.by_folder.get(folder, ()), *inner))

    def listing(self) -> Listing:
        return self._entries[0]

    def grep(self, word: str, suffixes: Iterable[str]) -> list[str]:
        return self.git.grep(word, suffixes, self.commit)

    def _version(self, path: str) -> object:
        return self.commit
