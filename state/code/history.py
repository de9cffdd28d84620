"""Explain a pin that no longer holds: what the code was, which commit changed it, and where it went."""

import difflib
import posixpath
import re
from dataclasses import dataclass, replace

from ctx_tui.state.code.citation import parse_citation
from ctx_tui.state.code.languages import BY_SUFFIX
from ctx_tui.state.code.pin import Pin, State
from ctx_tui.state.code.pins import Verdict, check, make_pin
from ctx_tui.state.code.resolve import Target, resolve, source_at
from ctx_tui.state.code.source import Source
from ctx_tui.state.repo.git import Commit
from ctx_tui.state.repo.merge import hunks
from ctx_tui.state.repo.tree import Checkout, CommitTree

SEARCHED_COMMITS = 40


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


def explain(tree: Checkout, verdict: Verdict, base: str = "") -> Drift:
    """`base` is the folder that a relative citation is written from."""
    pin, culprit = verdict.pin, None
    for commit in tree.git.log(pin.path, SEARCHED_COMMITS):
        then = CommitTree(tree.git, commit.id)
        old = source_at(then, pin.path)
        if old and check(then, pin).state is State.UNCHANGED:
            target = verdict.target or _new_home(tree, pin, old, commit.id)
            new = source_at(tree, target.path if target else pin.path)
            new_ref = _new_ref(tree, verdict, target, base)
            return Drift(_diff(old, new, pin), culprit, new_ref, target, _lines_now(old, new, verdict))
        culprit = commit
    target = verdict.target or _new_home(tree, pin, None, "")
    return Drift(new_ref=_new_ref(tree, verdict, target, base), target=target)


def follow(tree: Checkout, verdict: Verdict) -> Pin | None:
    """A new pin on what the old one's code has become, if that can be traced."""
    found, old = explain(tree, verdict), verdict.pin
    if found.target is None:
        return None
    is_range = old.start and not old.symbol
    target = replace(found.target, start=found.lines[0], end=found.lines[1]) if found.lines else found.target
    ref = f"{target.path}:{target.start}-{target.end}" if is_range else found.new_ref or old.ref
    return make_pin(tree, ref, target)


def _lines_now(old: Source, new: Source | None, verdict: Verdict) -> tuple[int, int] | None:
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
    if commit and (renamed := tree.git.renames(commit).get(pin.path)):
        return [renamed]
    listing, name = tree.listing(), posixpath.basename(pin.path)
    nearby = {
        *listing.by_stem.get(name.partition(".")[0], ()),
        *listing.by_folder.get(posixpath.dirname(pin.path), ()),
    }
    if commit:
        nearby |= tree.git.changed_since("HEAD")
    same_type = sorted(path for path in nearby if posixpath.splitext(path)[1] == posixpath.splitext(name)[1])
    return [p for p in same_type[:200] if check(tree, replace(pin, path=p, ref=p)).holds]


def _new_ref(tree: Checkout, verdict: Verdict, target: Target | None, base: str) -> str:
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
    path = citation.path if target.path == pin.path else "/" * citation.path.startswith("/") + path
    if pin.symbol:
        return f"{path}::{'.'.join(target.symbol)}"
    if not pin.start:
        return path
    mark, joint = ("#L", "-L") if "#L" in pin.ref else (":", "-")
    return f"{path}{mark}{target.start}" + (f"{joint}{target.end}" if target.end > target.start else "")
