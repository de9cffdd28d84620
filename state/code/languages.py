"""The languages we know by suffix. To parse one more, depend on its tree-sitter wheel and add an entry."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum


class SymbolKind(StrEnum):
    CLASS = "class"
    FUNCTION = "function"
    VALUE = "value"
    SCOPE = "scope"
    """It only holds members."""
    USE = "use"
    """A statement that may alter a value."""
    HEADER = "header"
    """A type, less its members."""


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


@dataclass(frozen=True)
class Language:
    name: str
    grammar: str
    """`module:function` that gives the tree-sitter grammar."""
    definitions: Mapping[str, SymbolKind]
    """By node type."""
    wrappers: frozenset[str] = frozenset()
    """Nodes that hold a definition and count as part of it."""
    groups: frozenset[str] = frozenset()
    """Nodes that hold several independent definitions."""
    imports: frozenset[str] = frozenset()
    bases: frozenset[str] = frozenset()
    """Children of a class that name what it extends."""
    optional_brackets: frozenset[str] = frozenset()
    """Nodes whose parentheses a formatter may add or drop."""
    any_quotes: bool = False
    optional_semicolons: bool = False


_PYTHON = Language(
    "Python",
    "tree_sitter_python:language",
    {
        "class_definition": SymbolKind.CLASS,
        "function_definition": SymbolKind.FUNCTION,
        "assignment": SymbolKind.VALUE,
        "augmented_assignment": SymbolKind.VALUE,
        "type_alias_statement": SymbolKind.VALUE,
    },
    wrappers=_types(
        "decorated_definition expression_statement block if_statement elif_clause else_clause try_statement "
        "except_clause finally_clause with_statement for_statement while_statement"
    ),
    imports=_types("import_statement import_from_statement"),
    bases=_types("argument_list"),
    optional_brackets=_types("tuple tuple_pattern import_from_statement with_clause"),
    any_quotes=True,
    optional_semicolons=True,
)

_JAVASCRIPT = Language(
    "JavaScript",
    "tree_sitter_javascript:language",
    {
        **dict.fromkeys(_types("class_declaration abstract_class_declaration"), SymbolKind.CLASS),
        **dict.fromkeys(_types("interface_declaration enum_declaration internal_module"), SymbolKind.CLASS),
        **dict.fromkeys(_types("function_declaration generator_function_declaration"), SymbolKind.FUNCTION),
        **dict.fromkeys(_types("method_definition function_signature method_signature"), SymbolKind.FUNCTION),
        **dict.fromkeys(
            _types("variable_declarator assignment_expression pair field_definition"), SymbolKind.VALUE
        ),
        **dict.fromkeys(
            _types("public_field_definition property_signature type_alias_declaration"), SymbolKind.VALUE
        ),
        **dict.fromkeys(_types("enum_assignment augmented_assignment_expression"), SymbolKind.VALUE),
    },
    wrappers=_types(
        "export_statement lexical_declaration variable_declaration expression_statement ambient_declaration "
        "if_statement else_clause statement_block"
    ),
    imports=_types("import_statement"),
    bases=_types("class_heritage extends_type_clause"),
    any_quotes=True,
    optional_semicolons=True,
)

_GO = Language(
    "Go",
    "tree_sitter_go:language",
    {
        **dict.fromkeys(_types("type_spec type_alias"), SymbolKind.CLASS),
        **dict.fromkeys(_types("function_declaration method_declaration method_elem"), SymbolKind.FUNCTION),
        **dict.fromkeys(_types("const_spec var_spec field_declaration"), SymbolKind.VALUE),
    },
    groups=_types("const_declaration var_declaration var_spec_list type_declaration field_declaration_list"),
    imports=_types("import_declaration"),
    optional_semicolons=True,
)

_RUST = Language(
    "Rust",
    "tree_sitter_rust:language",
    {
        **dict.fromkeys(_types("struct_item enum_item trait_item union_item"), SymbolKind.CLASS),
        **dict.fromkeys(
            _types("function_item function_signature_item macro_definition"), SymbolKind.FUNCTION
        ),
        **dict.fromkeys(
            _types("const_item static_item type_item field_declaration enum_variant"), SymbolKind.VALUE
        ),
        **dict.fromkeys(_types("impl_item mod_item"), SymbolKind.SCOPE),
    },
    imports=_types("use_declaration"),
)

_JAVA = Language(
    "Java",
    "tree_sitter_java:language",
    {
        **dict.fromkeys(_types("class_declaration interface_declaration enum_declaration"), SymbolKind.CLASS),
        **dict.fromkeys(_types("record_declaration annotation_type_declaration"), SymbolKind.CLASS),
        **dict.fromkeys(_types("method_declaration constructor_declaration"), SymbolKind.FUNCTION),
        **dict.fromkeys(_types("variable_declarator enum_constant"), SymbolKind.VALUE),
    },
    wrappers=_types("field_declaration constant_declaration"),
    groups=_types("enum_body_declarations"),
    imports=_types("import_declaration"),
    bases=_types("superclass super_interfaces extends_interfaces"),
)

_TYPESCRIPT = replace(_JAVASCRIPT, name="TypeScript", grammar="tree_sitter_typescript:language_typescript")

BY_SUFFIX: Mapping[str, Language] = {
    **dict.fromkeys((".py", ".pyi"), _PYTHON),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), _JAVASCRIPT),
    **dict.fromkeys((".ts", ".mts", ".cts"), _TYPESCRIPT),
    ".tsx": replace(_TYPESCRIPT, grammar="tree_sitter_typescript:language_tsx"),
    ".go": _GO,
    ".rs": _RUST,
    ".java": _JAVA,
}

LANGUAGE_NAMES: Mapping[str, str] = {
    **{suffix: language.name for suffix, language in BY_SUFFIX.items()},
    **dict.fromkeys((".c", ".h"), "C"),
    **dict.fromkeys((".cc", ".cpp", ".hpp"), "C++"),
    ".cs": "C#",
    ".rb": "Ruby",
    ".kt": "Kotlin",
    ".swift": "Swift",
    ".php": "PHP",
    ".scala": "Scala",
    ".lua": "Lua",
    ".sh": "Shell",
    ".sql": "SQL",
    ".vue": "Vue",
    ".svelte": "Svelte",
    ".dart": "Dart",
    ".ex": "Elixir",
    ".zig": "Zig",
    ".hs": "Haskell",
    ".ml": "OCaml",
    ".pl": "Perl",
    ".pyx": "Cython",
}


class Family(StrEnum):
    """Languages that import each other's files."""

    PYTHON = "python"
    SCRIPT = "script"
    JAVA = "java"
    C = "c"
    GO = "go"
    RUST = "rust"


_FAMILIES = {
    "Python": Family.PYTHON,
    **dict.fromkeys(("JavaScript", "TypeScript", "Vue", "Svelte"), Family.SCRIPT),
    **dict.fromkeys(("Java", "Kotlin", "Scala"), Family.JAVA),
    **dict.fromkeys(("C", "C++"), Family.C),
    "Go": Family.GO,
    "Rust": Family.RUST,
}


def language_name(path: str) -> str:
    """Empty for what is not source code."""
    return LANGUAGE_NAMES.get(path[path.rfind(".") :].lower(), "")


def family_of(path: str) -> Family | None:
    return _FAMILIES.get(language_name(path))


def language_of(path: str) -> Language | None:
    return BY_SUFFIX.get(path[path.rfind(".") :].lower())
