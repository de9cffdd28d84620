"""Imports, members and symbols that our code never had."""

import re
from collections.abc import Iterator

from ctx_tui.state.code.languages import Family
from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.code_file import Part
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import STAND_IN, Stray, is_distinctive, is_nowhere
from ctx_tui.state.docs.names.rules import RULE_OF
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
_DECORATED = re.compile(r"@(?!dataclass\b).*\n(?:\s*@.*\n)*\s*class $")
_ANYONES_PACKAGES = ("app", "api", "config", "core", "lib", "plugins", "scripts", "src", "tools", "utils")
_WORD = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z\d]+")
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
    top = re.escape(mention.owner.partition(".")[0])
    lends = re.compile(rf"from (?!\.|{top}\b)\S+ import \*|def __getattr__|globals\(\)\W|sys\.modules")
    if not files or any(lends.search(file.text) for file in files):
        return None
    if view.ending_in(f"{mention.owner.replace('.', '/')}/{mention.name}.py"):
        return None
    return Stray(files[0].path, RULE_OF[mention.kind].successor(view, mention, doc))


def stray_member(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    if STAND_IN.search(mention.name):
        return None
    if mention.owner.rpartition(".")[2][:1].isupper():
        return _stray_in_type(view, mention, doc)
    if not f".{mention.owner}.{mention.name}".endswith(f".{mention.written}"):
        return None
    if _is_our_package(view, mention.owner):
        return _stray_in_package(view, mention, doc)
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
    """A class, or what an example calls. Anything else in lower case may be a setting or a logger."""
    is_code = re.match(r"[A-Z][a-z]", mention.name) or mention.is_example
    stray = _stray_in_module(view, mention, doc) if is_code else None
    # Sphinx may list a class under any module.
    is_listed = doc.endswith(".rst") and not mention.is_example
    is_misplaced = stray and stray.successor and "._" not in stray.successor and not is_listed
    is_unknown = not any(file.has(mention.name) for file in view.files_with(mention.name, *Part))
    return stray if stray and (is_unknown or is_misplaced) else None


def _stray_in_type(view: RepoView, mention: Mention, doc: str) -> Stray | None:
    """Of a class in Python. In other languages, any code may add to a type."""
    owner = mention.owner.rpartition(".")[2]
    blocks = types_named(view, owner) if is_distinctive(mention.name) else []
    homes = {file.path for file, _ in blocks if file.family is Family.PYTHON}
    is_decorated = any(_DECORATED.search(file.text[: block.start][-200:]) for file, block in blocks)
    if len(homes) != 1 or is_decorated or mention.name[0] == "_" or not is_nowhere(view, mention.name):
        return None
    return misspelt(view, mention, doc) or Stray(homes.pop())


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
    """No code has it, and one name of ours differs only in a plural."""
    if mention.name.startswith(_OF_A_PLATFORM):
        return None
    if len(mention.name) < 8 or "." in mention.name or not is_distinctive(mention.name):
        return None
    rule = RULE_OF[mention.kind]
    known = (name for name in _variants(mention.name) if any(view.files_with(name)))
    meant = [Stray(rule.declarer(view, mention._replace(name=name), doc), name) for name in known]
    meant = [stray for stray in meant if stray.source]
    return meant[0] if len(meant) == 1 and is_nowhere(view, mention.name) else None


def _variants(name: str) -> Iterator[str]:
    words = list(_WORD.finditer(name))
    for word in words if name.isupper() else words[:-1]:  # prose may put the last in the plural
        head, letter = name[: word.end()], "S" if word[0].isupper() else "s"
        yield (head[:-1] if head.endswith(letter) else head + letter) + name[word.end() :]
