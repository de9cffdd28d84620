"""Symbols: bare, as a member of a type or module, imported, or as a parameter."""

import posixpath
import re
from collections.abc import Iterator

from ctx_tui.state.code.languages import Family, family_of
from ctx_tui.state.docs.names.code_file import CodeFile, Part, Use
from ctx_tui.state.docs.names.declarations import (
    bracketed,
    is_declaration,
    is_definition,
    type_blocks,
)
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import Rule, first_with, is_distinctive
from ctx_tui.state.docs.names.views import RepoView

_FRONT_STEMS = ("__init__", "index", "mod", "lib")
_ANSWERS_TO_ANY_NAME = ("def __getattr", "import *", "export *", "::*;", " Deref", "globals()")
_PLAIN_BASES = ("object", "Generic", "ABC", "Protocol", "metaclass", "ABCMeta")
_BASES_FOLLOWED = 4
_WRAPPER = re.compile(r"@(?!classmethod|staticmethod)[\w.]+.*\n\s*(?:async )?def $")


class Symbols(Rule):
    """With no owner in sight, a symbol is gone only if the code no longer has the word."""

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        is_plain = not is_distinctive(mention.name)
        test = is_definition if is_plain or mention.is_example else is_declaration
        for file in view.files_with(mention.name):
            # In Go, `Name: value` fills in a field, which may be another package's.
            uses = (u for u in file.uses(mention.name) if file.family is not Family.GO or u.after[:2] != ": ")
            if any(map(test, uses)) and not any(map(_is_borrowed, file.uses(mention.name))):
                return file.path
        return ""

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        name = mention.name
        is_a_concept = mention.spelling.endswith("`")  # a plain word, such as `Context`
        if is_a_concept and any(file.has_folded(name) for file in view.files_with(name)):
            return True
        return any(file.has(name) for file in view.files_with(name, Part.CODE, Part.SETTINGS)) or bool(
            first_with(view.files_with(name, Part.ASIDE), [name], _is_declared_aside)
        )


def _is_declared_aside(use: Use) -> bool:
    """A test may go on passing an option that is gone."""
    return is_declaration(use) and not re.match(r""": (?:true|false|["'\d\[{])""", use.after)


def _is_borrowed(use: Use) -> bool:
    """We only wrap another package's name, as in `class extract(babel.extract)`."""
    is_base = re.match(rf"class {re.escape(use.word)}\(\w[\w.]*\.$", use.before)
    is_imported = use.before.startswith(("from ", "import ")) and use.after.startswith(" as ")
    return bool(is_base) or is_imported


class DefinedSymbols(Rule):
    """A name that the doc places in one file, which is its owner."""

    def subject(self, mention: Mention) -> str:
        return f"{mention.name} in {mention.owner}"

    def _files(self, view: RepoView, mention: Mention) -> list[CodeFile]:
        return [view.file(path) for path in view.ending_in(mention.owner.removeprefix("./"))]

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        test = (lambda use: use.is_quoted) if mention.name.startswith("--") else is_definition
        return first_with(self._files(view, mention), [mention.name], test)

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        """If the file itself is gone, that is the finding."""
        files = self._files(view, mention)
        return not files or any(file.has(mention.name) for file in files)

    def successor(self, view: RepoView, mention: Mention, doc: str) -> str:
        homes = [
            f.path for f in view.files_with(mention.name) if any(map(is_definition, f.uses(mention.name)))
        ]
        return f"in {homes[0]}" if len(homes) == 1 else ""


def module_files(view: RepoView, module: str) -> list[CodeFile]:
    """The files of the modules and packages whose path ends in this dotted name."""
    parts = [part for part in re.split(r"\.|::", module) if part != "crate"] or ["lib"]
    listing, tail = view.listing, "/" + "/".join(parts)

    def is_it(path: str) -> bool:
        return f"/{path}".replace("/src/", "/").replace("-", "_").endswith(tail)

    named = [path for path in listing.by_stem.get(parts[-1], ()) if is_it(posixpath.splitext(path)[0])]
    folders = listing.derived(
        f"module {module}",
        lambda: [
            name
            for name in listing.by_folder
            if parts[-1] in name.replace("-", "_") and is_it(name.removesuffix("/src"))
        ],
    )
    inside = (path for folder in folders for path in listing.by_folder[folder])
    fronts = [
        p for p in inside if p.endswith(".go") or posixpath.basename(p).partition(".")[0] in _FRONT_STEMS
    ]
    files = (view.file(path) for path in (*named, *fronts) if family_of(path) and view.is_file(path))
    return [file for file in files if file.part is Part.CODE]


def go_package(view: RepoView, name: str) -> list[CodeFile]:
    """Its files. At the root, their folder has no name."""
    at_root = map(view.file, view.named("root of Go", re.compile(r"[^/]+(?<!_test)\.go").fullmatch))
    files = (file for file in (*module_files(view, name), *at_root) if file.family is Family.GO)
    return [file for file in files if f"\npackage {name}\n" in file.text]


