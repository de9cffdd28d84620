"""What the roles and directives of Sphinx point at. reStructuredText and MyST share them."""

import re

from ctx_tui.state.markup.parts import InlineSpan, SpanKind

_OBJECTS = "func meth class attr mod data exc const obj deco type member var macro struct enum"
_ROLES = {
    **dict.fromkeys(_OBJECTS.split(), SpanKind.OBJECT),
    **dict.fromkeys(("file", "envvar", "option", "command", "program", "code", "samp"), SpanKind.CODE),
    **dict.fromkeys(("confval", "literal", "makevar", "setting"), SpanKind.CODE),
    **dict.fromkeys(("doc", "download"), SpanKind.LINK),
    "ref": SpanKind.LABEL,
}
_DESCRIBED = "module class function method attribute data exception decorator property"
_DIRECTIVES = {
    **{prefix + name: SpanKind.OBJECT for name in _DESCRIBED.split() for prefix in ("", "auto")},
    **dict.fromkeys(("envvar", "option", "confval"), SpanKind.CODE),
    **dict.fromkeys(("include", "literalinclude", "image", "figure"), SpanKind.LINK),
    "currentmodule": SpanKind.OBJECT,
}
_PYTHON_BLOCKS = ("doctest", "testcode", "testsetup", "ipython", "code-cell")
_OTHER_BLOCKS = ("code", "code-block", "sourcecode", "parsed-literal", "raw", "math", "mermaid", "graphviz")


def target_in(text: str) -> str:
    """`title <target>` gives the target."""
    return text[text.rfind("<") + 1 : -1] if text.endswith(">") and "<" in text else text


def role_spans(role: str, text: str) -> list[InlineSpan]:
    kind = _ROLES.get(role.rpartition(":")[2])
    if kind is None or role.startswith("external"):
        return []
    if kind is SpanKind.OBJECT:
        return [InlineSpan(kind, target_in(text).lstrip("~!."))]
    return [InlineSpan(kind, text if kind is SpanKind.CODE else target_in(text))]


def directive_spans(name: str, argument: str) -> list[InlineSpan]:
    kind = _DIRECTIVES.get(name.rpartition(":")[2])
    text = argument.partition("(")[0] if kind is SpanKind.OBJECT else argument
    # What is described by hand may be an interface or an event, for the reader to implement.
    is_described = name.startswith("auto") and name != "automodule"
    return [InlineSpan(kind, text.strip(), is_described=is_described)] if kind and text.strip() else []


def entry_spans(line: str) -> list[InlineSpan]:
    """For a line of a table of contents."""
    text = line.strip()
    page = target_in(text).removesuffix(".rst")  # Sphinx finds a page of any format by that name
    return [InlineSpan(SpanKind.LINK, page)] if text and not text.startswith(":") else []


def holds_code(directive: str) -> bool:
    return directive in (*_PYTHON_BLOCKS, *_OTHER_BLOCKS)


def language_in(directive: str, argument: str) -> str:
    return "python" if directive in _PYTHON_BLOCKS else re.split(r"[^\w+#-]", argument.strip())[0].lower()
