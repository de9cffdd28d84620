"""Every name in a doc, with its line. Text about the past names what is gone on purpose."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.in_examples import Examples
from ctx_tui.state.docs.names.in_prose import in_link, in_prose
from ctx_tui.state.docs.names.in_values import Values
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import FOR_CONTRIBUTORS
from ctx_tui.state.docs.names.rule import is_distinctive
from ctx_tui.state.markup.parts import DocHeading, Passage

_POINTERS = (NameKind.LINK, NameKind.ANCHOR, NameKind.LABEL)
"""These should lead somewhere even from a page about the past."""
_RECORD = re.compile(
    r"(?i)(^|[/_.-])(migrat\w*|upgrad\w*|breaking|deprecat\w*|plans?|rfcs?|keps|proposals?|specs"
    r"|previous|old|compat\w*|compar\w*|differences?|alternatives|why-not|archived?|legacy|roadmap|todo|whats[-_]?new|noteworthy|updates|announc\w*|postmortems?|research"
    r"|investigations/|coming[-_]from"
    r"|historic\w*|introducing|evals?/|spikes?|phase-?\d+|taskmaster|designs?/"
    r"|v\d+(\.[\dx]+)*/|versioned_docs|20\d\d-?\d\d(-?\d\d)?)([/_.-]|(?<=/))"
    r"|[_-](inventory|triage|audit|prd|retro\w*|investigation|findings|analysis|summary|v\d+)\.\w+$"
)
_DATED = re.compile(r"[>*|\s-]*(?:Status|Date|Generated|Created|Authors?)\**(?::| +\|)")
"""It opens a proposal or a report, which holds for its own day."""
_A_PROJECTS_README = re.compile(r"(?i)(?!docs?/)(?:.*/)?readme[^/]*")
_DISOWNED = re.compile(
    r"(?i)\b(?:this (?:doc\w*|page|guide|file)|the \w+ below) (?:is|are|may be) (?:\w+ ){0,2}"
    r"\b(?:out.of.date|outdated|obsolete|deprecated|historical|no longer maintained|not up.to.date)"
)
_BADGE_OF_THE_PAST = re.compile(r"(?i)(?:# .*|(?:<[^<>]*>)*<[^<>]*)>(?:removed|deprecated) in v?\d")
"""In a page's title, or on a line of its own."""
_HEADING_OF_THE_PAST = re.compile(
    r"(?i)\b(?:migrating|upgrading|(?:migrat\w+|upgrade) (?:from|guide|to|notes?|path|steps)|to migrate"
    r"|breaking (?:\w+ )?change|deprecat\w+|removed|legacy|what.s new|what happened|release notes"
    r"|(?:version|release|project|short|brief) history|change ?log(?:\W*$|:| for| of))|\d migration"
    r"|^\W*+(?:(?:recent |latest )?(?:migration|breaking|changes|news|history)(?:\W*$|:)"
    r"|old\b|before(?:\W*$|:| \(| v?\d)"
    r"|(?:version |v)\d+\.\d|[\d.]+\.0\b|\d+\.\d[\w.-]*+(?:\W*$|\W+\d| [(\u2013\u2014-]|\]))"
)
"""A number that a title follows is a section's, unless it ends in zero."""
_HEADING_OF_NEEDS = re.compile(
    r"(?i)install|requi|set.?up|start|build|compil|develop|contribut|support|compat|environ|depend|overview"
    r"|msrv|version|source|stack"
)
_OF_THE_PAST = re.compile(
    r"\b(?:deprecated|renamed|no longer|not \w+ any ?more|formerly|previously|legacy|obsolete|superseded"
    r"|used to (?:be|have)|the old|older|removed in|replaces|replaced|prior to"
    r"|(?:before|until) (?:v?\d|version)|(?:was|were|been) (?:extracted|integrated|merged|split|folded)"
    r"|(?:was|were|been|is|are|now) (?:removed|replaced|dropped|deleted|retired|gone|moved)"
    r"|(?:was|were|now) called(?= +[\[`*\"])|removed(?=:)|there is no(?= (?:\w+ )?`)"
    r"|(?:removed|deleted|dropped|retired)(?= +`)|(?:accepted|kept) (?:and|but) ignored"
    r"|v\d+ call(?:s|ed)|earlier versions?|(?:lower|earlier) than|does not exist|backwards?.compat\w*"
    r"|similar(?:ly)? to(?! (?:\S+ ){0,2}own\b| our\b)|unlike|equivalent (?:to|of)|inspired by"
    r"|(?:do not|don.t|never) (?:\w+ ){0,2}(?:use|add|reintroduce|restore|recreate|bring)|still contain\w*)\b"
)
"""Or of another tool, or of what must not come back."""
_OPENS_AN_OLD_EXAMPLE = re.compile(
    r"(?m)(?:^[^\w\n]*+|(?:#|//) *)(?:before|old|bad|wrong|don.t|deprecated|instead of)\b|❌"
)
_LINK_DEFINITION = re.compile(r" {0,3}\[[^\]^][^\]]*\]: +<?([^\s>]+)")
_ITEM = re.compile(r"[-*+] |\d+\. ")
_TO_DO = re.compile(r"\s*[-*+] \[ \] (?:Add|Update|Remove|Delete|Rename|Move|Create|Implement|Replace)\b")
_TO_CREATE = re.compile(
    r"\b(?:[Cc]reate (?:an? |the |your own )?(?:new )?(?:file )?(?:named |called )?"
    r"|resulting |will (?:create|generate)(?: \w+){0,2} (?:at|in|under) )`+([^`]+)`"
)
_PAST_DIRECTIVE = re.compile(r"(?:\.\. |[`:]{3}\{)(?:version-?(?:changed|removed)|deprecated)")


