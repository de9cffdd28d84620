"""The built-in analyzer. It reads lines and not syntax trees, which is many times quicker, and covers more
languages. Whoever needs a symbol's exact extent parses that one file.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise, takewhile

from ctx_tui.state.code.imports import imported
from ctx_tui.state.code.languages import SymbolKind, language_name
from ctx_tui.state.extensions import Analysis, Declaration, File

_MODIFIERS = (
    r"(?:(?:export|default|declare|pub(?:\([\w ]+\))?|public|protected|private|internal|static|final|abstract"
    r"|sealed|open|data|async|unsafe|override|synchronized|virtual|inline|readonly) )"
)
_DECLARED = (
    rf"\n[ \t]*+{_MODIFIERS}*+(?:"
    r"(?:class|interface|struct|enum|trait|record|object|module"
    r"|type) +(?P<class>[A-Za-z_]\w*)(?= *[^\w ]| extends| impl| struct| interface)"
    r"|(?:def|(?:const )?fn|function\*?|fun|func(?: \([^)\n]*\))?"
    r"|macro_rules!) +(?P<function>[A-Za-z_$][\w$]*)"
    r"{more})"
)
_SCRIPT = (
    r"|(?:const|let|var) +(?P<arrow>[\w$]+)(?::[^=\n]{1,200})? = (?:async )?(?:function"
    r"|(?:\([^)\n]{0,200}\)|\w+)(?::[^=\n]{1,99})? =>|[(<]\n)"
    r"|(?P<method>(?!(?:if|for|while|switch|catch"
    r"|return)\b)#?[A-Za-z_$][\w$]*)(?:<[^>\n]{1,99}>)?\([^()\n]{0,300}\)(?::[^\n]{1,200})? \{"
)
_TYPED = (
    r"|(?!(?:return|else|new|throw"
    r"|case)\b)(?:[\w<>\[\],.?:&*]+ ){1,4}\*?(?P<method>[A-Za-z_]\w*)\([^;\n]{0,400}(?<=[{,()])(?=\n)"
)
_CONSTANT = re.compile(
    r"\n(?:(?:export |pub )?(?:const|static|var) (\w+)|([A-Z][A-Z0-9_]+)(?::[^=\n]{1,99})? = )"
)
_PATTERNS = {
    **dict.fromkeys(("JavaScript", "TypeScript", "Vue", "Svelte"), _SCRIPT),
    **dict.fromkeys(("Java", "C", "C++", "C#", "Dart"), _TYPED),
}


_ONE_LINE_STRING = r'"(?:[^"\\\n]++|\\.)*+"' r"|'(?:[^'\\\n]++|\\.)*+'"
_BLOCK_COMMENT = r"(?m:^)[ \t]*+/\*.*?(?:\*/|\Z)"
_LONG_STRING = r'"""(?:[^"\\]++|\\.|"(?!""))*+(?:"""|\Z)'
_SLASH_COMMENT = r"//[^\n]*+"
_PROSE = {
    "Python": (_LONG_STRING + "|" + _LONG_STRING.replace('"', "'"), r"#[^\n]*+"),
    "Go": (rf"{_BLOCK_COMMENT}|`[^`]*+`", _SLASH_COMMENT),
    **dict.fromkeys(
        ("Java", "Kotlin", "Swift", "Scala"), (f"{_BLOCK_COMMENT}|{_LONG_STRING}", _SLASH_COMMENT)
    ),
}
"""What may span lines and hold example code, and the comment that could hide its opening mark."""

_IMPL = re.compile(
    r"\n[ \t]*+(?:unsafe )?impl\b(?:<[^\n]{0,200}?>)? (?:[^\n{]{1,200} for )?&?(?:\w+::)*(\w+)"
)
_RECEIVER = re.compile(r"func \((?:\w+ )?\*?(\w+)")
_OVERLOAD = re.compile(r"\s*@(?:\w+\.)?overload\b")


def is_marked_overload(lines: Sequence[str], line: int) -> bool:
    """Whether `@overload` is among the decorators at or above this line."""
    above = (lines[index] for index in range(line - 2, -1, -1))
    below = (lines[index] for index in range(line - 1, len(lines)))
    decorators = (takewhile(lambda text: text.lstrip().startswith("@"), side) for side in (above, below))
    return any(map(_OVERLOAD.match, chain(*decorators)))


class Declarations:
    def analyze(self, file: File) -> Analysis:
        language = language_name(file.path)
        if not language:
            return Analysis()
        text = _without_prose(language, f"\n{file.text}")
        lines = text.split("\n")[1:]
        symbols = list(_with_owners(_declared(language, text), lines))
        return Analysis(_without_overloads(language, symbols, lines), imported(file.path, file.text))


def _without_prose(language: str, text: str) -> str:
    """With the same lines, less what docstrings and block comments say."""
    if language in _PROSE:
        prose, comment = _PROSE[language]
        pattern = f"(?s)(?P<prose>{prose})|{comment}|{_ONE_LINE_STRING}"
    else:
        pattern = f"(?s)(?P<prose>{_BLOCK_COMMENT})"
    if language not in _PROSE and "/*" not in text:
        return text
    return re.sub(pattern, lambda found: _blank(found[0]) if found["prose"] else found[0], text)


def _blank(prose: str) -> str:
    return '""' + "\n" * prose.count("\n")


def _declared(language: str, text: str) -> Iterator[Declaration]:
    found = {match.start(): (match[1] or match[2], SymbolKind.VALUE) for match in _CONSTANT.finditer(text)}
    for match in re.finditer(_DECLARED.replace("{more}", _PATTERNS.get(language, "")), text):
        group = str(match.lastgroup)
        found[match.start()] = match[group], SymbolKind.CLASS if group == "class" else SymbolKind.FUNCTION
    if language == "Rust":
        found |= {match.start(): (match[1], SymbolKind.SCOPE) for match in _IMPL.finditer(text)}
    line, position = 0, 0
    for start in sorted(found):
        line, position = line + text.count("\n", position, start + 1), start + 1
        name, kind = found[start]
        yield Declaration(name, kind.value, line)


def _with_owners(symbols: Iterable[Declaration], lines: Sequence[str]) -> Iterator[Declaration]:
    """A member is indented under its type, or in Go names it. What a function holds has no owner."""
    around: list[tuple[int, Declaration]] = []
    for symbol in symbols:
        text = lines[symbol.line - 1]
        indent = len(text) - len(text.lstrip())
        while around and around[-1][0] >= indent:
            around.pop()
        owner = ""
        if receiver := _RECEIVER.match(text):
            owner = receiver[1]
        elif around and SymbolKind(around[-1][1].kind) in (SymbolKind.CLASS, SymbolKind.SCOPE):
            owner = around[-1][1].name
        around.append((indent, symbol))
        if SymbolKind(symbol.kind) is not SymbolKind.SCOPE:
            yield Declaration(symbol.name, symbol.kind, symbol.line, owner)


def _without_overloads(language: str, symbols: list[Declaration], lines: Sequence[str]) -> list[Declaration]:
    """Signatures come straight before the body that they describe. With no body, the last one stays."""

    def is_signature(symbol: Declaration, following: Declaration) -> bool:
        if (symbol.name, symbol.kind, symbol.owner) != (following.name, following.kind, following.owner):
            return False
        if language == "TypeScript":
            return "function " in lines[symbol.line - 1]
        return is_marked_overload(lines, symbol.line)

    return [
        *(symbol for symbol, following in pairwise(symbols) if not is_signature(symbol, following)),
        *symbols[-1:],
    ]
