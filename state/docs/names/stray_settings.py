"""Flags, targets and versions that our project never had."""

import re

from ctx_tui.state.code.targets import RUNNERS
from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import FOR_CONTRIBUTORS
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import STAND_IN, Stray, is_nowhere
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.views import RepoView


def stray_flag(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """No code has it in any spelling, and just one flag of ours differs from it in one word."""
    words = mention.name.lstrip("-").split("-")
    if not words[1:] or any(view.files_with(mention.name, *Part)):
        return None
    stem, is_ours = re.escape(words[-1].removesuffix("s")), bool(mention.owner)
    shapes = ["-".join((*words[:-1], f"{stem}s?"))] + [
        "-".join((*words[:place], "[a-z]+", *words[place + 1 :]))
        for place in (range(len(words)) if is_ours and words[2:] else range(1, len(words) - 1))
    ]
    alike = re.compile(rf"""["'` ](?:--)?({"|".join(shapes)})["'` ]""")
    files = (file for word in {words[0], words[-1]} for file in view.files_with(word))
    flags = sorted({f"--{bare}" for file in files for bare in alike.findall(file.whole_text)})
    meant = [Stray(RULE_OF[mention.kind].declarer(view, mention._replace(name=f), doc), f) for f in flags]
    meant = [stray for stray in meant if stray.source]
    return meant[0] if len(meant) == 1 else None


def stray_target(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """A guide for contributors tells of our own targets."""
    runner = RUNNERS[mention.owner]
    paths = [path for path in view.named(runner.name, runner.owns) if "/" not in path]
    is_plain = mention.owner in ("make", "just") or mention.written.startswith("run ")  # not `yarn tsc`
    if not (paths and is_plain and FOR_CONTRIBUTORS.search(doc)) or runner.name in program_names(view):
        return None
    is_telling = re.search("[-_:]", mention.name) and not STAND_IN.search(mention.name)
    return Stray(paths[0]) if is_telling and is_nowhere(view, mention.name) else None


def stray_version(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """It is older than the one that we state."""
    rule = RULE_OF[mention.kind]
    stated = rule.successor(view, mention, doc)
    if _numbers(mention.name) >= _numbers(stated) or not (FOR_CONTRIBUTORS.search(doc) or "README" in doc):
        return None
    return Stray(rule.declarer(view, mention._replace(name=stated), doc), stated)


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.partition("-")[0])]