def mentions_in(
    path: str, lines: Sequence[str], headings: Sequence[DocHeading], passages: Sequence[Passage]
) -> dict[Mention, list[int]]:
    """In the order in which the roles of one name should be tried."""
    found: dict[Mention, list[int]] = {}
    past = _lines_of_the_past(path, lines, headings)
    defined = list(_in_link_definitions(lines, passages))
    targets = {mention for _, mention, _ in defined}
    readers_own = {name for line in lines if "`" in line for name in _TO_CREATE.findall(line)}
    for line, mention, is_past in (*_placed(path, lines, passages), *defined):
        if mention.kind is NameKind.PATH and (mention.name in readers_own or not mention.name.strip("./")):
            continue
        if mention.kind is NameKind.VERSION and not _may_state_needs(line, lines, headings):
            mention = mention._replace(is_example=True)
        if mention in targets and mention.written not in unquote(lines[line - 1]):
            continue  # it is corrected where it is defined
        if mention.kind in _POINTERS or not (is_past or line in past):
            places = found.setdefault(mention, [])
            places += [] if line in places else [line]
    return found


def _may_state_needs(line: int, lines: Sequence[str], headings: Sequence[DocHeading]) -> bool:
    """Elsewhere, a version is what one feature needs."""
    above = [heading for heading in headings if heading.start <= line]
    around = (
        each for n, each in enumerate(above) if all(each.level < later.level for later in above[n + 1 :])
    )
    is_in_place = len(above) < 2 or any(_HEADING_OF_NEEDS.search(each.title) for each in around)
    return is_in_place and not lines[line - 1].startswith("|")


def _in_link_definitions(
    lines: Sequence[str], passages: Sequence[Passage]
) -> Iterator[tuple[int, Mention, bool]]:
    taken = {line for passage in passages for line in range(passage.start, passage.end + 1)}
    for number, line in enumerate(lines, 1):
        if number not in taken and (definition := _LINK_DEFINITION.match(line)):
            yield from ((number, mention, False) for mention in in_link(definition[1]))


