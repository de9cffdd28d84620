"""A name is stale if the repository declared it when the doc gained it, and no longer has it in that role."""

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

from ctx_tui.state.code.timeline import Timeline
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs.finding import PATH_KINDS, NameKind, StaleName
from ctx_tui.state.docs.names.afterlife import Afterlife
from ctx_tui.state.docs.names.answers import CachedAnswers
from ctx_tui.state.docs.names.entries import Entries
from ctx_tui.state.docs.names.lineage import Lineage, has_words
from ctx_tui.state.docs.names.links import is_this_repository, link_target, pages_made_from
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import path_in
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.removal import Tracer
from ctx_tui.state.docs.names.rule import is_in_unsearched_source
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.strays import STRAY_OF, stray_name
from ctx_tui.state.docs.names.views import BeforeChange, Ever, OldFiles, Present
from ctx_tui.state.markup.editing import replaced
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.ui_priority import give_way

Mentions = Mapping[Mention, Sequence[int]]
"""Each with its lines."""

_OWNED_BY_A_PROGRAM = (NameKind.FLAG, NameKind.COMMAND, NameKind.SYMBOL)
_WORDS_OF_CODE = (NameKind.SYMBOL, NameKind.MEMBER, NameKind.KEY, NameKind.VARIABLE, NameKind.FLAG)
_LINKS = (NameKind.LINK, NameKind.ANCHOR)
_CONTEXT_WORDS = 3
_MANY_ROUTES = 3
_A_HABIT, _A_HABIT_OF_GUESSES = 5, 20


@dataclass
class NameReport:
    findings: list[StaleName] = field(default_factory=list)
    untold: list[str] = field(default_factory=list)
    """Names that are not here now, and whose past a shallow clone hides."""