def _aliased_modules(view: RepoView, module: str) -> list[CodeFile]:
    """`shop.pay` still reaches `shop/till/pay.py` if `shop` imports it."""
    package, _, name = module.rpartition(".")
    fronts = module_files(view, package) if package else []
    return module_files(view, name) if first_with(fronts, [name], _is_imported) else []


def _is_imported(use: Use) -> bool:
    return "import " in use.before or (use.before.isspace() and use.after == ",")


def types_named(view: RepoView, name: str, having: str = "") -> list[tuple[CodeFile, range]]:
    files = (file for file in view.files_with(f"{name} {having}") if having in file.whole_text)
    return [(file, block) for file in files for block in type_blocks(file, name)]


def _bases(file: CodeFile, block: range) -> list[str]:
    header = re.split(r":\s*\n|\{", file.text[block.start : block.stop], maxsplit=1)[0][:500]
    for _ in range(3):
        header = re.sub(r"\[[^\[\]]*\]|<[^<>]*>|\w+=\w+", "", header)
    names = [name.rpartition(".")[2] for name in re.findall(r"[\w.]+", header)[1:]]
    plain = _PLAIN_BASES if file.family is Family.PYTHON else ("extends", "implements")
    return [name for name in names if name not in plain]


def _is_receiver(owner: str, use: Use) -> bool:
    return use.before.startswith("func (") and owner in re.findall(r"\w+", use.before)


def _gains_members(use: Use) -> bool:
    return use.before.endswith("setattr(")


def _is_anyones_member(use: Use) -> bool:
    return is_declaration(use) and use.before.startswith((" ", "\t", "func ("))


class Members(Rule):
    """`Cart.total` or `pay.fee`. Another owner's member of that name does not keep it alive."""

    def subject(self, mention: Mention) -> str:
        return f"{mention.owner}.{mention.name}"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        owner, name = mention.owner.rpartition(".")[2], mention.name
        if owner[:1].isupper():
            for file, block in types_named(view, owner, having=name):
                if any(use.start in block and is_declaration(use) for use in file.uses(name)):
                    return file.path
            files = (file for file in view.files_with(f"{owner} {name}") if file.family is Family.GO)
            return first_with(files, [name], lambda use: _is_receiver(owner, use))
        return first_with(module_files(view, mention.owner), [name], _is_offered_by_module)

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        owner, name = mention.owner.rpartition(".")[2], mention.name
        if owner[:1].isupper():
            return self._type_may_have(view, owner, name, _BASES_FOLLOWED)
        files = module_files(view, mention.owner) or _aliased_modules(view, mention.owner)
        # A package of Go is its whole folder, which at the root has no name.
        files += (file for file in view.files_with(name) if file.family is Family.GO and "/" not in file.path)
        if any(_module_may_have(view, file, name) for file in files) or module_files(
            view, f"{mention.owner}.{name}"
        ):
            return True
        may_be_a_variable = "." not in mention.owner and not name[0].isupper()
        return may_be_a_variable and bool(
            first_with(
                view.files_with(name), [name], lambda use: use.before[:1].isspace() and is_declaration(use)
            )
        )

    def successor(self, view: RepoView, mention: Mention, doc: str) -> str:
        return "" if mention.owner.rpartition(".")[2][:1].isupper() else _new_module(view, mention)

    def _type_may_have(self, view: RepoView, owner: str, name: str, depth: int) -> bool:
        """A type that is not ours, or no longer is, may have anything."""
        blocks = types_named(view, owner)
        if (
            not blocks
            or not depth
            or first_with(view.files_with(f"setattr {owner}"), [owner], _gains_members)
        ):
            return True
        for file, block in blocks:
            text = file.text[block.start : block.stop]
            own = (use for use in file.uses(name) if use.start in block)
            if any(
                not use.before.endswith(".") or use.before.endswith(("self.", "this.", "cls.")) for use in own
            ):
                return True
            if any(sign in text for sign in _ANSWERS_TO_ANY_NAME) or re.match(r"\w+(?:<.*>)? ?=", text):
                return True
            if file.family in (Family.GO, Family.RUST):  # embedding, traits and macros lend members
                return bool(first_with(view.files_with(name), [name], _is_anyones_member))
            if any(self._type_may_have(view, base, name, depth - 1) for base in _bases(file, block)):
                return True
        return bool(
            first_with(
                view.files_with(name), [name], lambda use: use.before.endswith((f"{owner}.", "prototype."))
            )
        )


def _is_offered_by_module(use: Use) -> bool:
    if use.before == "\t":  # as Go groups its declarations
        return next(use.enclosing_lines(), "") in ("var (", "const (", "type (")
    is_top_level = not use.before[:1].isspace() and not use.before.startswith("func (")
    return is_top_level and (is_definition(use) or use.before.startswith(("from .", "export {", "pub use ")))


def _module_may_have(view: RepoView, file: CodeFile, name: str) -> bool:
    return file.has(name) or (
        any(sign in file.whole_text for sign in _ANSWERS_TO_ANY_NAME)
        and any(other.has(name) for other in view.files_with(name))
    )


