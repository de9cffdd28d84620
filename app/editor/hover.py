"""On a symbol: the docs and the approved claims that cite it."""

import re

from lsprotocol import types

from ctx_tui.app.editor.buffer import Buffer
from ctx_tui.app.editor.project import Project
from ctx_tui.state.code.languages import language_of
from ctx_tui.state.code.source import Source
from ctx_tui.state.docs.model import CheckedStatement
from ctx_tui.state.explore.citing import claims_citing, statements_citing, symbol_named
from ctx_tui.state.knowledge.standing import Standing
from ctx_tui.state.knowledge.states import ClaimStatus
from ctx_tui.state.repo.text import one_line, safe, shorten
from ctx_tui.state.repo.tree import Checkout

_LISTED = 8
_DOTTED = re.compile(r"[\w$]+(?:(?:\.|::)[\w$]+)*")
_WORD = re.compile(r"[\w$]+")


def hover(project: Project, path: str, buffer: Buffer, position: types.Position) -> types.Hover | None:
    if language_of(path) is None or position.line >= len(buffer.lines):
        return None
    line, column = buffer.lines[position.line], buffer.column(position)
    dotted = next((found for found in _DOTTED.finditer(line) if found.start() <= column < found.end()), None)
    words = (
        [word for word in _WORD.finditer(line, *dotted.span()) if word.start() <= column] if dotted else []
    )
    if not words:
        return None
    names = [word[0] for word in words]
    if line[: words[0].start()].endswith("."):
        names.insert(0, "_")  # a member of some expression
    tree, snapshot = Checkout(project.workspace.root), project.snapshot
    source = Source(path, "\n".join(buffer.lines).encode("utf-8", "replace"))
    if (target := symbol_named(tree, source, position.line + 1, names)) is None:
        return None
    items = [
        *map(_claim, claims_citing(tree, snapshot.claims, target)),
        *(_statement(project, checked) for checked in statements_citing(tree, snapshot.docs, target)),
    ]
    if not items:
        return None
    title = f"**{_plain('.'.join(target.symbol))}** in {_plain(target.path)} is cited by:\n"
    more = [f"- and {len(items) - _LISTED} more"] if items[_LISTED:] else []
    text = "\n".join((title, *(f"- {item}" for item in items[:_LISTED]), *more))
    return types.Hover(
        types.MarkupContent(types.MarkupKind.Markdown, text), buffer.span(position.line, *words[-1].span())
    )


def _claim(claim: Standing) -> str:
    """The words of a claim that no longer stands are left out."""
    if claim.status is not ClaimStatus.CURRENT:
        return f"Claim {_plain(claim.id)} ({claim.status}): {_plain(claim.reason)}"
    return f"Approved claim **{_plain(claim.title)}**: {_plain(claim.claim.latest.text)}"


def _statement(project: Project, checked: CheckedStatement) -> str:
    line = checked.statement.start
    link = f"[{_plain(checked.doc)}:{line}](<{project.uri(checked.doc)}#L{line}>)"
    return f"{link} ({checked.status}): {_plain(checked.statement.text.replace('`', ''))}"


def _plain(text: str) -> str:
    """Text from a file makes no link, image or HTML."""
    return re.sub(r"[\\`*\[\]<>&~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", safe(shorten(one_line(text), 300)))