class NameChecker:
    def __init__(self, tree: Checkout, cache: Cache, head: str = "HEAD") -> None:
        """History ends at `head`."""
        self._tree, self._head, self.now = tree, head, Present(tree)
        self.answers = CachedAnswers(self.now, cache, head)
        self._old: OldFiles | None = None
        self._lineages: dict[str, Lineage] = {}

    def notice(self, changed: Collection[str]) -> None:
        """For as long as HEAD stays where it is."""
        self.now.notice(changed)
        self.answers.notice(changed)

    @property
    def old(self) -> OldFiles:
        if self._old is None:
            timeline = Timeline(self._tree.git, self._tree.git.commit_id(self._head))
            self._old = OldFiles(timeline, self.now.source_bytes)
        return self._old

    def committed_as(self, doc: str) -> str:
        """The file behind a symlink, or the one that an uncommitted rename came from."""
        real = posixpath.relpath(self._tree.real(doc) or self._tree.root / doc, self._tree.root)
        renames = self.now.renames() if real in self.now.changed() and self._tree.git.commit_id() else {}
        return next((old for old, new in renames.items() if new == real), real)

    def lineage(self, committed_doc: str) -> Lineage:
        if committed_doc not in self._lineages:
            self._lineages[committed_doc] = Lineage(self.old, committed_doc, self.old.timeline.last)
        return self._lineages[committed_doc]

    def missing(self, doc: str, mentions: Iterable[Mention]) -> list[Mention]:
        """The names that may be ours, and that nothing has now."""
        ours = [mention for mention in mentions if self._may_be_ours(mention)]
        # What plainly is a module's member need not be tried in its other roles.
        alive = {m.written for m in ours if _is_cheap_to_find(m) and self._ask("declarer", m, doc)}
        return [m for m in ours if m.written not in alive and not self._ask("survives", m, doc)]

    def _ask(self, question: Literal["declarer", "survives"], mention: Mention, doc: str) -> object:
        give_way()
        rule = RULE_OF[mention.kind]
        ask = rule.declarer if question == "declarer" else rule.survives
        return self.answers.of_the_present(_key(question, mention, doc), lambda: ask(self.now, mention, doc))

    def survived(self, before: BeforeChange, mention: Mention, doc: str, doc_then: str) -> bool:
        """Whether a name that is missing was alive before a change. Mostly, no code is searched for that."""
        if doc == doc_then and self.answers.held_before(_key("survives", mention, doc), before):
            return False
        return RULE_OF[mention.kind].survives(before, mention, doc_then)

    def check(self, doc: str, lines: Sequence[str], mentions: Mentions) -> NameReport:
        report, missing = NameReport(), self.missing(doc, mentions)
        missing = _without_unknown_routes(missing, mentions)
        if not missing:
            return report
        committed, entries = self.committed_as(doc), Entries(lines, mentions, set(missing))
        origins = {
            mention: self.answers.of_the_past(
                (committed, *mention), partial(self._origin, committed, mention)
            )
            for mention in missing
        }
        for mention in sorted(missing, key=lambda each: not origins[each][2]):  # a removal says the most
            step, doc_then, source, is_hidden = origins[mention]
            lingers = (source or is_hidden) and self._lingers(mention, source)
            if lingers and not (source and mention.kind is NameKind.FLAG):
                continue
            if is_hidden and not mention.is_example:
                report.untold.append(mention.name)
            taken = {found.line for found in report.findings if _overlap(found.name, mention.name)}
            places = [line for line in mentions[mention] if line not in taken]
            if mention.kind is NameKind.DRAWN and _is_in_a_lost_folder(mention, report.findings):
                continue
            is_listed = any(entries.lists_as_ours(mention, line) for line in places)
            if source and places and not self._ask("declarer", mention, doc):
                finding = self._finding(doc, committed, mention, (step, doc_then), source, is_listed)
            elif not source and places and mention.kind in STRAY_OF:
                find = partial(stray_name, self.now, mention, doc, is_listed)
                finding = self._kept(("stray", doc), mention, find, version=str(is_listed))
            else:
                continue
            # A flag that was plainly renamed is gone, though its variable may keep the old name.
            if not finding or (lingers and not finding.successor) or self._is_built(mention, finding):
                continue
            if source or not self._works_in_a_copy(mention, doc, lines[places[0] - 1]):
                report.findings += _placed(finding, mention, lines, places)
        report.findings = sorted(_without_habits(report.findings), key=lambda f: (f.line, f.columns))
        return report

    def _lingers(self, mention: Mention, source: str) -> bool:
        def ask() -> bool:
            if mention.kind in _WORDS_OF_CODE and is_in_unsearched_source(self.now, mention.name):
                return True
            return RULE_OF[mention.kind].lingers(self.now, mention, source)

        return self.answers.of_the_present(("lingers", *mention, source), ask)

    def _origin(self, doc: str, mention: Mention) -> tuple[int, str, str, bool]:
        """When the doc gained the name, its path then, what declared the name, and if a cut hides that."""
        lineage, timeline = self.lineage(doc), self.old.timeline
        if not timeline.commits:
            return 0, doc, "", False
        step, doc_then = lineage.entry(mention.written) or (timeline.last, lineage.path_at(timeline.last))
        then = self.old.at(step)
        source = RULE_OF[mention.kind].declarer(then, mention, doc_then)
        is_bare_file = mention.kind is NameKind.PATH and "." not in source[1:] and then.is_file(source)
        if is_bare_file and not then.file(source).has_text:
            source = ""  # a built program that was once committed
        if not source and mention.kind is NameKind.LINK and not (timeline.is_cut and not step):
            return self._last_seen(doc, mention) or (step, doc_then, "", False)
        return step, doc_then, source, not source and not step and timeline.is_cut

    def _last_seen(self, doc: str, mention: Mention) -> tuple[int, str, str, bool] | None:
        """A link is as dead if its file went before the link was written, or came only afterwards."""
        timeline = self.old.timeline
        target = mention.name if mention.owner else link_target(Ever(timeline), doc, mention.name)
        for step in [step - 1 for step in timeline.steps_of(target)[-1:] if step]:
            if RULE_OF[mention.kind].declarer(self.old.at(step), mention, doc) == target:
                return step, doc, target, False
        return None

    def _finding(
        self, doc: str, committed: str, mention: Mention, entry: tuple[int, str], source: str, is_listed: bool
    ) -> StaleName | None:
        def trace() -> StaleName | None:
            tracer = Tracer(self.now, self.old, doc, self.lineage(committed), entry)
            removal = tracer.removal(mention, entry[0], source)
            finding = tracer.finding(mention, removal)
            lives_on = Afterlife(tracer, mention, removal).is_likely(finding.successor, is_listed)
            return None if lives_on else finding

        # Any uncommitted file may hold the successor.
        version = digest([self.answers.history(), committed, str(is_listed), *sorted(self.now.changed())])
        return self._kept(("finding", doc), mention, trace, version)

    def _kept(
        self,
        question: tuple[str, str],
        mention: Mention,
        find: Callable[[], StaleName | None],
        version: str = "",
    ) -> StaleName | None:
        def as_json() -> dict[str, Any]:
            return vars(finding) if (finding := find()) else {}

        fields = self.answers.of_the_present((*question, *mention), as_json, version)
        return replace(StaleName(**fields), kind=mention.kind, columns=()) if fields else None

    def _may_be_ours(self, mention: Mention) -> bool:
        """Not another program's flag, nor a name that an example takes from another package."""
        owner = mention.owner
        if mention.kind is NameKind.PARAMETER and "." in owner:
            return bool(self.now.ending_in(f"{owner.partition('.')[0]}/__init__.py"))
        if mention.kind not in _OWNED_BY_A_PROGRAM or not owner:
            return True
        programs = self.answers.of_the_present("programs", lambda: sorted(program_names(self.now)))
        package = "/".join(owner.split("/")[: 2 if owner.startswith("@") else 1])
        if mention.kind is NameKind.SYMBOL and owner.startswith("."):
            return False  # a file beside the example
        if package in programs or package.replace("_", "-") in programs:
            return True
        if mention.kind is NameKind.SYMBOL:
            is_our_home = "/" in owner and owner[0] != "@" and is_this_repository(self.now, owner)
            return is_our_home or bool(self.now.ending_in(f"{owner}/__init__.py"))
        return "." in owner and bool(self.now.ending_in(owner))

    def _is_built(self, mention: Mention, finding: StaleName) -> bool:
        """A path that Git now ignores may be made by a build."""
        if mention.kind not in PATH_KINDS:
            return False
        paths = filter(None, (finding.source, path_in(posixpath.dirname(finding.doc), mention.name)))
        return any(self._tree.git.ignored([path, f"{path}/"]) for path in paths)

    def _works_in_a_copy(self, mention: Mention, doc: str, line: str) -> bool:
        """The link is written for a page that is made from this one."""

        def ask() -> bool:
            copies = pages_made_from(self.now, doc, line)
            return any(RULE_OF[mention.kind].declarer(self.now, mention, copy) for copy in copies)

        return mention.kind in _LINKS and self.answers.of_the_present(("copied", doc, *mention, line), ask)


