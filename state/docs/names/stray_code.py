"""Imports, members and symbols that our code never had."""

import re

from ctx_tui.state.code.languages import Family
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.declarations import type_blocks, type_names
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import STAND_IN, Stray, first_with, is_distinctive, is_nowhere
from ctx_tui.state.docs.names.rules import RULE_OF
from ctx_tui.state.docs.names.slips import is_plural_of, slips_of, with_one_more_word
from ctx_tui.state.docs.names.symbols import (
    go_package,
    module_files,
    parameters_in,
    signatures_of,
    types_named,
)
from ctx_tui.state.docs.names.views import RepoView

_LENDS_ANY_NAME = re.compile(
    r"""export \* from ["'](?:[^.]|\./(?:gen|dist|build))"""
    r"|pub use (?!crate|self|super)\w+::\*|\.\.\.require\("
)
_GO_LIBRARY = frozenset(
    "bytes context crypto errors flag fmt hash http io json log math net os path rand runtime slices sort "
    "sql strings sync template testing time tls url yaml".split()
)
"""Names of packages that a reader takes for the usual ones."""
_FRONT = re.compile(r"(^|/)(index\.[cm]?[jt]s|lib\.rs)$")
_DECORATED = re.compile(r"@(?!dataclass|attr|define|frozen).*\n(?:\s*@.*\n)*\s*class $")
_ANYONES_PACKAGES = ("app", "api", "config", "core", "lib", "plugins", "scripts", "src", "tools", "utils")
_OF_A_PLATFORM = ("GITHUB_", "GITLAB_", "CI_")


def _is_our_package(view: RepoView, module: str) -> bool:
    top = module.partition(".")[0]
    fronts = [file.path for file in module_files(view, top) if file.path.endswith("/__init__.py")]
    is_named = top in {name.replace("-", "_").lower() for name in program_names(view)}
    is_at_the_top = any(path.removeprefix("src/") == f"{top}/__init__.py" for path in fronts)
    return bool(fronts) and (is_named or (is_at_the_top and top not in _ANYONES_PACKAGES))