def _lines_of_the_past(path: str, lines: Sequence[str], headings: Sequence[DocHeading]) -> set[int] | range:
    is_disowned = _DISOWNED.search(" ".join(lines[:12])) or any(map(_BADGE_OF_THE_PAST.match, lines[:12]))
    is_dated = any(map(_DATED.match, lines[:8])) and not _A_PROJECTS_README.fullmatch(path)
    if is_disowned or is_dated or _RECORD.search(path):
        return range(len(lines) + 1)
    past: set[int] = set()
    for place, heading in enumerate(headings):
        title = heading.title
        is_a_name = re.fullmatch(r"`[^`]+`", title) or (title.isidentifier() and is_distinctive(title))
        opening = " ".join(lines[heading.end : heading.end + 2]).lower()[:60] if is_a_name else ""
        if _HEADING_OF_THE_PAST.search(title) or _OF_THE_PAST.search(opening):
            later = (other.start for other in headings[place + 1 :] if other.level <= heading.level)
            past.update(range(heading.start, next(later, len(lines) + 1)))
    for index, line in enumerate(lines):
        if ("::" in line or "{" in line) and _PAST_DIRECTIVE.search(line):
            past.update(range(index + 1, index + 5))
        elif "[ ]" in line and _TO_DO.match(line):
            past.add(index + 1)
    return past


def _placed(
    path: str, lines: Sequence[str], passages: Sequence[Passage]
) -> Iterator[tuple[int, Mention, bool]]:
    blocks = (lines[each.start - 1 : each.end] for each in passages if each.language is not None)
    code = "\n".join(line[:500] for block in blocks for line in block)
    examples = Examples(code, is_for_contributors=bool(FOR_CONTRIBUTORS.search(path)))
    lead, values, is_listed_as_past = "", Values(), False
    for passage in passages:
        own = lines[passage.start - 1 : passage.end]
        if passage.language is None:
            lead = " ".join(line.strip() for line in own)
            stated = values.mentions(lead, "".join(lines[passage.end : passage.end + 1]))
            named = (_with_package(each, examples) for each in in_prose(passage, lead, examples.types))
            if not _ITEM.match(lead):
                is_listed_as_past = False
            yield from _in_passage(passage, own, lead, [*named, *stated], is_listed_as_past)
            if lead.rstrip("*").endswith(":") and not _ITEM.match(lead):
                is_listed_as_past = bool(_OF_THE_PAST.search(lead.rpartition(". ")[2].lower()))
            continue
        texts = [lead[-200:], lines[passage.start - 2], *own]
        opening = "\n".join(text[:200] for text in texts).lower()
        is_past = bool(_OF_THE_PAST.search(lead.lower()) or _OPENS_AN_OLD_EXAMPLE.search(opening))
        may_tell = _OF_THE_PAST.search("\n".join(own).lower())
        for index, mention in examples.mentions([line[:500] for line in own], passage.language):
            tells = may_tell and _OF_THE_PAST.search(own[index].lower())
            yield passage.start + index, mention, is_past or bool(tells)
        lead = ""


def _with_package(mention: Mention, examples: Examples) -> Mention:
    """A bare name belongs to the package that the doc's examples take it from."""
    is_bare = mention.kind in (NameKind.SYMBOL, NameKind.KEY) and not mention.owner
    package = examples.packages.get(mention.name) if is_bare else None
    return mention._replace(kind=NameKind.SYMBOL, owner=package) if package else mention


def _blanked(words: re.Match[str]) -> str:
    """In a name such as `dev-legacy`, they tell nothing of the past."""
    return " " * len(words[0])


def _in_passage(
    passage: Passage, own: Sequence[str], text: str, found: Sequence[Mention], is_listed_as_past: bool
) -> Iterator[tuple[int, Mention, bool]]:
    mentions, whole = dict.fromkeys(found), text
    ends = None
    if mentions and _OF_THE_PAST.search(text := text.lower()):
        ends = [stop.end() for stop in re.finditer(r"[.!?] (?=[A-Z`\[*])", whole)]
        text = re.sub(r"(`+)[^`]+\1|\]\([^)]*\)", lambda quoted: _OF_THE_PAST.sub(_blanked, quoted[0]), text)
    for mention in mentions:
        holding = [n for n, line in enumerate(own) if mention.written in line] or [
            n for n, line in enumerate(own) if mention.name in line
        ]
        is_past = False
        if ends is not None:  # the sentence, and the next, which may say that it is gone
            place = bisect_right(ends, max(whole.find(mention.name), 0))
            bounds = [0, *ends, len(text), len(text)]
            is_past = bool(_OF_THE_PAST.search(text[bounds[place] : bounds[place + 2]]))
        for index in holding or [0]:
            yield passage.start + index, mention, is_past or is_listed_as_past
