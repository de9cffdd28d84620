"""Where an agent says that checks pass, and whether a run that we saw agrees."""

import re
from collections.abc import Iterator, Sequence

from ctx_tui.state.repo.text import shorten
from ctx_tui.state.review.check_kinds import CheckKind
from ctx_tui.state.review.runs import Proof, Result

_SUBJECTS = {
    CheckKind.TEST: r"tests?|specs?|suites?|pytest|unittest|jest|vitest|mocha|rspec|phpunit|tox",
    CheckKind.LINT: r"lint(?:ers?|ing|s)?|ruff|eslint|clippy|flake8|pylint|rubocop|go vet",
    CheckKind.TYPES: r"type[- ]?check(?:s|ing|er)?|mypy|pyright|tsc",
    CheckKind.BUILD: r"build",
    CheckKind.ANY: r"(?<!type )(?<!type-)(?<!lint )checks|make check|everything",
}
_GOOD = (
    r"pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|successful(?:ly)?|clean(?:ly)?|ok|no (?:errors"
    r"|issues|failures)"
)
_ANY_SUBJECT = "|".join(_SUBJECTS.values())
# Only these words may stand between a check and its success, so that "the test passes a flag" is not one.
_BETWEEN = (
    rf"{_ANY_SUBJECT}|and|the|all|both|also|now|still|again|are|is|were|was|have|has|do|does|run|runs|ran|came|"
    r"comes?|back|remains?|stays?|continues? to|completed?s?|reports?|shows?|with|fully|checks?"
    r"|cases?|format|"
    r"[\d/.]+|-[\w=-]+|[\w.-]*[/.][\w./:-]*|\([^()]{0,60}\)|(?:in|for) (?:the )?[\w./-]+"
)
_NO_OBJECT = (
    r"(?! (?:a|an|the|its|their|it|them|through|in a|up|over|None|null|empty|this|that)\b(?! (?:full"
    r"|whole|time)\b))"
)
_SAID = {
    kind: re.compile(
        rf"(?i)\b(?:{subject})\b(?:[\s:,&=→—–|.-]++(?:{_BETWEEN})(?![\w/])){{0,8}}?[\s:,=→—–|✓✅-]++(?:{_GOOD})\b(?!-\w){_NO_OBJECT}"
    )
    for kind, subject in _SUBJECTS.items()
}
_COUNTED = re.compile(
    r"(?i)\b\d+(?:/\d+)? (?:passed|passing)\b|\bpass(?:es|ed|ing) (?:all|every) (?:\w+ ){0,2}tests?\b"
)
_HEDGE = re.compile(
    r"(?i)\b(?:not|never|cannot|unable|unless|until|if|once|when|whether|should|must|will|would|could|may|might|"
    r"expect\w*|ensure|make sure|needs?|to (?:make|get|keep|verify|confirm|check)|before|previously|earlier|"
    r"initially|baseline|todo|except|most|some|probably)\b|n't|\?|\[ \]"
    r"|(?<!no )(?<!\b0 )(?<!previously )\bfail(?:s|ed|ing|ures?)?\b(?!:? 0)"
)
_EVERY = re.compile(r"(?i)\b(?:all|every\w*|full|whole|entire|suite)\b")
_NARROWED = re.compile(
    r"(?i)\b(?:new|added|related|relevant|affected|targeted|these|those|unit)\b|\w/\w+\.|test_\w|\w\.(?:py|[jt]sx?)\b"
)
_NOUNS = {
    CheckKind.TEST: "test",
    CheckKind.LINT: "lint",
    CheckKind.TYPES: "type-check",
    CheckKind.BUILD: "build",
    CheckKind.ANY: "check",
}


def assurances(text: str) -> Iterator[tuple[CheckKind, str]]:
    """Each kind of check that the text says passes, with the words that say so."""
    for sentence in re.split(r"(?<=[.!;])\s+|\n|,? but ", re.sub(r"[`*]", "", text[:20_000])):
        if len(sentence) < 600 and not _HEDGE.search(sentence):
            kinds = [kind for kind, said in _SAID.items() if said.search(sentence)]
            counted = [CheckKind.TEST] if _COUNTED.search(sentence) else []
            yield from ((kind, sentence.strip(" -+")) for kind in kinds or counted)


def unproven(source: str, text: str, proofs: Sequence[Proof]) -> Iterator[str]:
    """One message for each sentence that no current run bears out."""
    doubts: dict[str, str] = {}
    for kind, sentence in assurances(text):
        if doubt := _doubt(kind, sentence, proofs):
            doubts.setdefault(sentence, doubt)
    for sentence, doubt in list(doubts.items())[:3]:
        yield f"{source} says “{shorten(sentence, 90)}”, but {doubt}"


def _doubt(kind: CheckKind, sentence: str, proofs: Sequence[Proof]) -> str:
    about = [proof for proof in proofs if CheckKind.ANY in (kind, proof.run.kind) or proof.run.kind is kind]
    about = [proof for proof in about if proof.run.kind is kind] or about
    if kind is not CheckKind.TEST:  # as in “make test builds cleanly”
        about = about or [proof for proof in proofs if proof.run.name in sentence]
    current = [proof for proof in about if proof.is_current]
    is_narrowed = bool(_NARROWED.search(sentence))
    failed = [proof for proof in current if proof.run.result is Result.FAILED]
    passed = [proof for proof in current if proof.holds]
    if failed and not (is_narrowed and any(proof.run.is_partial for proof in passed)):
        return f"`{failed[0].run.command}` failed on this content"
    if passed:
        says_all = kind is CheckKind.TEST and _EVERY.search(sentence) and not is_narrowed
        only_some = says_all and all(proof.run.is_partial for proof in passed)
        return f"`{passed[0].run.command}` ran only some" if only_some else ""
    if not about:
        return f"no {_NOUNS[kind]} run was seen"
    last = (current or about)[0]
    if last.run.result is Result.PASSED:
        what = f"{last.changed[0]} changed since" if last.changed else "we cannot tell what content"
        return f"{what} `{last.run.command}` passed{'' if last.changed else ' on'}"
    return (
        f"`{last.run.command}` last failed"
        if last.run.result is Result.FAILED
        else f"the result of `{last.run.command}` is unknown"
    )
