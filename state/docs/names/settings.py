"""Environment variables, config keys, and the values that a manifest or a default fixes."""

import posixpath
import re
from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache

from ctx_tui.state.code.languages import Family
from ctx_tui.state.code.manifests import PROJECT_FILES
from ctx_tui.state.docs.names.code_file import CodeFile, Part, Use, part_of
from ctx_tui.state.docs.names.declarations import is_field
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.places import COMMON_FILES
from ctx_tui.state.docs.names.programs import program_names
from ctx_tui.state.docs.names.rule import Rule, first_with, is_distinctive, spellings_of
from ctx_tui.state.docs.names.views import RepoView

_MINIMUMS = {
    "Python": (
        r"pyproject\.toml|setup\.(py|cfg)",
        r"""(?:requires-python|python_requires|\npython) *= *["']?(?:>=|\^|~=) *(3\.\d+)""",
    ),
    "Rust": (r"Cargo\.toml|rust-toolchain\.toml", r'(?:rust-version|channel) *= *"(1\.\d+)'),
    "Go": (r"go\.mod", r"\ngo (1\.\d+)"),
    "Node": (r"package\.json", r'"node": *"(?:>=|\^) *v?(\d+(?:\.\d+)?)'),
}
"""For each language, the files at the root that state its oldest version, and how."""
_EVERYONES = re.compile(
    r"HTTP_\w+|PATH_INFO|QUERY_STRING|(GH|GITHUB|NPM)_TOKEN|"
    r"\w+_PROXY|XDG_\w+|SSL_CERT_\w+|\w+_CA_BUNDLE|(NO|FORCE|CLI)_?COLOR\w*|(LD|LC|DYLD|NODE|RUST|CARGO|GIT|ACTIONS)_\w+"
)
A_VENDORS = re.compile(r"(AWS|AZURE|GOOGLE|GCP|OPENAI|ANTHROPIC|GEMINI|HF|OTEL|DOCKER|SENTRY)_[A-Z]*")
_OPENS_A_TAG = re.compile(r"""\b(?:(?:json|ya?ml|toml|mapstructure|koanf|hcl):|(?:rename|alias) ?= ?)["']$""")
_READS_KEY = re.compile(r"""(?:[\w\])]\[|(?:\b|_)(?i:get|pop|has)\w*\()["']$""")
_LITERAL = r"""["']?(-?[\w./-]+)["']?\s*(?:[,;)\]}\n]|$)"""
_DEFAULT = re.compile(rf"""\bdefault(?:_value(?:_t)?|Value)?\s*[=:(]\s*{_LITERAL}""")
_GIVEN = re.compile(rf": +{_LITERAL}")
_ASSIGNED = re.compile(rf"(?::[^=\n]+)? ?= ?{_LITERAL}")


class Variables(Rule):
    noun = "variable"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        name = mention.name
        files = (file for file in view.files_with(name) if _may_read_variables(file))
        return first_with(files, [name], _reads_variable) or self._built(view, name, strictly=True)

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        name = mention.name
        files = view.files_with(name, Part.CODE, Part.SETTINGS)
        return bool(
            _EVERYONES.fullmatch(name)
            or any(file.has(name) for file in files)
            or self._is_left_to_a_library(view, name)
            or first_with(
                view.files_with(name, Part.ASIDE),
                [name],
                lambda use: "env" in use.before.lower()[-12:] and "set" not in use.before.lower(),
            )
            or self._built(view, name, strictly=False)
            or _ends_a_template(view, name)
        )

    def _is_left_to_a_library(self, view: RepoView, name: str) -> bool:
        """A vendor's own library reads its variables, unless our code still reads others of that family."""
        maker = name.partition("_")[0].lower()
        if name.endswith("_API_KEY") or maker in _dependencies(view):
            return not any(maker in program for program in program_names(view))
        family = A_VENDORS.match(name)
        files = (view.file(path) for path in view.named("code", lambda path: part_of(path) is Part.CODE))
        return family is not None and not any(f'"{family[0]}_' in file.whole_text for file in files)

    def _built(self, view: RepoView, name: str, *, strictly: bool) -> str:
        """From a prefix and the name of a setting, as many libraries do."""
        for cut in re.finditer("_+", name):
            prefix, setting = name[: cut.start()], name[cut.end() :].rpartition("__")[2].lower()
            if not setting or not any(_sets_prefix(file, prefix) for file in view.files_with(prefix)):
                continue
            files = view.files_with(setting)
            if strictly:
                return first_with(
                    (f for f in files if "env" in f.words or "envprefix" in f.words),
                    spellings_of(setting)[:3],
                    lambda use: use.is_quoted or is_field(use),
                )
            if found := first_with(files, spellings_of(setting), lambda use: True):
                return found
            if "_" in setting and (
                found := first_with(
                    view.files_with(setting.rpartition("_")[2]),
                    [prefix + "_"],
                    lambda use: use.after[:1] in "{%$",
                )
            ):
                return found
        return ""


