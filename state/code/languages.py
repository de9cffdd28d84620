"""The languages we parse. To add one, depend on its tree-sitter wheel and add an entry."""

from collections.abc import Mapping
from dataclasses import dataclass, replace


def _types(names: str) -> frozenset[str]:
    return frozenset(names.split())


@dataclass(frozen=True)
class Language:
    name: str
    grammar: str
    """`module:function` that gives the tree-sitter grammar."""
    definitions: Mapping[str, str]
    """Node type to kind: `class`, `function`, `value`, or `scope` for what only holds members."""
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
        "class_definition": "class",
        "function_definition": "function",
        "assignment": "value",
        "augmented_assignment": "value",
        "type_alias_statement": "value",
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
        **dict.fromkeys(_types("class_declaration abstract_class_declaration"), "class"),
        **dict.fromkeys(_types("interface_declaration enum_declaration internal_module"), "class"),
        **dict.fromkeys(_types("function_declaration generator_function_declaration"), "function"),
        **dict.fromkeys(_types("method_definition function_signature method_signature"), "function"),
        **dict.fromkeys(_types("variable_declarator assignment_expression pair field_definition"), "value"),
        **dict.fromkeys(_types("public_field_definition property_signature type_alias_declaration"), "value"),
        **dict.fromkeys(_types("enum_assignment augmented_assignment_expression"), "value"),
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
        **dict.fromkeys(_types("type_spec type_alias"), "class"),
        **dict.fromkeys(_types("function_declaration method_declaration method_elem"), "function"),
        **dict.fromkeys(_types("const_spec var_spec field_declaration"), "value"),
    },
    groups=_types("const_declaration var_declaration var_spec_list type_declaration field_declaration_list"),
    imports=_types("import_declaration"),
    optional_semicolons=True,
)

_RUST = Language(
    "Rust",
    "tree_sitter_rust:language",
    {
        **dict.fromkeys(_types("struct_item enum_item trait_item union_item"), "class"),
        **dict.fromkeys(_types("function_item function_signature_item macro_definition"), "function"),
        **dict.fromkeys(_types("const_item static_item type_item field_declaration enum_variant"), "value"),
        **dict.fromkeys(_types("impl_item mod_item"), "scope"),
    },
    imports=_types("use_declaration"),
)

_JAVA = Language(
    "Java",
    "tree_sitter_java:language",
    {
        **dict.fromkeys(_types("class_declaration interface_declaration enum_declaration"), "class"),
        **dict.fromkeys(_types("record_declaration annotation_type_declaration"), "class"),
        **dict.fromkeys(_types("method_declaration constructor_declaration"), "function"),
        **dict.fromkeys(_types("variable_declarator enum_constant"), "value"),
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


def language_of(path: str) -> Language | None:
    return BY_SUFFIX.get(path[path.rfind(".") :].lower())