def stray_import(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """An import statement that would fail."""
    if not _is_our_package(view, mention.owner or mention.name) or STAND_IN.search(mention.name):
        return None
    if mention.owner:
        return _stray_in_module(view, mention, doc)
    parent, _, name = mention.name.rpartition(".")
    while "." in parent and not view.ending_in(parent.replace(".", "/")) and not module_files(view, parent):
        parent, _, name = parent.rpartition(".")
    packages = module_files(view, parent) if parent and mention.spelling else []
    if not packages or name.startswith("_") or view.ending_in(f"{parent.replace('.', '/')}/{name}.py"):
        return None
    # A package with a path of its own making may take in others' modules.
    takes_in = any(packages[0].has(word) for word in ("__path__", "modules", "meta_path", name))
    return None if takes_in else Stray(packages[0].path)


def _stray_in_module(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    files = [file for file in module_files(view, mention.owner) if file.family is Family.PYTHON]
    if not files:
        return _in_no_module(view, mention, doc)
    top = re.escape(mention.owner.partition(".")[0])
    lends = re.compile(rf"from (?!\.|{top}\b)\S+ import \*|def __getattr__|globals\(\)\W|sys\.modules")
    if any(lends.search(file.text) for file in files):
        return None
    if view.ending_in(f"{mention.owner.replace('.', '/')}/{mention.name}.py"):
        return None
    return Stray(files[0].path, RULE_OF[mention.kind].successor(view, mention, doc))


def _in_no_module(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """A class of ours, under a dotted path that leads nowhere."""
    is_a_class = mention.kind is NameKind.MEMBER and re.match("[A-Z][a-z]", mention.name)
    home = RULE_OF[mention.kind].successor(view, mention, doc) if is_a_class else ""
    module = Mention(NameKind.IMPORT, mention.owner, spelling=mention.owner)
    if not home or RULE_OF[module.kind].survives(view, module, doc):
        return None
    stray = stray_import(view, module, doc)
    return Stray(stray.source, home) if stray else None


def stray_member(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    if STAND_IN.search(re.sub("^New(?=[A-Z])", "", mention.name)):  # in Go, that opens a constructor's name
        return None
    if mention.owner.rpartition(".")[2][:1].isupper():
        return misspelt(view, mention, doc) or _stray_in_type(view, mention)
    if not f".{mention.owner}.{mention.name}".endswith(f".{mention.written}"):
        return None
    if _is_our_package(view, mention.owner):
        return misspelt(view, mention, doc) or _stray_in_package(view, mention, doc)
    return _stray_in_go_package(view, mention)


def _stray_in_go_package(view: RepoView, mention: Mention) -> Stray | None:
    package, name = mention.owner, mention.name
    if not (name[0].isupper() and is_distinctive(name) and is_nowhere(view, name)):
        return None
    own = [file.path for file in go_package(view, package)]
    if not own or package in _GO_LIBRARY:
        return None
    modules = [each for each in program_names(view) if "/" in each]
    imports = re.compile(rf'(?m)^(?:import )?\s*"([\w./-]+/{package})(?:/v\d+)?"')
    paths = (path for file in view.files_with(package, *Part) for path in imports.findall(file.whole_text))
    if not all(path.startswith(tuple(modules)) for path in paths):
        return None  # our code also uses another package of that name
    return misspelt(view, mention._replace(kind=NameKind.SYMBOL), "") or Stray(own[0])


def _stray_in_package(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """A plain word in lower case may be a setting or a logger, unless an example calls it."""
    name = mention.name
    is_code = re.match(r"[A-Z][a-z]", name) or mention.is_example
    is_code = is_code or (is_distinctive(name) and name.islower() and is_nowhere(view, name))
    stray = _stray_in_module(view, mention, doc) if is_code else None
    # Sphinx may list a class under any module.
    is_listed = doc.endswith(".rst") and not mention.is_example
    is_misplaced = stray and stray.successor and not is_listed
    is_unknown = not first_with(view.files_with(name, *Part), [name], lambda use: not use.is_in_prose)
    return stray if stray and (is_unknown or is_misplaced) else None


def _stray_in_type(view: RepoView, mention: Mention) -> Stray | None:
    """Of a class in Python, or an enum. Any code may add to the other types."""
    name = mention.name
    if name[0] == "_" or not (name[0].isupper() or is_distinctive(name)):
        return None
    blocks = types_named(view, mention.owner.rpartition(".")[2])
    leads = [(file, file.text[: block.start][-200:]) for file, block in blocks]
    if any(_DECORATED.search(lead) for _, lead in leads):
        return None
    is_only_ours = (
        mention.owner.isidentifier() and is_distinctive(mention.owner) and mention.owner != "ErrorKind"
    )
    if name[0].isupper() and is_only_ours and all(lead.endswith("enum ") for _, lead in leads):
        homes = [] if any(file.has(name) for file in view.files_with(name, *Part)) else leads
    else:
        homes = [each for each in leads if each[0].family is Family.PYTHON and is_distinctive(name)]
        homes = homes if is_nowhere(view, name) else []
    return Stray(homes[0][0].path) if homes else None


def stray_symbol(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    meant = misspelt(view, mention, doc)
    if meant or not mention.is_claimed or STAND_IN.search(mention.name) or not is_nowhere(view, mention.name):
        return meant
    if not mention.owner:
        return Stray(doc)
    fronts = [file for file in map(view.file, view.named("front", _FRONT.search)) if file.part is Part.CODE]
    if not (fronts and is_distinctive(mention.name)) or any(_LENDS_ANY_NAME.search(f.text) for f in fronts):
        return None
    return Stray(min((file.path for file in fronts), key=len))


def stray_parameter(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """Our one function of that name takes no such keyword. It may be another's, unless it is imported."""
    signatures = list(signatures_of(view, mention.owner)) if is_distinctive(mention.owner) else []
    if len(signatures) != 1 or "**" in signatures[0][1]:
        return None
    path, signature = signatures[0]
    alike = [name for name in parameters_in(signature) if name.rstrip("s") == mention.name.rstrip("s")]
    return Stray(path, "".join(alike[:1])) if alike or "." in mention.owner else None


def misspelt(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """No code has it, and it is a slip away from just one name of ours."""
    name = mention.name
    is_owned = bool(mention.owner) and mention.kind in (NameKind.MEMBER, NameKind.FLAG)
    is_telling = len(name) > 6 and (is_owned or is_distinctive(name))
    if not is_telling or "." in name or name.startswith(_OF_A_PLATFORM) or STAND_IN.search(name):
        return None
    if any(map(view.is_file, view.listing.by_stem.get(name, ()))):
        return None  # the name of a page or a file
    if any(view.files_with(name, *Part)):
        return _in_other_capitals(view, mention)
    meant = slips_of(view, mention, doc) or with_one_more_word(view, mention, doc)
    if len(meant) != 1 or not is_nowhere(view, name):
        return None
    return None if _may_be_reworded(view, name, meant[0]) else meant[0]


def _in_other_capitals(view: RepoView, mention: Mention) -> Stray | None:
    """A long name of a type, such as `ShopJsonStore` for `ShopJSONStore`."""
    name = mention.name
    if mention.kind is not NameKind.SYMBOL or len(name) < 10 or not (name.isalpha() and name[0].isupper()):
        return None
    files = list(view.files_with(name, *Part))
    types = ((ours, file) for file in files if file.part is Part.CODE for ours in type_names(file))
    alike = ((ours, file) for ours, file in types if ours[0].isupper() and ours.lower() == name.lower())
    meant = {ours: file.path for ours, file in alike if type_blocks(file, ours)}
    if len(meant) != 1 or any(file.spells(name) for file in files):
        return None
    ours, source = meant.popitem()
    return Stray(source, ours)


def _may_be_reworded(view: RepoView, name: str, meant: Stray) -> bool:
    """Prose may put any name in the plural, and any but a function's in the singular."""
    ours = meant.successor
    is_a_function = any(use.after.startswith("(") for use in view.file(meant.source).uses(ours))
    return is_plural_of(name, ours) or (is_plural_of(ours, name) and not is_a_function)
