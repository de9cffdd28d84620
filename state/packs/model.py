"""A pack, and its two forms."""

import hashlib
import json
import math
import re
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property

from ctx_tui.state.repo import records
from ctx_tui.state.repo.records import Json
from ctx_tui.state.repo.text import one_line, safe

ESTIMATE = "characters / 4"


class PackSection(StrEnum):
    """In the order of a pack."""

    IDENTITY_AUTHORITY = "identity_authority"
    WARNINGS = "warnings"
    GOALS = "goals"
    COMPONENTS = "components"
    INTERFACES = "interfaces"
    CONVENTIONS = "conventions"
    DECISIONS = "decisions"
    CONSTRAINTS = "constraints"
    RISKS = "risks"
    RECENT_CHANGES = "recent_changes"
    TESTS = "tests"
    CONFLICTS = "conflicts"
    UNKNOWNS = "unknowns"
    EVIDENCE = "evidence"
    EXCLUSIONS = "exclusions"


class SectionStatus(StrEnum):
    PRESENT = "present"
    UNKNOWN = "unknown"
    NONE = "none"


SECTIONS = tuple(PackSection)

_RECORDED_BY_PEOPLE = (PackSection.GOALS, PackSection.CONVENTIONS, PackSection.DECISIONS, PackSection.RISKS)
"""That nobody wrote one down does not show that there is none."""


def tokens(characters: int) -> int:
    return math.ceil(characters / 4)


@dataclass(frozen=True)
class PackItem:
    section: PackSection
    source: str
    trust: str
    text: str
    quoted: bool = False
    """Code, or text with a structure of its own, which Markdown shows in a fence."""
    cites: tuple[str, ...] = ()
    """The paths that it draws on, by which a saved pack is checked."""
    revision: str = ""
    """For a claim, the id of the revision that it quotes."""

    def markdown(self) -> str:
        label = f"[{self.trust}] {one_line(self.source)}"
        if not self.quoted and "\n" not in self.text:
            return f"- {label}: {self.text}"
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`+", self.text + "`")))
        return f"- {label}\n{fence}\n{self.text}\n{fence}"


@dataclass(frozen=True)
class Exclusion:
    section: PackSection
    source: str
    reason: str


@dataclass(frozen=True)
class Pack:
    task: str
    budget: int
    repository: str
    """The root commit."""
    head: str
    files: tuple[str, ...]
    items: tuple[PackItem, ...]
    excluded: tuple[Exclusion, ...]

    def items_in(self, section: PackSection) -> list[PackItem]:
        return [item for item in self.items if item.section == section]

    def status(self, section: PackSection) -> SectionStatus:
        if self.items_in(section) or {
            PackSection.EVIDENCE: self.files,
            PackSection.EXCLUSIONS: self.excluded,
        }.get(section):
            return SectionStatus.PRESENT
        withheld = any(exclusion.section == section for exclusion in self.excluded)
        return SectionStatus.UNKNOWN if withheld or section in _RECORDED_BY_PEOPLE else SectionStatus.NONE

    @cached_property
    def id(self) -> str:
        return f"k-{hashlib.sha256(json.dumps(asdict(self), sort_keys=True).encode()).hexdigest()[:16]}"

    @cached_property
    def size(self) -> int:
        """In tokens, of the longer form with its line end. The budget stands in for this very number."""
        return tokens(
            1 + max(len(self._markdown("k" * 18, self.budget)), len(self._json("k" * 18, self.budget)))
        )

    def markdown(self) -> str:
        return self._markdown(self.id, self.size)

    def json(self) -> str:
        return self._json(self.id, self.size)

    def section_markdown(self, section: PackSection) -> str:
        lines = [item.markdown() for item in self.items_in(section)]
        if section == PackSection.EVIDENCE and self.files:
            lines.append(f"- [inferred] The likeliest files, in order: {one_line(', '.join(self.files))}")
        if section == PackSection.EXCLUSIONS:
            for reason in dict.fromkeys(exclusion.reason for exclusion in self.excluded):
                lines.append(
                    f"- {reason}: "
                    + one_line(", ".join(e.source for e in self.excluded if e.reason == reason))
                )
        return "\n".join((f"## {section}: {self.status(section)}", *lines))

    def _markdown(self, name: str, size: int) -> str:
        heading = f"# Pack {name}\nTask: {self.task}\n{size} of {self.budget} tokens ({ESTIMATE})"
        text = "\n\n".join((heading, *map(self.section_markdown, SECTIONS)))
        return "\t".join(map(safe, text.split("\t")))  # tabs are part of the code

    def _json(self, name: str, size: int) -> str:
        def item(found: PackItem) -> Json:
            return {"source": found.source, "trust": found.trust, "text": found.text}

        sections = [
            {"id": s, "status": self.status(s), "items": list(map(item, self.items_in(s)))} for s in SECTIONS
        ]
        sections[-1]["items"] = [{"source": e.source, "reason": e.reason} for e in self.excluded]
        about = {
            "schema": 1,
            "id": name,
            "task": self.task,
            "budget": self.budget,
            "tokens": size,
            "estimate": ESTIMATE,
        }
        whole = {**about, "files": [{"path": path} for path in self.files], "sections": sections}
        text = json.dumps(whole, ensure_ascii=False, separators=(",", ":"))
        return re.sub("[\x7f-\x9f\u2028\u2029\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)

    @classmethod
    def from_stored(cls, fields: object) -> "Pack":
        texts = {name: records.field(fields, name, str) for name in ("task", "repository", "head")}
        return cls(
            **texts,
            budget=records.field(fields, "budget", int),
            files=records.strings(fields, "files"),
            items=tuple(
                PackItem(
                    **item
                    | {"section": PackSection(item["section"]), "cites": records.strings(item, "cites")}
                )
                for item in records.field(fields, "items", list)
            ),
            excluded=tuple(
                Exclusion(**each | {"section": PackSection(each["section"])})
                for each in records.field(fields, "excluded", list)
            ),
        )