def _ends_a_template(view: RepoView, name: str) -> bool:
    """As in `f"{prefix}_PAGE_SIZE"`."""
    tails = [name[cut.start() :] for cut in re.finditer("_", name)][:-1]
    files = ((tail, file) for tail in tails for file in view.files_with(tail))
    return any(re.search(rf"""(?:%s|\}}|\+ ?["']){re.escape(tail)}\b""", file.text) for tail, file in files)


def _dependencies(view: RepoView) -> set[str]:
    """Those of the manifests at the root, each by the last part of its name, less a `-core` or `-sdk`."""
    files = (view.file(path) for path in PROJECT_FILES if view.is_file(path))
    names = (name.rpartition("/")[2].lower() for file in files for name in file.dependencies)
    return {re.sub(r"-(core|sdk|client)$", "", name) for name in names}


def _may_read_variables(file: CodeFile) -> bool:
    """Elsewhere, a string in capitals is an error's code or a word of SQL."""
    return not file.family or "env" in file.whole_text.lower() or "django.conf" in file.whole_text


def _reads_variable(use: Use) -> bool:
    return use.is_quoted or use.before.endswith(("env.", '"$', "${"))


@lru_cache(maxsize=4096)
def _sets_prefix(file: CodeFile, prefix: str) -> bool:
    spellings = (prefix, prefix.lower()) if _names_a_prefix(file) else (prefix,)
    return bool(first_with([file], (word + end for word in spellings for end in ("", "_")), _is_prefix))


@lru_cache(maxsize=4096)
def _names_a_prefix(file: CodeFile) -> bool:
    return bool(re.search("nv_?[pP]refix", file.whole_text))  # a literal start makes the search quick


def _is_prefix(use: Use) -> bool:
    is_string = use.before[-1:] in ('"', "'", "`") and use.after[:1] in ('"', "'", "`", "{", "%", "$")
    return (
        is_string
        and (use.word.endswith("_") or "prefix" in use.before.lower())
        and (use.word.isupper() or "env" in use.before.lower())
    )


class Keys(Rule):
    """A key or a fixed value in a config file or a payload. Serialisers change its case, so any will do."""

    noun = "key"

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        name = mention.name
        if "." in name:
            is_a_file = COMMON_FILES.fullmatch(name) and name.endswith((".json", ".toml", ".yml", ".yaml"))
            return "" if is_a_file else first_with(view.files_with(name), [name], _opens_a_string)
        if not is_distinctive(name) and ":" not in name:
            return first_with(view.files_with(name), [name], _is_tag)
        renaming = (file for file in view.files_with(name) if "rename_all" in file.whole_text)
        own = (file for file in view.files_with(name) if not file.path.endswith("setup.py"))
        scripts = (file for file in view.files_with(name) if file.family is Family.SCRIPT)
        may_be_a_symbol = name != name.lower()
        test = _is_read_as_key if mention.is_example or may_be_a_symbol else _is_key
        return (
            first_with(own, [name], test)
            or first_with(scripts, [name], _is_option_of_a_script)
            or first_with(renaming, spellings_of(name)[1:], is_field)
        )

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        name = mention.name
        if ":" in name:
            spellings = (name, name.replace(":", '", "'))  # the code may join its parts
            return any(f.has(s) for f in view.files_with(name, Part.CODE, Part.SETTINGS) for s in spellings)
        if "." not in name:
            return any(view.files_with(name, Part.SETTINGS)) or any(
                file.has_folded(name) for file in view.files_with(name)
            )
        if any(file.has(name) for file in view.files_with(name, Part.CODE, Part.SETTINGS)):
            return True
        if any(file.has(f"--{name}") for file in view.files_with(name, *Part)):
            return True  # a flag, written without its dashes
        head, _, last = name.rpartition(".")
        has_siblings = first_with(
            view.files_with(head), [head], lambda use: _opens_a_string(use) and re.match(r"\.\w", use.after)
        )
        # The code need not spell a nested key whole.
        is_nested = name.startswith("tool.") or is_distinctive(last) or "-" in last or not has_siblings
        return is_nested and any(file.has_folded(last) for file in view.files_with(last))

    def lingers(self, view: RepoView, mention: Mention, source: str) -> bool:
        """The code may join its first word to the rest, as in `"shop." + name` or `f"shop_{name}"`."""
        head, joint, rest = (*re.split(r"([._])", mention.name, maxsplit=1), "", "")[:3]
        joined = re.compile(rf"""["'`]{re.escape(head + joint)}(?:["'`] ?\+|\$?\{{|%[sv])""")
        has_rest = rest and first_with(view.files_with(rest), [rest], lambda u: u.is_quoted or is_field(u))
        return bool(has_rest) and any(joined.search(file.whole_text) for file in view.files_with(head))


