"""Find what a citation points at, in a checkout or a commit."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ctx_tui.state.code.citation import Citation
from ctx_tui.state.code.languages import BY_SUFFIX, language_name, language_of
from ctx_tui.state.code.source import Source
from ctx_tui.state.repo.tree import Tree, normalise

MAX_MATCHES = 5
"""A name with more definitions than this is taken for a general word."""

_DECLARATION = (
    r"\b(?:class|interface|struct|enum|trait|union|type|record|namespace|const|let|var|def|fn|function)\*? +"
    r"|^func (?:\(.*)?|^\t|^\s*impl\b.*|^\s*(?:public|protected|private|static|void)\b[^=(]* "
)
_FRONT_FILE = re.compile(r"/(__init__\.py|index\.[jt]sx?|mod\.rs|lib\.rs)$")
_TEST_PATH = re.compile(
    r"(?i)(^|/)(tests?|__tests__|examples?|fixtures?|vendor)/|(^|/)test_|[._](test|spec)\."
)


@dataclass(frozen=True)
class Target:
    path: str
    start: int = 0
    end: int = 0
    symbol: tuple[str, ...] = ()
    folder: bool = False


def source_at(tree: Tree, path: str) -> Source | None:
    return tree.parsed(path, Source)


def is_test_path(path: str) -> bool:
    return bool(_TEST_PATH.search(path))


def resolve(
    tree: Tree, citation: Citation, bases: Sequence[str] = ("",), *, search: bool = True
) -> list[Target]:
    """Paths are tried under each base in turn. With `search`, names are also looked for in the whole tree."""
    if citation.path and (found := _find_path(tree, citation.path, bases, search)):
        if tree.kind(found) == "folder":
            return [Target(found, folder=True)]
        if citation.symbol:
            return _in_file(tree, found, citation.symbol, anywhere=True)
        return [Target(found, citation.start, citation.end)]
    names = citation.or_symbol or (() if citation.path else citation.symbol)
    return _find_symbol(tree, names) if names and search else []


def _find_path(tree: Tree, path: str, bases: Sequence[str], search: bool) -> str | None:
    for base in ("",) if path.startswith("/") else bases:
        candidate = normalise(posixpath.join(base, path.lstrip("/")) or ".")
        if candidate and candidate != "." and tree.kind(candidate):
            return candidate
    name = posixpath.basename(path)
    if not search or path.startswith((".", "/")) or "." not in name:
        return None
    matches = [p for p in tree.listing().by_stem.get(name.partition(".")[0], ()) if p.endswith(f"/{path}")]
    # A bare name such as `config.yml`, or an `app.py` in our examples, is usually the reader's own file.
    is_ours = len(matches) == 1 and ("/" in path or (language_name(path) and not is_test_path(matches[0])))
    return matches[0] if is_ours else None


def _in_file(tree: Tree, path: str, names: Sequence[str], *, anywhere: bool = False) -> list[Target]:
    source = source_at(tree, path)
    if source is None or not source.mentions(names[-1]):
        return []
    if source.language is None:
        return [Target(path)]
    symbols = source.find(names)
    if not symbols and anywhere:
        symbols = [s for s in source.symbols if s.names[-len(names) :] == tuple(names) and s.is_definition]
    return [Target(path, symbols[0].start, symbols[0].end, symbols[0].names)] if symbols else []


def _find_symbol(tree: Tree, names: tuple[str, ...]) -> list[Target]:
    """Read the name as module then member, at each split, and failing that as type then member."""
    listing = tree.listing()
    if len(names) == 1:
        defined = _best(_in_files(tree, declaring(tree, names[0]), names, anywhere=True))
        return defined if len(defined) == 1 else []
    for split in range(len(names), 0, -1):
        module, member = names[:split], names[split:]
        files = [
            p for p in listing.by_stem.get(module[-1], ()) if language_name(p) and _lies_in(p, module[:-1])
        ]
        if not member:
            folders = (folder for folder in listing.by_folder if _lies_in(f"{folder}/", module))
            found = [Target(path) for path in files] or [Target(folder, folder=True) for folder in folders]
        else:
            found = _in_files(tree, files, member) or _in_files(tree, files, (module[-1], *member))
            found = found or _in_files(tree, _package_files(tree, module, member[0]), member)
        if found:
            return _best(found)
    if len(names) == 2 and not names[0].islower():
        return _best(_member_of_type(tree, names[0], names[1], depth=3))
    return []


def declaring(tree: Tree, name: str) -> list[str]:
    """The files that seem to declare `name`. Most that mention it only use it, and need no parsing."""
    word = re.escape(name)
    declares = re.compile(
        rf"(?:{_DECLARATION}){word}\b|^\s*(?:async )?{word}(?:\.prototype|\s*=[^=]|\(.*\{{$)"
    )
    sources = (source_at(tree, path) for path in tree.grep(name, BY_SUFFIX))
    return [s.path for s in sources if s and any(declares.search(line) for line in s.lines if name in line)]


def _member_of_type(tree: Tree, owner: str, member: str, depth: int) -> list[Target]:
    files = declaring(tree, owner)
    found = _in_files(tree, files, (owner, member), anywhere=True)
    if found or not depth:
        return found
    sources = (source_at(tree, path) for path in files)
    bases = {base for source in sources if source for symbol in source.find([owner]) for base in symbol.bases}
    return [target for base in sorted(bases) for target in _member_of_type(tree, base, member, depth - 1)]


def _in_files(
    tree: Tree, paths: Iterable[str], names: Sequence[str], *, anywhere: bool = False
) -> list[Target]:
    return [target for path in paths for target in _in_file(tree, path, names, anywhere=anywhere)]


def _package_files(tree: Tree, module: Sequence[str], name: str) -> list[str]:
    """Where a package has a front file, a name belongs to the package only if that file exports it."""
    found = []
    for folder, paths in tree.listing().by_folder.items():
        if not _lies_in(f"{folder}/", module):
            continue
        front = next((source_at(tree, path) for path in paths if _FRONT_FILE.search(path)), None)
        if front is None or front.mentions(name) or front.mentions("*"):
            found += [path for path in paths if language_of(path)]
    return found


def _lies_in(path: str, packages: Sequence[str]) -> bool:
    if not packages:
        return True
    path = path.replace("-", "_")
    return packages[-1] in path and [n for n in path.split("/")[:-1] if n != "src"][-len(packages) :] == list(
        packages
    )


def _best(targets: list[Target]) -> list[Target]:
    real = [target for target in targets if not is_test_path(target.path)] or targets
    return sorted(set(real), key=lambda target: target.path) if len(real) <= MAX_MATCHES else []
