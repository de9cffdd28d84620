"""Read Git's diffs. A file's lines are parsed only when asked for, so a large change is cheap to list."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.text import decode

MAX_DRAWN_BYTES = 1024 * 1024
"""Git is told to compare no larger file line by line."""
SUBMODULE, SYMLINK = "160000", "120000"

_PLAIN = ("--no-ext-diff", "--no-textconv", "--no-color", "--histogram", "--ignore-submodules=none")
_LIMIT = ("-c", f"core.bigFileThreshold={MAX_DRAWN_BYTES}", "-c", "diff.suppressBlankEmpty=false")
_HUNK = re.compile(rb"@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
_ADDED = re.compile(rb"\n\+([^\n]*)")
_HUNK_HEADER = re.compile(rb"(?m)^@@ .*$")


class Status(StrEnum):
    ADDED = "added"
    MODIFIED = "modified"
    DELETED = "deleted"
    RENAMED = "renamed"


_STATUSES = {"A": Status.ADDED, "D": Status.DELETED, "R": Status.RENAMED}


class Splice(NamedTuple):
    """Lines that give way to others. Where there are none, the number is that of the next line."""

    old: int
    removed: list[str]
    new: int
    added: list[str]


@dataclass(frozen=True)
class FileDiff:
    path: str
    old_path: str
    """The same as `path`, unless it was renamed."""
    status: Status
    old_mode: str
    mode: str
    old_blob: str
    """Empty if there is no such side."""
    blob: str
    patch: bytes = field(default=b"", compare=False, repr=False)
    """Its hunks, with one line of context."""
    is_opaque: bool = False
    """Binary or too large, so Git gave no lines."""

    @cached_property
    def added(self) -> int:
        return self.patch.count(b"\n+")

    @cached_property
    def removed(self) -> int:
        return self.patch.count(b"\n-")

    @property
    def unnumbered_patch(self) -> bytes:
        return _HUNK_HEADER.sub(b"@@", self.patch)

    @property
    def added_text(self) -> str:
        """Quicker to get than the splices, and line for line the same."""
        return b"\n".join(_ADDED.findall(self.patch)).decode("utf-8", "replace")

    def splices(self) -> list[Splice]:
        return list(_splices(self.patch))


def text_of(line: bytes) -> str:
    """One line as Git counts lines, less its line end and a BOM."""
    line = line.removesuffix(b"\r")
    return line.decode() if line.isascii() else "\r".join(map(decode, line.split(b"\r")))


def lines_of(data: bytes) -> list[str]:
    """Only a line feed ends a line, so that the numbers agree with Git's."""
    return [text_of(line) for line in data.removesuffix(b"\n").split(b"\n")] if data else []


def _splices(patch: bytes) -> Iterator[Splice]:
    old = new = 0
    current: Splice | None = None
    for line in patch.split(b"\n"):
        sign = line[:1]
        if sign in (b"+", b"-"):
            current = current or Splice(old, [], new, [])
            (current.added if sign == b"+" else current.removed).append(text_of(line[1:]))
            old, new = old + (sign == b"-"), new + (sign == b"+")
        elif sign != b"\\":
            if current:
                yield current
            current = None
            if header := _HUNK.match(line):
                old, new = int(header[1]) + (header[2] == b"0"), int(header[3]) + (header[4] == b"0")
            else:
                old, new = old + 1, new + 1
    if current:
        yield current


def _hunks(section: bytes) -> bytes:
    start = section.find(b"\n@@ ")
    return section[start + 1 :] if start >= 0 else b""


def diff_trees(git: Git, old: str, new: str) -> list[FileDiff]:
    """Every file that differs between two trees or commits, with renames found."""
    output = git.run(
        *_LIMIT, "diff-tree", "-r", "-z", "-M", "-l3000", "--raw", "-p", "-U1", *_PLAIN, old, new
    )
    raw, _, patch = output.partition(b"\0\0")
    fields, sections = iter(os.fsdecode(raw).split("\0") if raw else ()), iter(patch.split(b"\ndiff --git "))
    files = []
    for about in fields:
        old_mode, mode, old_blob, blob, letter = about[1:].split()
        old_path = next(fields)
        path = next(fields) if letter[0] == "R" else old_path
        parts = [
            next(sections) for _ in range(2 if letter == "T" else 1)
        ]  # a new type is a removal, then an add
        hunks = b"\n".join(filter(None, map(_hunks, parts))).removesuffix(b"\n")
        is_opaque = any(b"\nBinary files " in part for part in parts)
        blobs = (each if each.strip("0") else "" for each in (old_blob, blob))
        status = _STATUSES.get(letter[0], Status.MODIFIED)
        files.append(
            FileDiff(
                path,
                old_path,
                status,
                old_mode,
                mode,
                next(blobs),
                next(blobs),
                b"" if is_opaque else hunks,
                is_opaque,
            )
        )
    return files


def diff_blobs(git: Git, old: str, new: str) -> list[Splice]:
    return list(_splices(_hunks(git.run(*_LIMIT, "diff", "--text", "-U1", *_PLAIN, old, new))))


def changed_paths(git: Git, old: str, new: str) -> dict[str, Status]:
    names = os.fsdecode(git.run("diff-tree", "-r", "-z", "--no-renames", "--name-status", old, new)).split(
        "\0"
    )
    letters = (_STATUSES.get(letter, Status.MODIFIED) for letter in names[::2])
    return dict(zip(names[1::2], letters, strict=False))
