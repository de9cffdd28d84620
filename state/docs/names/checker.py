"""A name is stale if the repository declared it when the doc gained it, and no longer has it in that role."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ctx_tui.state.code.timeline import Timeline
from ctx_tui.state.code.tokens import digest
from ctx_tui.state.docs.finding import PATH_KINDS, Finding, NameKind
from ctx_tui.state.docs.names.lineage import Lineage, has_words
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.removal import Tracer
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import OldFiles, Present
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.ui_priority import give_way

Mentions = Mapping[Mention, Sequence[int]]
"""Each with its lines."""

_OWNED_BY_A_PROGRAM = (NameKind.FLAG, NameKind.COMMAND, NameKind.SYMBOL)
_CONTEXT_WORDS = 3


@dataclass
class NameReport:
    findings: list[Finding] = field(default_factory=list)
    untold: list[str] = field(default_factory=list)
    """Names that are not here now, and whose past a shallow clone hides."""


class NameChecker:
    def __init__(self, tree: Checkout, head: str = "HEAD") -> None:
        """History ends at `head`."""
        self._tree, self._head, self.now = tree, head, Present(tree)
        self._old: OldFiles | None = None
        self._programs: set[str] | None = None
        self._lineages: dict[str, Lineage] = {}

    def notice(self, changed: Iterable[str]) -> None:
        """For as long as HEAD stays where it is."""
        self.now.notice(changed)
        self._programs = None

    @property
    def old(self) -> OldFiles:
        if self._old is None:
            timeline = Timeline(self._tree.git, self._tree.git.commit_id(self._head))
            self._old = OldFiles(timeline, self.now.source_bytes)
        return self._old

    def lineage(self, doc: str) -> Lineage:
        """Of the file behind a symlink, or the one that an uncommitted rename came from."""
        real = posixpath.relpath(self._tree.real(doc) or self._tree.root / doc, self._tree.root)
        timeline = self.old.timeline
        if timeline.commits and not timeline.blob(real, timeline.last):
            real = next((old for old, new in self.now.renames().items() if new == real), real)
        if real not in self._lineages:
            self._lineages[real] = Lineage(self.old, real, timeline.last)
        return self._lineages[real]

    def is_missing(self, doc: str, mention: Mention) -> bool:
        """The name may be ours, and nothing has it now."""
        give_way()
        return self._may_be_ours(mention) and not RULE_OF[mention.kind].survives(self.now, mention, doc)

    def check(self, doc: str, lines: Sequence[str], mentions: Mentions) -> NameReport:
        report = NameReport()
        missing = [mention for mention in mentions if self.is_missing(doc, mention)]
        if not missing or not self.old.timeline.commits:
            return report
        lineage, timeline = self.lineage(doc), self.old.timeline
        for mention in missing:
            step, doc_then = lineage.entry(mention.written) or (timeline.last, lineage.path_at(timeline.last))
            source = RULE_OF[mention.kind].declarer(self.old.at(step), mention, doc_then)
            if not source and not step and timeline.is_cut and not mention.is_example:
                report.untold.append(mention.name)
            taken = {found.line for found in report.findings if _overlap(found.name, mention.name)}
            places = [line for line in mentions[mention] if line not in taken]
            if source and places and not self._is_out_of_git(mention, source):
                tracer = Tracer(self.now, self.old, doc, lineage, (step, doc_then))
                report.findings += _placed(tracer.finding(mention, source), mention, lines, places)
        report.findings.sort(key=lambda finding: (finding.line, finding.columns))
        return report

    def _may_be_ours(self, mention: Mention) -> bool:
        """Not another program's flag, nor a name that an example takes from another package."""
        owner = mention.owner
        if mention.kind not in _OWNED_BY_A_PROGRAM or not owner:
            return True
        if self._programs is None:
            self._programs = program_names(self.now)
        package = "/".join(owner.split("/")[: 2 if owner.startswith("@") else 1])
        if not self._programs.isdisjoint((package, package.replace("_", "-"))):
            return True
        if mention.kind is NameKind.SYMBOL:
            return bool(self.now.ending_in(f"{owner}/__init__.py"))
        return "." in owner and bool(self.now.ending_in(owner))

    def _is_out_of_git(self, mention: Mention, source: str) -> bool:
        """A path that Git now ignores may be made by a build."""
        return mention.kind in PATH_KINDS and bool(self._tree.git.ignored([source, f"{source}/"]))


def _overlap(one: str, other: str) -> bool:
    return has_words(one, other) or has_words(other, one)


def _placed(
    finding: Finding, mention: Mention, lines: Sequence[str], places: Sequence[int]
) -> Iterator[Finding]:
    """A line that also has the successor tells of the change, and is left out."""
    may_tell = finding.successor and mention.kind not in (NameKind.LINK, NameKind.ANCHOR)
    for line in places:
        text = lines[line - 1]
        rest = text.replace(mention.written, "") if finding.successor in mention.written else text
        rest = rest.replace(mention.name, "") if finding.successor in mention.name else rest
        if may_tell and has_words(rest, finding.successor):
            continue
        columns = _columns(text, replace(mention, name=finding.name))
        yield replace(
            finding,
            line=line,
            columns=columns,
            text=text.strip(),
            context=_context(lines, line, columns[0] if columns else 0),
            rewrite=finding.rewrite if columns else "",
        )


def _columns(text: str, mention: Mention) -> tuple[int, ...]:
    """Where the name stands as the mention spells it, and not inside a longer name."""
    lead, _, tail = mention.written.rpartition(mention.name)
    if mention.kind in PATH_KINDS and not mention.owner:
        before, after = r"(?<![\w/.-])", r"(?![\w-]|/\w|\.\w)"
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