def _opens_a_string(use: Use) -> bool:
    return use.before[-1:] in ('"', "'", "`") and use.after[:1] in ('"', "'", "`", ".")


def _is_key(use: Use) -> bool:
    return use.is_quoted and not re.search(r"(?:\b(?:from|import|require\()|\.name =) ?.$", use.before)


def _is_tag(use: Use) -> bool:
    """It names a field for a serialiser."""
    return use.is_quoted and bool(_OPENS_A_TAG.search(use.before))


def _is_read_as_key(use: Use) -> bool:
    """A key that our code only writes or lists may be a library's option, or of the reader's choosing."""
    return _is_tag(use) or (use.is_quoted and bool(_READS_KEY.search(use.before)))


def _is_option_of_a_script(use: Use) -> bool:
    is_read = re.search(r"(?:\b(?:opts|conf|cfg)|[oO]ptions|[cC]onfig|[sS]ettings)\??\.$", use.before)
    return bool(is_read) and not re.match(r"\(| = ", use.after)


class _Values(Rule):
    """The name is a value, and the owner is what has it."""

    @abstractmethod
    def values(self, view: RepoView, mention: Mention, doc: str) -> Iterator[tuple[str, str]]:
        """Each with its file."""

    def declarer(self, view: RepoView, mention: Mention, doc: str) -> str:
        return next(
            (path for value, path in self.values(view, mention, doc) if _same(value, mention.name)), ""
        )

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        values = [value for value, _ in self.values(view, mention, doc)]
        return not values or any(_same(value, mention.name) for value in values)

    def successor(self, view: RepoView, mention: Mention, doc: str) -> str:
        values = {value for value, _ in self.values(view, mention, doc)}
        return values.pop() if len(values) == 1 else ""


def _same(one: str, other: str) -> bool:
    return len({text.lower().replace("_", "").removesuffix(".0") for text in (one, other)}) == 1


class MinimumVersions(_Values):
    is_relative = True

    def subject(self, mention: Mention) -> str:
        return f"the {mention.owner} version {mention.name}"

    def values(self, view: RepoView, mention: Mention, doc: str) -> Iterator[tuple[str, str]]:
        """Of the nearest folder above the doc that states one."""
        names, pattern = _MINIMUMS[mention.owner]
        paths = view.named(mention.owner, lambda path: re.fullmatch(names, posixpath.basename(path)))
        paths = [path for path in paths if not re.search(r"(docs?|site)/[^/]+$", path)]  # it builds the site
        above = [path for path in paths if f"/{doc}".startswith(f"/{path}".rpartition("/")[0] + "/")]
        found = [(value, path) for path in above for value in re.findall(pattern, view.file(path).text)]
        depth = max((path.count("/") for _, path in found), default=0)
        parts = mention.name.count(".") + 1  # Node 20.8 is Node 20
        nearest = (each for each in found if each[1].count("/") == depth)
        return (
            (".".join(value.split(".")[:parts]) if mention.owner == "Node" else value, path)
            for value, path in nearest
        )


class Images(_Values):
    def subject(self, mention: Mention) -> str:
        return f"the tag of {mention.owner}:{mention.name}"

    def values(self, view: RepoView, mention: Mention, doc: str) -> Iterator[tuple[str, str]]:
        for path in view.named("Dockerfile", lambda path: "dockerfile" in posixpath.basename(path).lower()):
            bases = re.findall(r"(?m)^FROM (?:--\S+ )?(\S+?):([\w.-]+)", view.file(path).whole_text)
            yield from ((tag, path) for image, tag in bases if image == mention.owner)


