"""The built-in analyzer. It reads lines and not syntax trees, which is many times quicker, and covers more
languages. Whoever needs a symbol's exact extent parses that one file.
"""

import re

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


class Declarations:
    def analyze(self, file: File) -> Analysis:
        language, text = language_name(file.path), f"\n{file.text}"
        if not language:
            return Analysis()
        declared = re.finditer(_DECLARED.replace("{more}", _PATTERNS.get(language, "")), text)
        found = {
            match.start(): (match[1] or match[2], SymbolKind.VALUE) for match in _CONSTANT.finditer(text)
        }
        for match in declared:
            group = str(match.lastgroup)
            found[match.start()] = match[group], SymbolKind.CLASS if group == "class" else SymbolKind.FUNCTION
        symbols, line, position = [], 0, 0
        for start in sorted(found):
            line, position = line + text.count("\n", position, start + 1), start + 1
            name, kind = found[start]
            symbols.append(Declaration(name, kind.value, line))
        return Analysis(symbols, imported(file.path, file.text))
