"""Check one statement against its baseline: the last vouch, or else the commit that wrote it."""

import posixpath
from dataclasses import replace

from ctx_tui.state.code.citation import Citation
from ctx_tui.state.code.pin import Basis, Pin, State
from ctx_tui.state.code.pins import PinVerdict, check
from ctx_tui.state.code.resolve import Target, declaring, source_at
from ctx_tui.state.code.source import Source
from ctx_tui.state.docs.baseline import RULES, History, Origin, pin_citation, targets_of
from ctx_tui.state.docs.layer import BY_PATH
from ctx_tui.state.docs.model import CheckedStatement
from ctx_tui.state.docs.names.in_prose import EXAMPLE
from ctx_tui.state.docs.names.places import COMMON_FILES
from ctx_tui.state.docs.statements import Statement
from ctx_tui.state.docs.vouches import DocVouches
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.tree import Checkout


class StatementChecker:
    """Valid while HEAD stays where it is."""

    def __init__(self, tree: Checkout, cache: Cache) -> None:
        self.tree, self._cache, self._history = tree, cache, History(tree, cache)

    @property
    def is_sparse(self) -> bool:
        return bool(self._history.left_out)

    def check(self, path: str, statement: Statement, vouches: DocVouches) -> CheckedStatement:
        verdicts: list[PinVerdict] = []
        baseline = agent = ""
        for citation, is_link in statement.citations():
            if found := vouches.find(statement.key, citation.text):
                vouch, pins = found
                verdicts += [self._check(path, statement, citation, is_link, pin) for pin in pins]
                how = "citation rewritten" if vouch.is_carried else "vouched for"
                baseline = f"{how} by {'' if vouch.human else 'agent '}{vouch.by} on {vouch.at[:10]}"
                agent = agent if vouch.human or vouch.is_carried else vouch.by
            elif (
                statement.key not in vouches.statements
            ):  # otherwise it named nothing when it was vouched for
                origin = self._history.origin(path, statement, citation.text)
                if since := self._since_written(path, statement, origin, citation, is_link):
                    verdicts += since
                    baseline = baseline or (
                        f"written in {origin.commit[:7]}" if origin.commit else "not committed yet"
                    )
        return CheckedStatement(path, statement, tuple(verdicts), baseline, agent)

    def _check(
        self, path: str, statement: Statement, citation: Citation, is_link: bool, pin: Pin
    ) -> PinVerdict:
        """The pin's verdict, corrected for what only the doc and the checkout can tell."""
        verdict = self._remembered_check(pin)
        if verdict.state is State.GONE and citation.path and _is_indirect(citation, pin):
            # A doc that moved along with what it links to still leads there.
            others = (t for t in targets_of(self.tree, path, citation, is_link) if t.path != pin.path)
            verdict = next((check(self.tree, replace(pin, path=other.path)) for other in others), verdict)
        if verdict.target and not self.tree.listing().covers(verdict.target.path):
            verdict = PinVerdict(pin, State.GONE, f"{pin.path} is no longer in Git")
        if verdict.state is State.GONE and (
            doubt := self._may_still_exist(path, statement, citation, is_link, pin)
        ):
            return replace(verdict, state=State.UNKNOWN, reason=doubt)
        if verdict.target and verdict.holds and _is_indirect(citation, pin):
            targets = targets_of(self.tree, path, citation, is_link)
            if not targets:
                return PinVerdict(
                    pin, State.GONE, f"{citation.text} no longer leads to {pin.symbol or pin.path}"
                )
            if (verdict.target.path, verdict.target.symbol) not in [(t.path, t.symbol) for t in targets]:
                return PinVerdict(pin, State.CHANGED, f"{citation.text} now means something else", targets[0])
        return verdict

    def _may_still_exist(
        self, path: str, statement: Statement, citation: Citation, is_link: bool, pin: Pin
    ) -> str:
        """Why a path that is not here does not prove the statement wrong."""
        if not citation.path and len(citation.symbol) == 1 and self._definitions_of(citation.symbol[0]):
            return f"{citation.symbol[0]} has left {pin.path}, and is defined in several other places"
        if pin.path in self.tree.listing().members:
            return ""
        if any(f"{name}/".startswith(f"{pin.path}/") for name in self._history.left_out):
            return f"{pin.path} is outside this sparse checkout"
        named = citation.or_symbol or (() if citation.path else citation.symbol)
        if named and named[0].islower() and any(names[1:] for names in self._definitions_of(named[-1])):
            return f"{pin.path} is gone, but {citation.text} may name a member of an object"
        in_a_guide = "/" in path and path not in BY_PATH and COMMON_FILES.fullmatch(citation.path)
        if (
            citation.path == pin.path
            and "/" not in pin.path
            and not is_link
            and "/" not in citation.text
            and (in_a_guide or EXAMPLE.search(statement.text))
        ):
            return f"{pin.path} is gone from here, but the name may mean the reader's own file"
        if self.tree.git.ignored([pin.path, f"{pin.path}/"]):
            return f"{pin.path} is now ignored by Git, so a build may make it"
        return ""

    def _definitions_of(self, name: str) -> list[tuple[str, ...]]:
        sources = (source_at(self.tree, path) for path in declaring(self.tree, name))
        return [
            s.names
            for source in sources
            if source
            for s in source.symbols
            if s.names[-1] == name and s.is_definition
        ]

    def _remembered_check(self, pin: Pin) -> PinVerdict:
        """Parsing is the cost, and its outcome depends only on the pin and the file's content."""
        source = (
            self.tree.parsed_or_report(pin.path, Source, [])
            if pin.basis in (Basis.CODE, Basis.SYMBOL)
            else None
        )
        if source is None or source.content == pin.content:
            return check(self.tree, pin)
        slot, version = f"check {pin.to_line()}", f"{RULES} {source.content}"
        if (known := self._cache.get(slot, version)) is not None:
            state, reason, start, end, symbol = known
            return PinVerdict(pin, State(state), reason, Target(pin.path, start, end, tuple(symbol)))
        verdict = check(self.tree, pin)
        if (at := verdict.target) and at.path == pin.path and ".".join(at.symbol) == pin.symbol:
            self._cache.put(
                slot, version, [verdict.state, verdict.reason, at.start, at.end, at.symbol], work=5
            )
        return verdict

    def _since_written(
        self, path: str, statement: Statement, origin: Origin, citation: Citation, is_link: bool
    ) -> list[PinVerdict]:
        """Nothing for a citation that did not resolve when it was written: an example or a placeholder."""
        pins = self._history.pins_at(origin, citation, is_link)
        cut = origin.cut
        unproved = [] if pins or (origin.commit and not cut) else self.pins_now(path, citation, is_link)
        doubt = "this shallow clone lacks the statement's history; vouch, or fetch more"
        if cut and not (pins or unproved) and (is_link or "/" in citation.path):
            return [PinVerdict(Pin(citation.text, citation.path, Basis.EXISTENCE), State.UNKNOWN, doubt)]
        verdicts = []
        for verdict in (self._check(path, statement, citation, is_link, pin) for pin in pins or unproved):
            uncommitted = not origin.commit and (unproved or verdict.state is State.CHANGED)
            if verdict.pin.basis is not Basis.EXISTENCE and ((cut and verdict.holds) or uncommitted):
                both = f"the statement and {verdict.pin.path} are both uncommitted; vouch, or commit them"
                verdict = replace(verdict, state=State.UNKNOWN, reason=doubt if cut else both)
            verdicts.append(verdict)
        return verdicts

    def pins_when_written(
        self, path: str, statement: Statement, citation: Citation, is_link: bool
    ) -> list[Pin]:
        return self._history.pins_at(self._history.origin(path, statement, citation.text), citation, is_link)

    def pins_now(self, path: str, citation: Citation, is_link: bool) -> list[Pin]:
        """Files that Git ignores exist on one machine only, so no statement can rest on them."""
        try:
            pins = pin_citation(self.tree, path, citation, is_link)
        except BadFile as error:
            raise Refusal(f"{citation.text} {error}") from None
        return [pin for pin in pins if self.tree.listing().covers(pin.path)]


def _is_indirect(citation: Citation, pin: Pin) -> bool:
    """Whether the way to the target can break while the target stays: a relative path, a re-export, a base
    class.
    """
    names = citation.or_symbol or (() if citation.path else citation.symbol)
    if not pin.symbol:
        return not names and citation.path.strip("/") != pin.path
    direct = (posixpath.basename(pin.path).partition(".")[0], *pin.symbol.split("."))
    return len(names) > 1 and names[-2:] != direct[-2:]
