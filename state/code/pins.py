"""A pin is a citation with a fingerprint of what it cited. Checking it is the one test of freshness."""

from dataclasses import dataclass, replace

from ctx_tui.state.code.citation import parse_citation
from ctx_tui.state.code.languages import SymbolKind
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.resolve import Target, resolve, source_at
from ctx_tui.state.code.source import Source
from ctx_tui.state.code.tokens import Tokens, digest
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.tree import Tree


@dataclass(frozen=True)
class PinVerdict:
    pin: Pin
    state: State
    reason: str
    target: Target | None = None
    """Where the cited code is now."""

    @property
    def holds(self) -> bool:
        return self.state in (State.UNCHANGED, State.MOVED)


def make_pin(tree: Tree, ref: str, target: Target) -> Pin | None:
    """None if the target is absent, or is a range that the file does not have."""
    if target.folder:
        return Pin(ref, target.path, Basis.EXISTENCE)
    source = source_at(tree, target.path)
    if source is None:
        return None
    basis = Basis.CODE if source.language else Basis.TEXT
    pin = Pin(ref, target.path, basis, content=source.content, start=target.start, end=target.end)
    if target.symbol:
        fingerprint = source.symbol_fingerprint(target.symbol)
        return replace(pin, basis=Basis.SYMBOL, fingerprint=fingerprint, symbol=".".join(target.symbol))
    if not (target.start or target.end):
        return replace(pin, fingerprint=source.fingerprint())
    if target.start < 1 or target.end < target.start or target.end > len(source.lines):
        return None
    if not source.tokens.on_lines(target.start, target.end):  # only comments, or the inside of a string
        pin = replace(pin, basis=Basis.TEXT)
    tokens = _tokens(source, pin)
    span = tokens.on_lines(target.start, target.end)
    pin = replace(pin, fingerprint=tokens.digest(span) + _setting(source, pin, span), length=len(span))
    return replace(pin, copies=len(_occurrences(source, pin)))


def check(tree: Tree, pin: Pin) -> PinVerdict:
    try:
        verdict = _check(tree, pin)
        elsewhere = _found_again(tree, pin) if verdict.state is State.GONE else None
    except Refusal as error:
        return PinVerdict(pin, State.UNKNOWN, f"{pin.path}: {error}")
    if elsewhere is None or elsewhere.target is None:
        return verdict
    reason = (
        elsewhere.reason
        if elsewhere.holds
        else f"{verdict.reason}; the name now leads to {elsewhere.target.path}"
    )
    return replace(elsewhere, pin=pin, reason=reason)


def _check(tree: Tree, pin: Pin) -> PinVerdict:
    here = Target(pin.path, pin.start, pin.end, tuple(pin.symbol.split(".")) if pin.symbol else ())
    kind = tree.kind(pin.path)
    if kind is None:
        if _in_absent_submodule(tree, pin.path):
            return PinVerdict(pin, State.UNKNOWN, f"{pin.path} is in a submodule that is not checked out")
        return PinVerdict(pin, State.GONE, f"{pin.path} is gone")
    if pin.basis is Basis.EXISTENCE:
        return PinVerdict(pin, State.UNCHANGED, "still exists", replace(here, folder=kind == "folder"))
    source = source_at(tree, pin.path)
    if source is None:
        return PinVerdict(pin, State.CHANGED, f"{pin.path} is now a folder", Target(pin.path, folder=True))
    if source.content == pin.content:
        return PinVerdict(pin, State.UNCHANGED, "unchanged", here)
    if pin.symbol:
        return _check_symbol(source, pin, here)
    if pin.start:
        return _check_range(source, pin, here)
    if source.fingerprint() == pin.fingerprint:
        return PinVerdict(pin, State.UNCHANGED, "unchanged but for comments and layout", here)
    how = " (compared as plain content)" if pin.basis is Basis.TEXT else ""
    return PinVerdict(pin, State.CHANGED, f"{pin.path} changed{how}", here)


