"""Evidence: citations offered in support of a note or a proposal."""

from collections.abc import Mapping, Sequence

from ctx_tui.state.code.citation import Citation, parse_citation, parse_evidence
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict, check, make_pin
from ctx_tui.state.code.resolve import Target, resolve, source_at
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.tree import Checkout, normalise

HOW_TO_CITE = "Cite a file (src/a.py), lines (src/a.py:10-20) or a symbol (a.name or src/a.py::name)."


def pin_evidence(tree: Checkout, ref: str, bases: Sequence[str]) -> Pin:
    """Fingerprint one item, or refuse and say why it does not resolve."""
    ref = ref.strip().removeprefix(f"{tree.root}/")
    for citation in filter(None, (_as_file(tree, ref, bases), parse_citation(ref), parse_evidence(ref))):
        targets = _targets(tree, citation, bases)
        if len(targets) > 1:
            places = ", ".join(target.path for target in targets)
            raise Refusal(f"Evidence {ref} is defined in {places}. Name the file, as in PATH::name.")
        for target in targets:
            if pin := make_pin(tree, citation.text, target):
                return pin
            source = source_at(tree, target.path)
            length = len(source.lines) if source else 0
            raise Refusal(
                f"Evidence {ref} is out of range: {target.path} has {length} lines. Correct the range."
            )
    raise Refusal(f"Evidence {ref} is not in this repository. {HOW_TO_CITE}")


def pin_for(tree: Checkout, item: str, pins: Mapping[str, Pin]) -> Pin | None:
    """Of `pins`, by their refs, the one that `pin_evidence` made for this item."""
    ref = item.strip().removeprefix(f"{tree.root}/")
    if ref in pins or not pins:
        return pins.get(ref)
    spellings = (citation.text for citation in (parse_citation(ref), parse_evidence(ref)) if citation)
    return next((pins[text] for text in spellings if text in pins), None)


def _as_file(tree: Checkout, ref: str, bases: Sequence[str]) -> Citation | None:
    """A file whose name only looks like a range or a pattern."""
    paths = (normalise(f"{base}/{ref}".lstrip("/")) for base in bases)
    return Citation(ref, ref) if any(path and tree.kind(path) for path in paths) else None


def _targets(tree: Checkout, citation: Citation, bases: Sequence[str]) -> list[Target]:
    """Only a name is searched for; a path must be where it says."""
    if in_place := resolve(tree, citation, bases, search=False):
        return in_place
    is_name = citation.or_symbol or not citation.path
    return resolve(tree, citation, bases) if is_name and (tree.root / ".git").exists() else []


def check_evidence(
    tree: Checkout, item: str, bases: Sequence[str], pin: Pin | None = None
) -> PinVerdict | None:
    """None for what is not a pointer. Without a pin, only existence and bounds can be checked."""
    if pin is not None:
        return check(tree, pin)
    citation = parse_evidence(item)
    if citation is None:
        return None
    unpinned = Pin(citation.text, citation.path, Basis.EXISTENCE, start=citation.start, end=citation.end)
    try:
        targets = _targets(tree, citation, bases)
        source = source_at(tree, targets[0].path) if targets and citation.start else None
    except Refusal as error:
        return PinVerdict(unpinned, State.UNKNOWN, str(error))
    if not targets:
        return PinVerdict(unpinned, State.GONE, "not in this repository") if not citation.or_symbol else None
    if source and (citation.end < citation.start or citation.end > len(source.lines)):
        return PinVerdict(unpinned, State.GONE, f"out of range: the file has {len(source.lines)} lines")
    return PinVerdict(unpinned, State.UNKNOWN, "present, but not fingerprinted", targets[0])
