"""Explain a pin that no longer holds: what the code was, which commit changed it, and where it went."""

import difflib
import posixpath
import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from pathlib import Path

from ctx_tui.state.code.citation import parse_citation
from ctx_tui.state.code.languages import BY_SUFFIX
from ctx_tui.state.code.pin import Pin, State
from ctx_tui.state.code.pins import PinVerdict, check, make_pin
from ctx_tui.state.code.resolve import Target, resolve, source_at
from ctx_tui.state.code.source import Source
from ctx_tui.state.repo.commits import Commit, commits_of
from ctx_tui.state.repo.git import Git
from ctx_tui.state.repo.merge import hunks
from ctx_tui.state.repo.tree import Checkout, CommitTree

SEARCHED_COMMITS = 40
"""How many versions of a file are parsed in search of a pin. Ten times as many are compared by hash."""

_RENAMES_FOLLOWED = 5
_REMEMBERED = 500
_turning_points: dict[tuple[Path, str, Pin], tuple[str, Commit | None]] = {}


@dataclass(frozen=True)
class Drift:
    diff: str = ""
    """Empty if no commit here holds the code as it was pinned."""
    commit: Commit | None = None
    """The first commit that broke the pin. None if the change is uncommitted, or unknown."""
    new_ref: str = ""
    """The citation rewritten for where its target is now."""
    target: Target | None = None
    lines: tuple[int, int] | None = None
    later_commits: int = 0
    """How many others have touched the file since. The diff holds their changes too."""


def explain(tree: Checkout, verdict: PinVerdict, base: str = "") -> Drift:
    """`base` is the folder that a relative citation is written from."""
    pin = verdict.pin
    if len(_turning_points) > _REMEMBERED:
        _turning_points.clear()
    key = tree.root, tree.git.commit_id(), pin
    held, culprit = _turning_points.get(key) or _turning_points.setdefault(key, _turning_point(tree.git, pin))
    old = source_at(CommitTree(tree.git, held), pin.path) if held else None
    target = verdict.target or _new_home(tree, pin, old, held)
    new_ref = _new_ref(tree, verdict, target, base)
    if old is None:
        return Drift(new_ref=new_ref, target=target)
    new = source_at(tree, target.path if target else pin.path)
    later = tree.git.commits_since(culprit.id, pin.path) if culprit else 0
    return Drift(_diff(old, new, pin), culprit, new_ref, target, _lines_now(old, new, verdict), later)


def new_ref_of(tree: Checkout, verdict: PinVerdict, base: str) -> str:
    """History is read only if the verdict does not say where the target is now."""
    if verdict.target:
        return _new_ref(tree, verdict, verdict.target, base)
    return explain(tree, verdict, base).new_ref


def _turning_point(git: Git, pin: Pin) -> tuple[str, Commit | None]:
    """The id of the last commit in which the pin held, or "", and the commit that followed it."""
    commits = commits_of(git, pin.path, SEARCHED_COMMITS * (10 if pin.content else 1))

    def held(commit: Commit) -> bool:
        then = CommitTree(git, commit.id)
        return source_at(then, pin.path) is not None and check(then, pin).state is State.UNCHANGED

    def is_the_pinned_file(commit: Commit) -> bool:
        source = source_at(CommitTree(git, commit.id), pin.path) if pin.content else None
        return source is not None and source.content == pin.content

    pinned = next((n for n, commit in enumerate(commits) if is_the_pinned_file(commit)), None)
    if pinned is not None:  # parsing is the cost, so halve the commits since
        last: int | None = 0 if held(commits[0]) else bisect_left(commits, True, hi=pinned, key=held)
    else:
        last = next((n for n, commit in enumerate(commits[:SEARCHED_COMMITS]) if held(commit)), None)
    return ("", None) if last is None else (commits[last].id, commits[last - 1] if last else None)


def follow(tree: Checkout, verdict: PinVerdict) -> Pin | None:
    """A new pin on what the old one's code has become, if that can be traced."""
    found, old = explain(tree, verdict), verdict.pin
    if found.target is None:
        return None
    is_range = old.start and not old.symbol
    target = replace(found.target, start=found.lines[0], end=found.lines[1]) if found.lines else found.target
    ref = f"{target.path}:{target.start}-{target.end}" if is_range else found.new_ref or old.ref
    return make_pin(tree, ref, target)


def _lines_now(old: Source, new: Source | None, verdict: PinVerdict) -> tuple[int, int] | None:
    """Where a range that was edited lies now."""
    pin = verdict.pin
    if new is None or pin.symbol or not pin.start or verdict.holds:
        return None
    start, end = pin.start, pin.end
    for hunk in hunks(old.lines, new.lines):
        if hunk.start < pin.start:
            start = pin.start + hunk.last - hunk.stop if hunk.stop < pin.start else hunk.first + 1
        if hunk.start < pin.end:
            end = pin.end + hunk.last - hunk.stop if hunk.stop <= pin.end else hunk.last
    return start, end


