"""The names in a block of code. What the examples define or import from elsewhere is not ours."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ctx_tui.state.docs.finding import NameKind
from ctx_tui.state.docs.names.in_commands import FLAG, in_command_line
from ctx_tui.state.docs.names.mention import Mention
from ctx_tui.state.docs.names.rule import is_distinctive

VARIABLE = re.compile(r"(?<![\w./-])[A-Z][A-Z\d]*(?:_+[A-Z\d]+)+(?![\w*<{]|\.\w)")
BARE_PATH = re.compile(r"(?<![\w/:.@~$}>-])(?:\.{0,2}[\w-][\w.-]*/|\.\./|\./)+(?:[\w.-]*\w)?(?![\w*<{$-])")

_SHELLS = (
    "",
    "sh",
    "bash",
    "zsh",
    "shell",
    "console",
    "shell-session",
    "shellsession",
    "fish",
    "powershell",
    "text",
    "terminal",
    "cmd",
)
_PROMPTS = ("$ ", "> ", "% ", "\u276f ")
_OPENS_A_COMMAND = re.compile(
    r" *(?:\w+=\S* +)*(?:\./|(?:bin|scripts?|hack|tools)/|(?!error|warn|info)[a-z][\w.-]* +[^\s:])"
)
_SETTINGS = ("toml", "yaml", "yml", "json", "jsonc", "json5", "ini", "cfg")
_PYTHON = ("python", "py", "python3", "pycon")
_CODE = (
    *_PYTHON,
    *[
        "js",
        "javascript",
        "jsx",
        "mjs",
        "ts",
        "typescript",
        "tsx",
        "go",
        "golang",
        "rust",
        "rs",
        "java",
        "kotlin",
        "ruby",
        "c",
        "cpp",
        "csharp",
    ],
)
_DEFINED = re.compile(
    r"\b(?:def|class|fn|func|function|const|let(?: mut)?|var|struct|enum|trait|type|interface|as|for) +(\w+)"
    r"|(?m:^)[ \t>.]*(\w+) *(?::[^=\n]+ |:)?= |(?m:^)func \(.*?\) (\w+)|\b(\w++), \w+ := "
    r"|\.(on_\w+) = "
)
_SETTING = re.compile(r"(?m)^[ \t]*([A-Z\d]+(?:_[A-Z\d]+){2,}) = ")
_INSTANCE = re.compile(
    r"\b(\w+)(?:: \w+)? :?= (?:new |await |&)?(?:\w+\.)*(?!New\b|New[A-Z])([A-Z]\w+)"
    r"(?:\(|\{|(?:::|\.)(?:new|create|from_\w+)\()"
    r"|\b([A-Z]\w+)\(.*\) as (\w+)"
)
_GIVEN_A_RESULT = re.compile(r"(?m)^[ \t>.]*(\w+) = (?!\1\b)(?:await )?(?:[a-z_]\w*\.)?[a-z_]\w*\(")
_LINE_OF_PYTHON = re.compile(r"\s*(?:>>> |from \S+ import |import \w|def |@\w|\w+(?:\.\w+)+\(.*\)$)")
_PYTHON_IMPORT = re.compile(r"[\s>]*(?:from ([\w.]+) )?import ([\w., (]*)")
_FROM_IMPORT = re.compile(r"\bfrom (\w+)[\w.]* import ([\w, ]+)")
_QUALIFIED_CLASS = re.compile(r"(?<![\w.])([a-z]\w*+)(?:\.[a-z]\w*+)+\.([A-Z]\w+)")
_NAMED_IMPORT = re.compile(
    r"""\s*(?:(?:import(?: type)?|const) \{(.*)\} (?:from |= require\()["'](@?[\w/.-]+)["']"""
    r"|use (\w+)::(.*);)"
)
_STRING_OR_COMMENT = re.compile(r"""f?"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|(?:^|\s)(?:#|//).*""")
_ONE_OF_SEVERAL = re.compile(r"[A-Z][a-z]+[A-C]")
"""Made up, as `ModelA` is."""
_OWN_FIELD = re.compile(r"\b(?:self|this)\.(\w+)\.$")
_LONG_STRING = re.compile(r'''(?s)""".*?"""|\'{3}.*?\'{3}''')
_REFERENCE = re.compile(r"(?<![\w$])(?:(\w+)(?:\.|::))?([A-Za-z_]\w*+)(?=(\(|=(?!=))?)")
_DOTTED_PATH = re.compile(r"""["']([a-z_]\w*(?:\.[a-z_]\w*)+)\.([A-Z][a-z]\w*)["']""")
_BRACKET_OR_KEYWORD = re.compile(r"(?:\b(\w++)\.)?(\w*+)\(|(\))|(?<![\w.])(\w+)=(?!=)")
_KEY = re.compile(r"""[\s#-]*["']?([A-Za-z][\w.-]*)["']?\s*[:=](?:\s|$)""")
_TABLE = re.compile(r"\[+(?:[\w-]+\.)*([\w-]+)\]+$")
_ANOTHER_TOOLS_FILE = re.compile(
    r"[\s#-]*(?:apiVersion|runs-on|containers|volumeMounts):|services:"
    r"""|\s*"compilerOptions":"""
)
_OPTION_OF_A_SCRIPT = re.compile(r"(?:^|[{,]) *([a-z]+[A-Z]\w*): ")
_INCLUDE = re.compile(r"""\s*\{\{ ?#(?:rustdoc_)?include +([\w./-]+)""")
_SNIPPET = re.compile(r"""\s*--8<-- +["']([\w./-]+)""")
_NAMES_A_GO_PACKAGE = r"""\s*(?:(?:import )?(?:[\w.]+ )?"|(?:\$ )?go (?:get|install|run) (?:-\w+ )*)"""
_GO_MODULE = re.compile(
    _NAMES_A_GO_PACKAGE
    + r"""((github\.com/[\w.-]+/[\w.-]+(?:/v\d+\b)?+)[\w./-]*+)(?:"|@(?:latest|main|master)\b|$)"""
)
_GO_PACKAGE = re.compile(
    _NAMES_A_GO_PACKAGE + r"""github\.com/([\w.-]+/[\w.-]+)(?:/v\d+)?+/([\w/-]*?\w)(?:/v\d+)?(?:["@]|$)"""
)
_BRANCH = re.compile(r"([ │|\xa0]*(?:[├└]─+|[|`+]--+)[ \xa0]*)([\w.@/-]*)")

Placed = tuple[int, Mention]
"""With the index of its line."""


class Examples:
    """All the code in one doc, since a later block goes on from an earlier one."""

    def __init__(self, code: str, *, is_for_contributors: bool) -> None:
        self._is_for_contributors = is_for_contributors
        self._own = {name for names in _DEFINED.findall(code) for name in names}
        assigned = Counter(_SETTING.findall(code))
        self._settings = {name for name, times in assigned.items() if times == code.count(name)}
        """Long constants that the examples only set, for our code to read."""
        self._sources: dict[str, str] = {}
        """The package that each imported name comes from."""
        self._modules: dict[str, str] = {}
        """The whole name of each module that is imported from a package."""
        self.packages = {name: package for package, name in _QUALIFIED_CLASS.findall(code)} | {
            name: package for package, names in _FROM_IMPORT.findall(code) for name in names.split(", ")
        }
        """The same for the whole doc, so that it also holds for prose."""
        self.types: dict[str, str] = {}
        """The class of each variable, where the examples give it only one."""
        for variable, kind, opened, alias in _INSTANCE.findall(code):
            name, made = variable or alias, kind or opened
            self.types[name] = made if self.types.get(name, made) == made else ""
        self.types |= {name: "" for name in _GIVEN_A_RESULT.findall(code) if name in self.types}

    def mentions(self, lines: Sequence[str], language: str) -> Iterator[Placed]:
        if language == "diff":
            return
        if sum(bool(_BRANCH.match(line)) for line in lines) > 1:
            yield from _in_tree(lines)
            return
        for index, line in enumerate(lines):
            yield from (
                (index, Mention(NameKind.VARIABLE, name, is_example=True))
                for name in VARIABLE.findall(line)
                if (name not in self._own or name in self._settings)
                and f"${name}" not in line.replace("[$", "")
                and f"${{{name}" not in line
            )
            if included := _INCLUDE.match(line):
                yield index, Mention(NameKind.LINK, included[1])
            if snippet := _SNIPPET.match(line):
                yield index, Mention(NameKind.PATH, snippet[1])
            if package := _GO_PACKAGE.match(line):
                yield index, Mention(NameKind.LINK, package[2], package[1])
            if module := _GO_MODULE.match(line):
                yield index, Mention(NameKind.MODULE, module[2], module[1])
        language = language or _guessed_language(lines)
        if language in _CODE:
            yield from self._in_code(lines, is_python=language in _PYTHON)
        elif language in _SETTINGS and not any(map(_ANOTHER_TOOLS_FILE.match, lines)):
            keys = ((index, _KEY.match(line) or _TABLE.match(line)) for index, line in enumerate(lines))
            yield from (
                (n, Mention(NameKind.KEY, m[1], is_example=True))
                for n, m in keys
                if m and len(m[1]) > 4 and not m[1].isupper()
            )
        elif language in _SHELLS:
            yield from _in_shell(lines, lists_our_files=self._is_for_contributors)

    def _in_code(self, lines: Sequence[str], is_python: bool) -> Iterator[Placed]:
        calls: list[str] = []
        module = ""  # of an import whose bracket is still open
        for index, whole in enumerate(_without_long_strings(lines)):
            line = _STRING_OR_COMMENT.sub('""', whole)
            if is_python and (module or _PYTHON_IMPORT.match(line)):
                module, found = self._python_import(line, module)
            elif named := _NAMED_IMPORT.match(whole):
                package = named[2] or named[3]
                names = re.findall(
                    r"(?<!as )(?<![^:]: )\b(?!type |as )(\w+)\b(?!::)", named[1] or named[4] or ""
                )
                self._sources |= dict.fromkeys(names, package)
                found = [
                    Mention(NameKind.SYMBOL, name, package, is_example=True, is_claimed=True)
                    for name in names
                ]
            else:
                found = [*self._references(line), *(self._keywords(line, calls) if is_python else ())]
                found += _dotted_paths(whole) if is_python else ()
                options = () if is_python else _OPTION_OF_A_SCRIPT.findall(line)
                found += (
                    Mention(NameKind.KEY, name, is_example=True) for name in options if name not in self._own
                )
            yield from ((index, mention) for mention in found)

    def _python_import(self, line: str, module: str) -> tuple[str, list[Mention]]:
        match = _PYTHON_IMPORT.match(line)
        listed = match[2] if match else line
        names = re.findall(r"(?:^|[,(])[\s>.]*(\w[\w.]*)", listed)
        if match and not match[1]:
            self._sources |= {name.partition(".")[0]: name.partition(".")[0] for name in names}
            return "", [Mention(NameKind.IMPORT, name, spelling=f"import {name}") for name in names]
        source = match[1] if match else module
        self._sources |= dict.fromkeys(names, source.partition(".")[0])
        self._modules |= {name: f"{source}.{name}" for name in names if name.islower() and source[0] != "."}
        found = [Mention(NameKind.IMPORT, source, spelling=f"from {source}")] if match else []
        found += [Mention(NameKind.IMPORT, name, source) for name in names]
        is_open = ")" not in line and ("(" in line or not match)
        return source if is_open else "", found if source[0] != "." else []

    def _references(self, line: str) -> Iterator[Mention]:
        for match in _REFERENCE.finditer(line):
            holder, name, follows = match[1] or "", match[2], match[3]
            if (
                name in self._own
                or holder in ("self", "this")
                or any(field not in self.types for field in _OWN_FIELD.findall(line, 0, match.start()))
                or _ONE_OF_SEVERAL.fullmatch(holder or name)
                or (holder in self._own and holder not in self.types and not follows)
            ):
                continue
            is_a_path = line.endswith("::", 0, match.start(2))
            held = "" if is_a_path else self.types.get(holder)
            is_own = holder in self._own and not re.match("New[A-Z]", name)  # in Go, a package's constructor
            owner = held or ("" if is_own else holder)
            is_a_property = holder[:1].isupper() and line.endswith(".", 0, match.start())
            if (
                owner
                and not is_a_property
                and held not in self._own
                and (owner[0].isupper() or name[0].isupper() or owner in self._sources or follows == "(")
            ):
                whole = self._modules.get(owner, owner) if name[0].isupper() else owner
                yield Mention(NameKind.MEMBER, name, whole, match[0], True)
            is_attribute = bool(holder) or line[: match.start()].endswith(".")
            if is_distinctive(name) and (follows or is_attribute or name[0].isupper()):
                source = self._sources.get(owner or name, "")
                is_anyones = line[: match.start(2)].endswith(".") and not (source or holder in self.types)
                yield Mention(NameKind.SYMBOL, name, source, f".{name}" if is_anyones else "", follows != "=")
            if is_distinctive(holder) and holder[0].isupper() and holder not in self._own:
                yield Mention(NameKind.SYMBOL, holder, self._sources.get(holder, ""), is_example=True)

    def _keywords(self, line: str, calls: list[str]) -> Iterator[Mention]:
        """`calls` holds the function of each bracket that is open."""
        for holder, callee, closed, keyword in _BRACKET_OR_KEYWORD.findall(line):
            if keyword and calls and calls[-1]:
                yield Mention(NameKind.PARAMETER, keyword, calls[-1], f"{keyword}=", True)
            elif closed:
                del calls[-1:]
            elif not keyword:
                source = self._sources.get(holder or callee, "")
                is_named = is_distinctive(callee) or callee in self._sources
                calls.append(f"{source}.{callee}".lstrip(".") if is_named and callee not in self._own else "")


def _guessed_language(lines: Sequence[str]) -> str:
    """Of a block that names none. All but Python are read alike."""
    if any(re.match(r"\s*(?:(?:const|let|var) [\w{}, ]+ = |[\w, ]+ := |func \w+\()", line) for line in lines):
        return "js"
    is_python = any(map(_LINE_OF_PYTHON.match, lines))
    is_printed = any(line.startswith("Traceback (") for line in map(str.lstrip, lines[:2]))
    return "python" if is_python and not is_printed else ""


def _without_long_strings(lines: Sequence[str]) -> list[str]:
    """Each is emptied, and keeps its lines."""
    return _LONG_STRING.sub(lambda text: '""' + "\n" * text[0].count("\n"), "\n".join(lines)).split("\n")


def _dotted_paths(line: str) -> Iterator[Mention]:
    """A setting may give a class by its whole path, in a string."""
    for module, name in () if "getLogger" in line else _DOTTED_PATH.findall(line):
        yield Mention(NameKind.IMPORT, module, spelling=module)
        yield Mention(NameKind.IMPORT, name, module)


def _in_shell(lines: Sequence[str], *, lists_our_files: bool) -> Iterator[Placed]:
    """In a user's guide, a line that is no command is what a program printed."""
    command, has_prompts = "", any(line.lstrip().startswith(_PROMPTS) for line in lines)
    for index, line in enumerate(lines):
        known = set(in_command_line(command))
        command = f"{command} {line.strip().removesuffix(chr(92))}"[:2000]
        yield from ((index, mention) for mention in in_command_line(command) if mention not in known)
        is_a_programs_help = (
            re.match(r"\s+(?:-\w,? )?--?\w\w|--\w\w", line) and command.strip() == line.strip()
        )
        if is_a_programs_help:
            yield from (
                (index, Mention(NameKind.FLAG, flag, is_example=True)) for flag in FLAG.findall(line)[:1]
            )
        if has_prompts:
            is_output = not command.lstrip().startswith(_PROMPTS)
        else:
            is_output = not (lists_our_files or _OPENS_A_COMMAND.match(command))
        paths = BARE_PATH.findall(line) if "/" in line and len(line) < 500 and not is_output else ()
        yield from ((index, Mention(NameKind.PATH, path, is_example=True)) for path in paths)
        command = command if line.rstrip().endswith("\\") else ""


def _in_tree(lines: Sequence[str]) -> Iterator[Placed]:
    """A drawing of folders. Its top may be a folder of ours, or may stand for the whole repository."""
    top, above = "", list[tuple[int, str]]()
    for index, line in enumerate(lines):
        if not (branch := _BRANCH.match(line)):
            if re.match(r" *[\w.@]", line):
                top, above = line.split()[0].rstrip("/"), []
                if "/" in top:
                    yield index, Mention(NameKind.DRAWN, top, top.removeprefix("./"))
            continue
        above = [*(each for each in above if each[0] < len(branch[1])), (len(branch[1]), branch[2])]
        path = "/".join(name.rstrip("/") for _, name in above)
        if all(name.strip("./") for _, name in above) and not top.startswith(("my", "your")):
            for whole in dict.fromkeys((f"{top}/{path}".removeprefix("./").lstrip("/"), path)):
                yield index, Mention(NameKind.DRAWN, branch[2].rstrip("/"), whole)