class GoModules(_Values):
    """The value is the path of a module. What has it is the import path of a package."""

    is_relative = True

    def subject(self, mention: Mention) -> str:
        return f"the module {mention.name}"

    def values(self, view: RepoView, mention: Mention, doc: str) -> Iterator[tuple[str, str]]:
        """Our modules whose repository has that name, whatever their owner and major version."""
        name = mention.name.split("/")[2]
        return ((module, path) for module, path in _go_modules(view) if _without_owner(module) == name)

    def survives(self, view: RepoView, mention: Mention, doc: str) -> bool:
        """Also as a module within ours, as one that we require, or as one of several that the doc offers."""
        if super().survives(view, mention, doc):
            return True
        nested = (inner for module, _ in _go_modules(view) if "/" in (inner := _without_owner(module)))
        gotten = set(re.findall(r"go (?:get|install) (?:-\w+ )*([\w./-]+)", view.file(doc).whole_text))
        return (
            f"{_without_owner(mention.owner)}/".startswith(tuple(f"{inner}/" for inner in nested))
            or f"{mention.name} v" in view.file("go.mod").whole_text
            or {mention.name, self.successor(view, mention, doc)} <= gotten
        )


def _go_modules(view: RepoView) -> Iterator[tuple[str, str]]:
    """Each with its go.mod."""
    for path in view.ending_in("go.mod"):
        modules = re.findall(r'(?m)^module[\s("]+([\w./-]+)', view.file(path).whole_text)
        yield from ((module, path) for module in modules)


def _without_owner(import_path: str) -> str:
    """Also without its host and major version."""
    return re.sub(r"^[^/]+/[^/]+/|/v\d+(?![^/])", "", import_path)


class Defaults(_Values):
    def subject(self, mention: Mention) -> str:
        return f"the default {mention.name} of {mention.owner}"

    def lingers(self, view: RepoView, mention: Mention, source: str) -> bool:
        """If only other files give a value now, theirs may be another setting of the same name."""
        return all(path != source for _, path in self.values(view, mention, ""))

    def values(self, view: RepoView, mention: Mention, doc: str) -> Iterator[tuple[str, str]]:
        bare = mention.owner.lstrip("-")
        for file in view.files_with(bare):
            for use in (use for word in {mention.owner, *spellings_of(bare)} for use in file.uses(word)):
                if value := _default_at(use):
                    yield value, file.path
        for file in view.files_with(f"default{bare}"):
            for use in (use for word in spellings_of(f"default_{bare}") for use in file.uses(word)):
                if assigned := _ASSIGNED.match(use.rest):
                    yield assigned[1], file.path


def _lies_in_defaults(use: Use) -> bool:
    """As in `impl Default for Config` or `const defaults = {`."""
    return any("default" in line.lower().replace("export default", "") for line in use.enclosing_lines())


def _default_at(use: Use) -> str:
    """A literal, given right where the setting is declared."""
    match = None
    if use.before.isspace() and (given := _GIVEN.match(use.rest)) and _lies_in_defaults(use):
        match = given
    elif is_field(use):
        attribute = re.search(r"#\[[^\]]*\]\s*(?:pub )?$", use.lead)
        match = _DEFAULT.search(attribute[0]) if attribute else _ASSIGNED.match(use.rest)
        match = match or _DEFAULT.search(
            re.split(r"\n\s*[)}]|\n\s*\w+: [{A-Za-z]\S*(?: =|$)", use.rest)[0]
            if use.after.endswith(("(", "{"))
            else use.after
        )
    elif use.is_quoted and re.search(r"[fF]lags?(?:\(\))?\.\w+\(", use.before):
        match = re.match(rf'",(?: "\w?",(?=.*,))?+ {_LITERAL}', use.after)
    elif use.is_quoted and use.word.startswith("--"):
        match = _DEFAULT.search(re.split(r"""\)\n|["']--""", use.rest)[0] + ")")
    value = match[1] if match else ""
    is_quoted = match is not None and match.string[match.start(1) - 1] in "\"'"
    return value if is_quoted or re.fullmatch(r"(?i)-?[\d._]+|true|false", value) else ""
