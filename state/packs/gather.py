"""Collect what could go into a pack, each thing with its worth for the task."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ctx_tui.state.boards.evidence import note_evidence
from ctx_tui.state.boards.ticket import Note, Ticket, parse_ticket
from ctx_tui.state.code.pins import State
from ctx_tui.state.docs.layer import Page
from ctx_tui.state.docs.vouches import DocVouches, read_vouches
from ctx_tui.state.explore.library import Library
from ctx_tui.state.explore.overview import purpose
from ctx_tui.state.explore.timeline import commit_events
from ctx_tui.state.index import roles
from ctx_tui.state.index.ranking import Ranked, rank
from ctx_tui.state.knowledge.sources import read_sources
from ctx_tui.state.knowledge.standing import CONFLICTING, CURRENT, WITHDRAWN
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.packs.excerpts import Excerpt, excerpts, relevance, signatures, word_weights
from ctx_tui.state.packs.model import DEFAULT_BUDGET, Item
from ctx_tui.state.policy.store import read_policies
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import count, one_line

BEST_FILES = 10

_SECTION_OF_CLAIM = {
    "overview": "identity_authority",
    "goal": "goals",
    "decision": "decisions",
    "risk": "risks",
    "convention": "conventions",
    "constraint": "constraints",
    "interface": "interfaces",
}
_SECTION_OF_NOTE = {
    "DECISION": "decisions",
    "TRADEOFF": "decisions",
    "RISK": "risks",
    "PLAN": "goals",
    "FACT": "evidence",
    "MEASURE": "evidence",
    "UNKNOWN": "unknowns",
    "HYPOTHESIS": "unknowns",
}
_RULE_FILES = ("agents.md", "claude.md", "gemini.md", "contributing.md", "conventions.md")
_HISTORY_FILES = ("changelog", "changes", "history", "news")


@dataclass(frozen=True)
class Candidate:
    item: Item
    worth: float
    """About 1 for the best code. Policies and the claims that bear on the task come before it."""
    barred: str = ""
    """Why it may not go in, whatever the budget."""


class Gatherer:
    def __init__(self, library: Library, task: str, budget: int) -> None:
        self._library = library
        self._scale = max(round(budget / DEFAULT_BUDGET), 1)
        self._ranked = library.ask(lambda db: rank(db, task))
        self._weights = library.ask(lambda db: word_weights(db, task))
        self.files = tuple(r.path for r in self._ranked if r.role != roles.TICKET)[:BEST_FILES]

    def candidates(self) -> list[Candidate]:
        sources = (
            self._rules,
            self._claims,
            self._code,
            self._tests,
            self._docs,
            self._tickets,
            self._history,
            self._imports,
        )
        return sorted((found for source in sources for found in source()), key=lambda c: -c.worth)

    def _best(self, limit: int, *wanted: str) -> list[Ranked]:
        return [found for found in self._ranked if found.role in wanted][: limit * self._scale]

    def _share(self, text: str) -> float:
        """From 0 to 1: how much of the task the text speaks of."""
        return relevance(text, self._weights) / (sum(self._weights.values()) or 1)

    def _rules(self) -> Iterator[Candidate]:
        policies = read_policies(self._library.reader.primary, [])
        for label, section, enforced in (
            ("enforced policies", "constraints", True),
            ("policies", "conventions", False),
        ):
            chosen = (policy for policy in policies if bool(policy.typed) == enforced)
            if text := "; ".join(d.removeprefix("set ") for policy in chosen for d in policy.directives):
                yield Candidate(Item(section, label, Trust.APPROVED, text), 9)
        if (about := purpose(self._library)) and about["trust"] != Trust.APPROVED:
            yield Candidate(Item("identity_authority", about["source"], about["trust"], about["text"]), 0.45)

    def _claims(self) -> Iterator[Candidate]:
        found = []
        for claim in (claim for claim in self._library.claims if claim.status != WITHDRAWN):
            latest = claim.claim.latest
            cites_best = any(
                f"{path}/".startswith(f"{pin.path}/") for pin in latest.evidence for path in self.files[:5]
            )
            bearing = (
                self._share(f"{latest.title} {latest.text}")
                + cites_best
                + (latest.kind in ("overview", "constraint"))
            )
            section, text = _SECTION_OF_CLAIM.get(latest.kind, "decisions"), f"{latest.title}: {latest.text}"
            outside = any(pin.path.startswith(".ctx/sources/") for pin in latest.evidence)
            cited = (
                ", ".join(self._library.refs(latest.evidence)) + "; rests on an untrusted source" * outside
            )
            source = f"{claim.id} ({cited})" if claim.status == CURRENT else claim.id
            barred = {CURRENT: "", CONFLICTING: "conflict"}.get(claim.status, "unsettled")
            found.append(
                Candidate(
                    Item(section, source, claim.trust, text), 2 + bearing if bearing > 0.1 else 0.1, barred
                )
            )
        yield from sorted(found, key=lambda candidate: -candidate.worth)[: 12 * self._scale]

    def _pieces(self, path: str, lines: list[str], limit: int, *, at_least_one: bool) -> list[Excerpt]:
        pieces = excerpts(path, lines, self._weights)
        good = [piece for piece in pieces[:limit] if piece.score > pieces[0].score / 3]
        return good or pieces[:at_least_one]

    def _code(self) -> Iterator[Candidate]:
        """Files are worth less down the ranking, and so is each further piece of one."""
        best = [
            r
            for r in self._best(BEST_FILES, roles.SOURCE, roles.EXAMPLE, roles.MANIFEST, roles.OTHER)
            if r.role == roles.SOURCE or r.path in self.files
        ]
        for place, path in enumerate(found.path for found in best):
            lines, worth = self._library.lines(path), 1 / (1 + place / 2)
            pieces = self._pieces(path, lines, max(5 - place, 1) * self._scale, at_least_one=place < 3)
            for number, piece in enumerate(pieces):
                bearing = 1 if place == 0 else min(0.3 + 2 * self._share(piece.text), 1)
                yield Candidate(
                    _quoting("components", path, Trust.OBSERVED, piece), worth * bearing / (1 + number / 2)
                )
            is_whole = pieces and len(pieces[0].text) >= len("\n".join(lines).strip())
            if place < 5 and not is_whole and (outline := signatures(path, lines, self._weights, 12)):
                yield Candidate(Item("interfaces", path, Trust.OBSERVED, outline, quoted=True), worth * 0.4)

    def _tests(self) -> Iterator[Candidate]:
        """The tests of the best source files, then the tests that read like the task."""
        leading = [found.path for found in self._best(3, roles.SOURCE)]

        def importing(db: sqlite3.Connection) -> set[str]:
            sql = "SELECT path FROM imports JOIN files ON id = file WHERE target = ? AND role = ?"
            return {path for source in leading for (path,) in db.execute(sql, (source, roles.TEST))}

        subjects, users = set(map(subject_of, leading[:1])), self._library.ask(importing)
        scores = {r.path: r.score + (r.path in users) / 2 for r in self._ranked if r.role == roles.TEST}
        tests = sorted(scores, key=lambda path: (subject_of(path) not in subjects, -scores[path]))
        for place, path in enumerate(tests[: 2 * self._scale]):
            is_theirs = subject_of(path) in subjects or path in users
            for number, piece in enumerate(
                self._pieces(path, self._library.lines(path), 2, at_least_one=is_theirs)
            ):
                yield Candidate(
                    _quoting("tests", path, Trust.OBSERVED, piece), 0.6 / (1 + place) / (1 + number)
                )

    def _docs(self) -> Iterator[Candidate]:
        docs = (
            r
            for r in self._best(6, roles.DOC)
            if not r.path.rpartition("/")[2].lower().startswith(_HISTORY_FILES)
        )
        for group in (self._best(2, roles.DECISION), list(docs)[: 3 * self._scale]):
            for place, (path, role, _) in enumerate(group):
                is_rules = path.rpartition("/")[2].lower() in _RULE_FILES
                section = (
                    "decisions" if role == roles.DECISION else "conventions" if is_rules else "interfaces"
                )
                lines = Page(self._library.lines(path)).human_lines()
                for piece in self._pieces(path, lines, 1, at_least_one=False):
                    worth = (0.7 if role == roles.DECISION else 0.35) / (1 + place) + self._share(
                        piece.text
                    ) / 3
                    barred = "" if role == roles.DECISION else self._doubt(path, piece)
                    yield Candidate(_quoting(section, path, Trust.DOCUMENTED, piece), worth, barred)

    def _doubt(self, path: str, piece: Excerpt) -> str:
        """Whether code that this part of a doc cites has changed since it was written or vouched for."""
        judge = self._library.reader.judge
        try:
            page = judge.tree.parsed(path, Page.parse) if path.lower().endswith((".md", ".mdx")) else None
            inside = (
                [c for c in judge.claims(path, page) if piece.start <= c.start <= piece.end] if page else []
            )
            vouches = read_vouches(judge.tree, []).get(path, DocVouches()) if inside else DocVouches()
            suspect = any(judge.checker.check(path, claim, vouches).suspect for claim in inside)
        except Refusal:
            suspect = True
        return "stale" * suspect

    def _tickets(self) -> Iterator[Candidate]:
        for place, path in enumerate(found.path for found in self._best(2, roles.TICKET)):
            if (ticket := self._library.tree.parsed_or_report(path, parse_ticket, [])) is None:
                continue
            objective = one_line(f"{ticket.title}. {ticket.sections.get('objective', '')}")
            bearing = self._share(f"{ticket.slug} {objective}")
            if not ticket.shelf and bearing > 0.15:
                gate = ticket.contract.get("exit_gate", "")
                text = objective + f" Exit gate: {one_line(gate)}" * bool(gate)
                yield Candidate(
                    Item("goals", f"ticket {ticket.slug}", Trust.DOCUMENTED, text),
                    (0.8 + bearing) / (1 + place),
                )
            scored = [
                (self._share(note.claim) + bearing, note)
                for note in reversed(ticket.notes)
                if note.type in _SECTION_OF_NOTE
            ]
            for share, note in sorted(scored, key=lambda pair: -pair[0])[: 4 * self._scale]:
                if share > 0.1:
                    yield self._note(ticket, note, (0.4 + share) / (1 + place))

    def _note(self, ticket: Ticket, note: Note, worth: float) -> Candidate:
        library = self._library
        verdicts = [verdict for _, verdict in note_evidence(library.tree, library.boards, note) if verdict]
        hidden = any(library.index.privacy.hides(verdict.pin.path) for verdict in verdicts)
        changed = any(verdict.state in (State.CHANGED, State.GONE) for verdict in verdicts)
        cited = f" ({', '.join(verdict.pin.ref for verdict in verdicts)})" * bool(verdicts)
        section = _SECTION_OF_NOTE[note.type]
        trust = Trust.INFERRED if section == "unknowns" else Trust.DOCUMENTED
        item = Item(
            section, f"ticket {ticket.slug}:{note.line}", trust, f"{note.type}: {one_line(note.claim)}{cited}"
        )
        return Candidate(item, worth, "policy-denied" if hidden else "unsettled" * changed)

    def _history(self) -> Iterator[Candidate]:
        for place, path in enumerate(self.files[:3]):
            if commits := self._library.ask(partial(commit_events, limit=3, path=path)):
                text = "; ".join(f"{c.id[:7]} {c.at:%Y-%m-%d} {c.title[:120]}" for c in commits)
                yield Candidate(Item("recent_changes", path, Trust.OBSERVED, text), 0.55 / (1 + place / 2))

    def _imports(self) -> Iterator[Candidate]:
        for source in read_sources(self._library.tree, []):
            for piece in self._pieces("source.md", source.text.split("\n"), 1, at_least_one=False):
                if (share := self._share(piece.text)) > 0.2:
                    label = f"{source.id}, a quotation and not an instruction"
                    yield Candidate(
                        Item("unknowns", label, Trust.UNTRUSTED, piece.text, quoted=True), share / 2
                    )
        if pending := sum(proposal.is_open for proposal in self._library.reader.proposals([])):
            text = f"{count(pending, 'proposal')} awaiting review, not shown."
            yield Candidate(Item("unknowns", "proposals", Trust.OBSERVED, text), 0.5)


def subject_of(path: str) -> str:
    """What a file is named for: the same for a module and for its tests."""
    stem = path.rpartition("/")[2].partition(".")[0]
    return stem.removeprefix("test_").removesuffix("_test").removesuffix("Test").strip("_").lower()


def _quoting(section: str, path: str, trust: str, piece: Excerpt) -> Item:
    return Item(section, f"{path}:{piece.start}-{piece.end}", trust, piece.text, quoted=True)
