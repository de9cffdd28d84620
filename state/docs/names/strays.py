"""Names that were wrong even when they were written. One counts only if it can be nobody's but ours."""

import re
from collections.abc import Callable

from ctx_tui.state.code.languages import Family
from ctx_tui.state.docs.finding import NameKind, StaleName
from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import Stray
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.stray_links import stray_link
from ctx_tui.state.docs.names.symbols import module_files
from ctx_tui.state.docs.names.views import RepoView


def stray_name(view: RepoView, mention: Mention, doc: str) -> StaleName | None:
    """Without its place in the doc."""
    if not (stray := STRAY_OF[mention.kind](view, mention, doc)):
        return None
    subject = RULE_OF[mention.kind].subject(mention)
    return StaleName(
        *(doc, 0, (), "", "", mention.kind, mention.name, subject, stray.source),
        successor=stray.successor,
        rewrite=stray.successor if stray.is_sure else "",
        never_worked=True,
    )


def _is_our_package(view: RepoView, module: str) -> bool:
    top = module.partition(".")[0]
    is_ours = top in {name.replace("-", "_").lower() for name in program_names(view)}
    return is_ours and any(file.path.endswith("/__init__.py") for file in module_files(view, top))


def _stray_import(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """An import statement that would fail."""
    if not _is_our_package(view, mention.owner or mention.name):
        return None
    if mention.owner:
        return _stray_in_module(view, mention, doc)
    parent, _, name = mention.name.rpartition(".")
    packages = module_files(view, parent) if parent and mention.spelling else []
    if not packages or name.startswith("_") or view.ending_in(f"{parent.replace('.', '/')}/{name}.py"):
        return None
    # A package with a path of its own making may take in others' modules.
    return None if packages[0].has("__path__") or packages[0].has("modules") else Stray(packages[0].path)


def _stray_in_module(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    files = [file for file in module_files(view, mention.owner) if file.family is Family.PYTHON]
    top = re.escape(mention.owner.partition(".")[0])
    lends = re.compile(rf"from (?!\.|{top}\b)\S+ import \*|def __getattr__|globals\(\)\W|sys\.modules")
    if not files or any(lends.search(file.text) for file in files):
        return None
    if view.ending_in(f"{mention.owner.replace('.', '/')}/{mention.name}.py"):
        return None
    return Stray(files[0].path, RULE_OF[mention.kind].successor(view, mention, doc))


def _stray_member(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """A class that a module of ours lacks. In lower case, it may be a setting or a logger."""
    is_class = re.match(r"[A-Z][a-z]", mention.name) and mention.written == f"{mention.owner}.{mention.name}"
    stray = is_class and _is_our_package(view, mention.owner) and _stray_in_module(view, mention, doc)
    is_nowhere = not any(file.has(mention.name) for file in view.files_with(mention.name, *Part))
    # Sphinx may list a class under any module.
    is_misplaced = stray and stray.successor and "._" not in stray.successor and not doc.endswith(".rst")
    return stray if stray and (is_nowhere or is_misplaced) else None


def _stray_flag(view: RepoView, mention: Mention, doc: str) -> Stray | None:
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


STRAY_OF: dict[NameKind, Callable[[RepoView, Mention, str], Stray | None]] = {
    NameKind.LINK: stray_link,
    NameKind.ANCHOR: stray_link,
    NameKind.IMPORT: _stray_import,
    NameKind.MEMBER: _stray_member,
    NameKind.FLAG: _stray_flag,
}
