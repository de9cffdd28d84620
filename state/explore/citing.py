"""The statements and claims that cite one symbol."""

from collections.abc import Iterator, Sequence

from ctx_tui.state.code.citation import Citation, parse_citation
from ctx_tui.state.code.pins import PinVerdict, check
from ctx_tui.state.code.resolve import Target, resolve
from ctx_tui.state.code.source import Source
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo.tree import Checkout


def symbol_named(tree: Checkout, source: Source, line: int, names: Sequence[str]) -> Target | None:
    """What a dotted name on this line of `source` stands for. A name that could be several is none."""
    own = [s for s in source.symbols if s.is_definition and s.names[-1] == names[-1]]
    around = [s for s in own if s.start <= line <= s.end]
    is_local = len(names) == 1 or names[-2] in ("self", "this", "cls")
    if is_local and (found := around[-1:] or (own if len({s.names for s in own}) == 1 else [])):
        return Target(source.path, found[0].start, found[0].end, found[0].names)
    targets = resolve(tree, Citation("", symbol=tuple(names)))
    if not targets and names[1:]:  # perhaps a method of some variable
        members = resolve(tree, Citation("", symbol=(names[-1],)))
        targets = [t for t in members if t.symbol[1:] and source.mentions(t.symbol[-2])]
    elif not names[1:]:
        imported = {each.name for each in source.imports}
        targets = [t for t in targets if names[0] in imported or not source.path.endswith(".py")]
    return targets[0] if len(targets) == 1 and targets[0].symbol else None


def statements_citing(tree: Checkout, docs: Sequence[Doc], target: Target) -> Iterator[CheckedStatement]:
    for checked in (checked for doc in docs for checked in doc.statements):
        if any(v.pin.path == target.path and _cites(tree, v, target) for v in checked.verdicts):
            yield checked


def claims_citing(tree: Checkout, claims: Sequence[Standing], target: Target) -> Iterator[Standing]:
    for claim in (claim for claim in claims if claim.status is not ClaimStatus.WITHDRAWN):
        pins = (pin for pin in claim.claim.latest.evidence if pin.path == target.path)
        if any(_cites(tree, check(tree, pin), target) for pin in pins):
            yield claim


def _cites(tree: Checkout, verdict: PinVerdict, target: Target) -> bool:
    """By its name or by some of its lines. To cite the file is not to cite each symbol in it."""
    if verdict.pin.symbol:
        return verdict.pin.symbol == ".".join(target.symbol)
    if (cited := parse_citation(verdict.pin.ref)) is None:
        return False
    if cited.start:
        lines = verdict.target or cited
        return lines.start <= target.end and target.start <= lines.end
    names = cited.symbol or cited.or_symbol
    if names[-1:] != target.symbol[-1:] or (
        cited.path and not cited.symbol and target.path.endswith(cited.path)
    ):
        return False
    places = resolve(tree, Citation("", target.path, symbol=names[-2:]))
    places = places or resolve(tree, Citation("", target.path, symbol=names[-1:]))
    return any(place.symbol == target.symbol for place in places)
