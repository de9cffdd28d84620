"""Whether one use of a word declares it. This reads lines, as parsing every old file would take minutes."""

import re
from functools import lru_cache

from ctx_tui.state.code.languages import Family
from ctx_tui.state.docs.names.code_file import CodeFile, Use

_TYPE_KEYWORDS = (
    "class",
    "interface",
    "struct",
    "enum",
    "trait",
    "record",
    "union",
    "type",
    "object",
    "namespace",
)
_TYPE_KEYWORD = re.compile(rf"\b(?:{'|'.join(_TYPE_KEYWORDS)}) $")
_IMPLEMENTS = re.compile(r"\s*impl(?:<.*>)? (?:.* for )?$")
_KEYWORD = re.compile(
    r"\b(?:def|fn|fun|func|function\*?|macro_rules!|mod) $|^func \(.*\) $"
    r"|^(?:export |declare )*(?:const|let|var) $|^\s*(?:pub(?:\(\w+\))? )(?:const|static) $|^static $"
)
_MODIFIERS = re.compile(
    r"\s+(?:(?:public|protected|private|static|async|get|set|override|abstract) )+(?:[^=(]+ )?"
)
_ASSIGNED = re.compile(r"\s*(?::[^=]+)?=[^=]")
_METHOD_HEAD = re.compile(r"(?:<.*>)?\([^()]*\)(?::.+)? \{$")
_FIELD_LEAD = re.compile(r"\s+(?:pub(?:\(\w+\))? |readonly |public )*")
_TYPED = re.compile(r"\??: \S")
_BRACKET_OR_STRING = re.compile(r"""[()]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_HEADER_GOES_ON = re.compile(r"[)\]{>]|where\b|extends\b|implements\b")


def is_type(use: Use) -> bool:
    return bool(_TYPE_KEYWORD.search(use.before[-12:])) and not use.before.startswith("import")


def is_definition(use: Use) -> bool:
    """Of a type, function, method or constant."""
    if not use.before:
        return bool(_ASSIGNED.match(use.after))
    if use.before[-1] not in " \t":
        return False
    if use.before.isspace():
        return bool(_METHOD_HEAD.match(use.after))
    has_modifiers = _MODIFIERS.fullmatch(use.before) and use.after.lstrip().startswith(("(", "<", "=", ";"))
    return bool(has_modifiers or is_type(use) or _KEYWORD.search(use.before))


def is_field(use: Use) -> bool:
    """Also a typed parameter, a key of an object, or a variant of an enum."""
    if use.before.endswith(("self.", "this.")):
        return bool(_ASSIGNED.match(use.after))
    if not _FIELD_LEAD.fullmatch(use.before):
        return "def " in use.before and use.before.endswith(("(", ", "))
    is_capitalised = use.word[0].isupper()
    return bool(
        _TYPED.match(use.after) or (is_capitalised and re.match(r",?$| +[\w*\[{=]|\(.*\),$", use.after))
    )


def is_declaration(use: Use) -> bool:
    return is_definition(use) or is_field(use)


def type_blocks(file: CodeFile, name: str) -> list[range]:
    """Where in the file's text a type is defined or implemented, by its indentation."""
    if name not in file.type_blocks:
        uses = file.uses(name) if _may_define(file, name) else ()
        heads = (use for use in uses if is_type(use) or _IMPLEMENTS.match(use.before))
        file.type_blocks[name] = [range(use.start, _block_end(file.text, use)) for use in heads]
    return file.type_blocks[name]


def _may_define(file: CodeFile, name: str) -> bool:
    if file.family is Family.RUST and re.search(rf"impl\b.* {re.escape(name)}\b", file.whole_text):
        return True
    return name in type_names(file)


@lru_cache(maxsize=4096)
def type_names(file: CodeFile) -> set[str]:
    keywords = ("class",) if file.family is Family.PYTHON else _TYPE_KEYWORDS
    return {name for keyword in keywords for name in re.findall(rf"{keyword} (\w+)", file.whole_text)}


def _block_end(text: str, use: Use) -> int:
    indent = len(use.before) - len(use.before.lstrip())
    for line in re.compile(rf"\n[ \t]{{0,{indent}}}(?=\S)").finditer(text, use.end):
        if not _HEADER_GOES_ON.match(text, line.end()) and not text.startswith(('"""', "'''"), line.end()):
            return line.start()
    return len(text)


def bracketed(text: str, start: int) -> str:
    """From the bracket at `start` to its partner."""
    depth = 0
    for mark in _BRACKET_OR_STRING.finditer(text, start, start + 20_000):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if not depth:
            return text[start : mark.end()]
    return text[start : start + 20_000]