def _diff(old: Source, new: Source | None, pin: Pin) -> str:
    """The hunks that touch the cited lines. If none does, a name that they use changed, so all hunks."""
    symbols = old.find(pin.symbol.split(".")) if pin.symbol else []
    first, last = (symbols[0].start, symbols[-1].end) if symbols else (pin.start, pin.end or len(old.lines))
    before, after = old.redacted_lines, new.redacted_lines if new else []
    parts = re.split(r"\n(?=@@ )", "\n".join(list(difflib.unified_diff(before, after, lineterm="", n=2))[2:]))

    def touches(hunk: str) -> bool:
        match = re.match(r"@@ -(\d+)(?:,(\d+))?", hunk)
        return match is not None and int(match[1]) <= last and int(match[1]) + int(match[2] or 1) > first

    return "\n".join([hunk for hunk in parts if touches(hunk)] or parts)


def _new_home(tree: Checkout, pin: Pin, old: Source | None, commit: str) -> Target | None:
    paths = [pin.path] if tree.kind(pin.path) else _renamed_to(tree, pin, commit)
    if not pin.symbol:
        moved = check(tree, replace(pin, path=paths[0])).target if len(paths) == 1 else None
        return moved if moved and moved.path != pin.path else None
    before = old.find(pin.symbol.split(".")) if old else []
    if old is None or not before:
        return None
    body = old.nameless_fingerprint(before[0])
    existing = {symbol.names for symbol in old.symbols} - {before[0].names}
    sources = (source_at(tree, path) for path in {*paths, *tree.grep(before[0].names[-1], BY_SUFFIX)[:50]})
    matches = [
        Target(source.path, symbol.start, symbol.end, symbol.names)
        for source in sources
        if source
        for symbol in source.symbols
        if symbol.is_definition
        and symbol.names not in existing
        and source.nameless_fingerprint(symbol) == body
    ]
    return matches[0] if len(matches) == 1 else None


def _renamed_to(tree: Checkout, pin: Pin, commit: str) -> list[str]:
    """Git's view of the rename, else nearby files that hold the same code."""
    if renamed := _renamed_in_commits(tree, pin.path) or (commit and tree.git.renames(commit).get(pin.path)):
        return [renamed]
    listing, name = tree.listing(), posixpath.basename(pin.path)
    nearby = {
        *listing.by_stem.get(name.partition(".")[0], ()),
        *listing.by_folder.get(posixpath.dirname(pin.path), ()),
    }
    if commit:
        nearby |= tree.changed_since("HEAD")
    same_type = sorted(path for path in nearby if posixpath.splitext(path)[1] == posixpath.splitext(name)[1])
    return [p for p in same_type[:200] if check(tree, replace(pin, path=p, ref=p)).holds]


def _renamed_in_commits(tree: Checkout, path: str) -> str:
    """Commit by commit, since a file that was edited after it moved no longer looks like a rename."""
    for _ in range(_RENAMES_FOLLOWED):
        last = commits_of(tree.git, path, 1)
        path = tree.git.renames_in(last[0].id).get(path, "") if last else ""
        if not path or tree.kind(path):
            return path
    return ""


def _new_ref(tree: Checkout, verdict: PinVerdict, target: Target | None, base: str) -> str:
    pin, citation = verdict.pin, parse_citation(verdict.pin.ref)
    if target is None or citation is None or verdict.state not in (State.MOVED, State.GONE):
        return ""
    if pin.symbol and (citation.or_symbol or not citation.path):
        separator = "::" if "::" in pin.ref else "."
        module = [] if len(target.symbol) > 1 else [posixpath.basename(target.path).partition(".")[0]]
        ref = separator.join([*module, *target.symbol])
        new = parse_citation(ref)
        return ref if new and resolve(tree, new) else f"{target.path}::{'.'.join(target.symbol)}"
    relative = posixpath.normpath(posixpath.join(base, citation.path)) == pin.path
    path = posixpath.relpath(target.path, base) if relative and base else target.path
    path = citation.path if target.path == pin.path else ("/" if citation.path.startswith("/") else "") + path
    if pin.symbol:
        return f"{path}::{'.'.join(target.symbol)}"
    if not pin.start:
        return path
    mark, joint = ("#L", "-L") if "#L" in pin.ref else (":", "-")
    return f"{path}{mark}{target.start}" + (f"{joint}{target.end}" if target.end > target.start else "")
