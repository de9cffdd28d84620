"""Flags and versions that our project never had."""

import re

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import FOR_CONTRIBUTORS
from ctx_tui.state.docs.names.rule import Stray, is_nowhere
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import RepoView

_TELLS_WHAT_IT_NEEDS = re.compile(r"(?i)^readme|install|build")


def stray_flag(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """No code has it in any spelling, and just one flag of ours differs from it in one word."""
    words = mention.name.lstrip("-").split("-")
    if not (words[1:] and re.fullmatch(r"--[\w-]+", mention.name) and is_nowhere(view, mention.name)):
        return None
    stem, is_ours = re.sub(r"(ies|y|s)$", "", words[-1]), bool(mention.owner)
    shapes = ["-".join((*words[:-1], f"{stem}(?:ies|y|s)?"))] + [
        "-".join((*words[:place], "[a-z]+", *words[place + 1 :]))
        for place in (range(len(words)) if is_ours and words[2:] else range(1, len(words) - 1))
    ]
    alike = re.compile(rf"""["'` ](?:--)?({"|".join(shapes)})["'` ]""")
    files = (file for word in {words[0], words[-1]} for file in view.files_with(word))
    flags = sorted({f"--{bare}" for file in files for bare in alike.findall(file.whole_text)})
    meant = [Stray(RULE_OF[mention.kind].declarer(view, mention._replace(name=f), doc), f) for f in flags]
    meant = [stray for stray in meant if stray.source]
    if len(meant) != 1:
        return None
    # A doc that has both means two things by them.
    return Stray(meant[0].source) if view.file(doc).spells(meant[0].successor) else meant[0]


def stray_version(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """It is older than the one that we state."""
    rule = RULE_OF[mention.kind]
    stated = rule.successor(view, mention, doc)
    is_about_us = FOR_CONTRIBUTORS.search(doc) or _TELLS_WHAT_IT_NEEDS.search(doc)
    if mention.is_example or not is_about_us or _numbers(mention.name) >= _numbers(stated):
        return None
    source = rule.declarer(view, mention._replace(name=stated), doc)
    return None if mention.kind is NameKind.IMAGE and "/" in source else Stray(source, stated)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.partition("-")[0])]
