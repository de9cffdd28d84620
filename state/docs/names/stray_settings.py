"""Flags, targets and versions that our project never had."""

import posixpath
import re

from ctx_tui.state.code.targets import JUST, MAKE, NPM, RUNNERS
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import FOR_CONTRIBUTORS
from ctx_tui.state.docs.names.programs import runner_files
from ctx_tui.state.docs.names.rule import STAND_IN, Stray, is_nowhere, words_of
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.slips import is_a_slip
from ctx_tui.state.docs.names.stray_code import misspelt
from ctx_tui.state.docs.names.views import RepoView

_TELLS_WHAT_IT_NEEDS = re.compile(r"(?i)^(?!.*examples?/)(.*/)?readme|install|build")
_MAKES_A_MAKEFILE = ("Makefile.am", "Makefile.in", "CMakeLists.txt")
_TAKES_IN_TARGETS = re.compile(r"(?m)^(?:-?include|import|mod)\b|^\S*\$[({].*:(?!=)")


def stray_flag(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    with_other_joints = _with_hyphens if "_" in mention.name else _with_one_more_hyphen
    if stray := with_other_joints(view, mention, doc) or _with_another_word(view, mention, doc):
        return stray
    return None if RULE_OF[mention.kind].lingers(view, mention, "") else misspelt(view, mention, doc)


def _is_only_spelled_otherwise(view: RepoView, name: str) -> bool:
    files = list(view.files_with(name, *Part)) if name.islower() else []
    return bool(files) and not any(file.spells(name) for file in files)


def _with_hyphens(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """The parsers of Python and Rust do not take `--dry_run` for `--dry-run`."""
    if not _is_only_spelled_otherwise(view, mention.name):
        return None
    ours = mention.name.replace("_", "-")
    source = RULE_OF[mention.kind].declarer(view, mention._replace(name=ours), doc)
    if not source.endswith((".py", ".rs")):
        return None
    may_be_another_tools = not mention.owner and view.file(doc).spells(ours)
    return None if may_be_another_tools else Stray(source, ours)


def _with_one_more_hyphen(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """No parser takes `--dryrun` for `--dry-run`."""
    bare = mention.name.removeprefix("--")
    for cut in range(2, len(bare) - 1) if _is_only_spelled_otherwise(view, bare) else ():
        ours = f"--{bare[:cut]}-{bare[cut:]}"
        if source := RULE_OF[mention.kind].declarer(view, mention._replace(name=ours), doc):
            return Stray(source, ours)
    return None


def _with_another_word(view: RepoView, mention: Mention, doc: str) -> Stray | None:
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
    written = _numbers(mention.name)
    if mention.is_example or not is_about_us or written >= _numbers(stated)[: len(written)]:
        return None
    source = rule.declarer(view, mention._replace(name=stated), doc)
    return None if mention.kind is NameKind.IMAGE and "/" in source else Stray(source, stated)


def stray_module(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """It lacks the major version, or has an older one."""
    rule = RULE_OF[mention.kind]
    ours = rule.successor(view, mention, doc)
    is_our_home = mention.name.split("/")[:3] == ours.split("/")[:3]
    if not is_our_home or _major(mention.name) >= _major(ours):
        return None
    return Stray(rule.declarer(view, mention._replace(name=ours), doc), ours)


def _major(module: str) -> int:
    suffix = re.search(r"/v(\d+)$", module)
    return int(suffix[1]) if suffix else 1


def stray_target(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """No file of its runner has the word. It is a slip, or contributors are told to run it."""
    name, runner = mention.name, RUNNERS[mention.owner]
    is_plainly_run = runner in (MAKE, JUST) or (runner is NPM and mention.spelling.startswith("run "))
    if not (is_plainly_run and re.fullmatch(r"[a-z]+(?:[_:-][a-z\d]+)+", name)) or STAND_IN.search(name):
        return None
    if mention.is_example or (runner is MAKE and any(map(view.is_file, _MAKES_A_MAKEFILE))):
        return None
    files = runner_files(view, runner)
    near = [file for file in files if posixpath.dirname(file.path) in ("", posixpath.dirname(doc))]
    if not near or any(file.spells(name) or _TAKES_IN_TARGETS.search(file.text) for file in files):
        return None
    targets = ((file.path, target) for file in near for target in runner.targets(file.whole_text))
    meant = [
        Stray(path, ours)
        for path, ours in targets
        if words_of(ours) == words_of(name) or is_a_slip(view, name, ours)
    ]
    if len(meant) == 1:
        return meant[0]
    return Stray(near[0].path) if FOR_CONTRIBUTORS.search(doc) and "skills/" not in doc else None


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version.partition("-")[0])]