def _key(question: str, mention: Mention, doc: str) -> tuple[object, ...]:
    return (question, *mention, doc if RULE_OF[mention.kind].is_relative else "")


def _is_cheap_to_find(mention: Mention) -> bool:
    return mention.kind is NameKind.MEMBER and mention.owner.islower() and not mention.is_example


def _without_unknown_routes(missing: list[Mention], mentions: Iterable[Mention]) -> list[Mention]:
    """If none of a doc's many links from the root leads anywhere, its site has routes that we cannot read."""
    links = (mention for mention in mentions if mention.kind is NameKind.LINK)
    routes = {link for link in links if link.name[0] == "/" and "." not in posixpath.basename(link.name)}
    is_unknown = len(routes) >= _MANY_ROUTES and routes.issubset(missing)
    return [mention for mention in missing if mention not in routes] if is_unknown else missing


def _without_habits(findings: list[StaleName]) -> list[StaleName]:
    """Many names of one kind that never led anywhere are a convention that we cannot read, and no slips."""
    strays = [f for f in findings if f.never_worked and f.kind is not NameKind.MEMBER]
    unexplained = [f for f in strays if f.kind is NameKind.ANCHOR or not f.successor]
    habits = {*_of_crowded_kinds(unexplained, _A_HABIT), *_of_crowded_kinds(strays, _A_HABIT_OF_GUESSES)}
    return [finding for finding in findings if finding not in habits]


def _of_crowded_kinds(findings: list[StaleName], names: int) -> list[StaleName]:
    sizes = Counter(kind for kind, _ in {(f.kind, f.name) for f in findings})
    return [finding for finding in findings if sizes[finding.kind] >= names]


def _is_in_a_lost_folder(drawn: Mention, findings: Iterable[StaleName]) -> bool:
    """One alarm is enough for all that a drawing shows in it."""
    return any(f.kind is NameKind.DRAWN and drawn.owner.startswith(f"{f.subject}/") for f in findings)


def _overlap(one: str, other: str) -> bool:
    return has_words(one, other) or has_words(other, one)


def _placed(
    finding: StaleName, mention: Mention, lines: Sequence[str], places: Sequence[int]
) -> Iterator[StaleName]:
    """A line that also has the successor tells of the change, and is left out."""
    may_tell = finding.successor and mention.kind not in _LINKS
    for line in places:
        text = lines[line - 1]
        rest = text.replace(mention.written, "") if finding.successor in mention.written else text
        rest = rest.replace(mention.name, "") if finding.successor in mention.name else rest
        if may_tell and has_words(rest, finding.successor):
            continue
        columns = _columns(text, mention._replace(name=finding.name))
        spans = (range(column, column + len(finding.name)) for column in columns)
        new = finding.rewrite or finding.guess
        fits = new and columns and all(replaced(finding.doc, lines, line - 1, span, new) for span in spans)
        yield replace(
            finding,
            line=line,
            columns=columns,
            text=text.strip(),
            context=_context(lines, line, columns[0] if columns else 0),
            rewrite=finding.rewrite if fits else "",
            guess=finding.guess if fits else "",
        )


def _columns(text: str, mention: Mention) -> tuple[int, ...]:
    """Where the name stands as the mention spells it, and not inside a longer name."""
    lead, _, tail = mention.written.rpartition(mention.name)
    if mention.kind in PATH_KINDS and not mention.owner:
        suffix = r"(?!rst>?$)" if mention.kind is NameKind.LINK else ""  # a toctree may add it
        before, after = r"(?<![\w/.-])", rf"(?![\w-]|/\w|\.{suffix}\w)"
    else:
        before, after = r"(?<![\w-])", r"(?![\w]|-\w)"
    start = re.escape(lead) if lead[:1] == "#" else before + re.escape(lead)
    pattern = rf"{start}({re.escape(mention.name)}){re.escape(tail) or after}"
    return tuple(match.start(1) for match in re.finditer(pattern, text))


def _context(lines: Sequence[str], line: int, column: int) -> str:
    before = " ".join((*lines[max(line - 3, 0) : line - 1], lines[line - 1][:column]))
    after = " ".join((lines[line - 1][column:], *lines[line : line + 2]))
    words = re.findall(r"\w+", before)[-_CONTEXT_WORDS:] + re.findall(r"\w+", after)[: _CONTEXT_WORDS + 1]
    return digest(words)[:12]