def _new_module(view: RepoView, mention: Mention) -> str:
    """Where a Python name has moved to, if one module defines it: the first package that offers it."""
    name = mention.name
    homes = [
        file.path
        for file in view.files_with(name)
        if any(not use.before[:1].isspace() and is_definition(use) for use in file.uses(name))
    ]
    if len(homes) != 1 or family_of(homes[0]) is not Family.PYTHON:
        return ""
    parts = homes[0].removesuffix(".py").removesuffix("/__init__").split("/")
    top = mention.owner.partition(".")[0]
    start = len(parts) - 1 - parts[::-1].index(top) if top in parts else len(parts) - 1
    fronts = (
        end
        for end in range(start + 1, len(parts))
        if _imports_for_all(view.file("/".join((*parts[:end], "__init__.py"))), name)
    )
    module = parts[start : next(fronts, None)]
    is_private = any(part[0] == "_" for part in module) and "._" not in mention.owner
    return "" if is_private else ".".join((*module, name))


def _imports_for_all(front: CodeFile, name: str) -> bool:
    """At its top level, and under the same name."""
    imports = re.findall(r"(?m)^from \S+ import (\([^)]*\)|.*)", front.text)
    return any(re.search(rf"\b{re.escape(name)}\b(?! as )", names) for names in imports)


class Imports(Rule):
    """A Python module, or with an owner a name that is imported from one."""

    def subject(self, mention: Mention) -> str:
        return f"{mention.owner}.{mention.name}" if mention.owner else f"module {mention.name}"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        files = list(self._rooted(view, mention.owner or mention.name))
        if mention.owner:
            return next((file.path for file in files if file.has(mention.name)), "")
        return files[0].path if files else ""

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        whole = f"{mention.owner}.{mention.name}".lstrip(".")
        if module_files(view, whole) or view.ending_in(whole.replace(".", "/")):
            return True
        owner, _, name = whole.rpartition(".")
        files = module_files(view, owner) if owner else []
        if not mention.owner:
            return any(_may_offer_module(file, name, whole) for file in files) or bool(
                first_with(view.files_with(whole, Part.CODE, Part.SETTINGS), [whole], _is_module_elsewhere)
            )
        return not files or any(_module_may_have(view, file, name) for file in files)

    def successor(self, view: RepoView, mention: Mention, doc: str) -> str:
        return _new_module(view, mention) if mention.owner else ""

    def _rooted(self, view: RepoView, module: str) -> Iterator[CodeFile]:
        """`import json` does not mean our `app/json.py`."""
        tail = module.replace(".", "/")
        for file in module_files(view, module):
            root = file.path[: file.path.rfind(tail)]
            is_package = "/" in file.path[len(root) :]
            if file.family is Family.PYTHON and is_package and not view.is_file(f"{root}__init__.py"):
                yield file


def _may_offer_module(front: CodeFile, name: str, whole: str) -> bool:
    """A package with a path of its own making may take in others' modules."""
    if front.has("__path__") or front.has("meta_path"):
        return True
    return not front.has(whole) and any(not use.is_in_prose for use in front.uses(name))


def _is_module_elsewhere(use: Use) -> bool:
    """Our own code still imports it, or names it as an alias."""
    return use.is_quoted or use.before.strip() in ("from", "import")


class Parameters(Rule):
    """A keyword argument of one of our Python functions or classes."""

    def subject(self, mention: Mention) -> str:
        return f"parameter {mention.name} of {mention.owner.rpartition('.')[2]}"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        signatures = signatures_of(view, mention.owner)
        return next((path for path, text in signatures if mention.name in parameters_in(text)), "")

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        signatures = list(signatures_of(view, mention.owner))
        if not signatures or any(mention.name in parameters_in(text) for _, text in signatures):
            return True
        takes_any = any("**" in text for _, text in signatures)
        return takes_any and bool(first_with(view.files_with(mention.name), [mention.name], is_declaration))


def parameters_in(signature: str) -> list[str]:
    return re.findall(r"(?:^|[(,])\s*(\w+)\s*(?=[:=,)])", signature, re.MULTILINE)


def signatures_of(view: RepoView, function: str) -> Iterator[tuple[str, str]]:
    """A class with no constructor of its own takes its fields, and whatever its bases do."""
    name = function.rpartition(".")[2]
    for file in (file for file in view.files_with(name) if file.family is Family.PYTHON):
        for use in file.uses(name) if file.spells(f"def {name}") else ():
            if use.before.endswith("def "):
                is_wrapped = _WRAPPER.search(use.lead)  # which may take keywords of its own
                yield file.path, bracketed(file.text, use.end) + (" **" if is_wrapped else "")
        for block in type_blocks(file, name):
            body = file.text[block.start : block.stop]
            indent = re.search(r"\n([ \t]+)\S", body)
            constructor = rf"\n{indent[1] if indent else ''}def __init__\("
            own = [bracketed(body, found.start()) for found in re.finditer(constructor, body)]
            fields = "\n".join((*re.findall(r"(?m)^    \w+:", body), "**"))
            yield from ((file.path, signature) for signature in own or [fields])