def _check_symbol(source: Source, pin: Pin, here: Target) -> PinVerdict:
    symbols = source.find(here.symbol)
    if symbols:
        now = replace(here, start=symbols[0].start, end=symbols[0].end)
        if source.symbol_fingerprint(here.symbol) == pin.fingerprint:
            return PinVerdict(pin, State.UNCHANGED, "unchanged", now)
        return PinVerdict(
            pin, State.CHANGED, f"{pin.symbol} changed in {pin.path}, or something it uses did", now
        )
    if any(item.name == here.symbol[0] for item in source.imports):
        return PinVerdict(pin, State.CHANGED, f"{pin.path} now imports {here.symbol[0]}", Target(pin.path))
    if (source.has_errors or source.language is None) and source.mentions(here.symbol[-1]):
        return PinVerdict(pin, State.UNKNOWN, f"{pin.path} does not parse", Target(pin.path))
    return PinVerdict(pin, State.GONE, f"{pin.symbol} is gone from {pin.path}")


def _check_range(source: Source, pin: Pin, here: Target) -> PinVerdict:
    tokens = _tokens(source, pin)
    places = [(tokens.lines[span[0]], tokens.lines[span[-1]]) for span in _occurrences(source, pin)]
    if any(first == pin.start or (first > pin.start and last <= pin.end) for first, last in places):
        return PinVerdict(pin, State.UNCHANGED, "unchanged", here)
    # With fewer copies than before, the match may be a look-alike of lines that changed.
    if places and len(places) >= pin.copies:
        first, last = min(places, key=lambda place: abs(place[0] - pin.start))
        return PinVerdict(
            pin, State.MOVED, f"the same lines are now at {first}-{last}", Target(pin.path, first, last)
        )
    if pin.start > len(source.lines):
        return PinVerdict(pin, State.GONE, f"{pin.path} now ends at line {len(source.lines)}")
    return PinVerdict(pin, State.CHANGED, f"lines {pin.start}-{pin.end} of {pin.path} changed", here)


def _tokens(source: Source, pin: Pin) -> Tokens:
    return source.text_tokens if pin.basis is Basis.TEXT else source.tokens


def _setting(source: Source, pin: Pin, span: range) -> str:
    """The same lines in another function, or at another depth, are not the same code."""
    if pin.basis is Basis.TEXT or not span:
        return ""
    line = source.tokens.lines[span.start]
    around = sorted(
        {
            s.name
            for s in source.symbols
            if s.kind in (SymbolKind.CLASS, SymbolKind.FUNCTION) and s.start <= line <= s.end
        }
    )
    return digest([*around, str(source.tokens.depths[span.start])])[:4]


def _occurrences(source: Source, pin: Pin) -> list[range]:
    """Runs of whole lines that match the pin."""
    tokens = _tokens(source, pin)
    lines, total = tokens.lines, len(tokens.lines)
    starts = (i for i in range(total - pin.length + 1) if pin.length and (i == 0 or lines[i - 1] != lines[i]))
    spans = (range(start, start + pin.length) for start in starts)
    whole = (span for span in spans if span.stop == total or lines[span.stop] != lines[span.stop - 1])
    alike = (span for span in whole if pin.fingerprint.startswith(tokens.digest(span)))
    return [span for span in alike if pin.fingerprint.endswith(_setting(source, pin, span))]


def _found_again(tree: Tree, pin: Pin) -> PinVerdict | None:
    """A citation that names no folder, such as `Cart.total`, still holds when its file moves."""
    citation = parse_citation(pin.ref)
    if citation is None or citation.path == pin.path or citation.path.startswith((".", "/")):
        return None
    for target in resolve(tree, citation, bases=()):
        if target.path != pin.path or ".".join(target.symbol) != pin.symbol:
            return _check(tree, replace(pin, path=target.path, symbol=".".join(target.symbol), content=""))
    return None


def _in_absent_submodule(tree: Tree, path: str) -> bool:
    if tree.kind(".gitmodules") is None:
        return False
    parts = path.split("/")
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts)))
    return any(folder in tree.listing().members and not tree.names(folder) for folder in folders)
