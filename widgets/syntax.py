"""Syntax colours for lines of code."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Span

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_PLAIN_NAMES = ("Token.Name", "Token.Name.Namespace", "Token.Name.Other", "Token.Name.Variable")
"""Themes make these red, which in a diff reads as removed."""


@lru_cache(maxsize=256)
def _lexer(name: str) -> "Lexer | None":
    """Pygments tries every one of its patterns on a name each time that it is asked."""
    from rich.syntax import Syntax  # loads Pygments

    return Syntax("", Syntax.guess_lexer(name)).lexer


def colours(path: str, lines: Sequence[str], theme_name: str) -> Iterator[list[Span]]:
    """The spans of each line in turn. The lines must have been made safe."""
    from rich.syntax import Syntax

    name = path.rpartition("/")[2]
    lexer, theme = _lexer(name), Syntax.get_theme(theme_name)
    styles: dict[object, Style] = {}
    spans, column = list[Span](), 0
    for _, token, text in lexer.get_tokens_unprocessed("\n".join((*lines, ""))) if lexer else ():
        if token not in styles:
            is_plain = str(token) in _PLAIN_NAMES
            styles[token] = Style(color=None if is_plain else theme.get_style_for_token(token).color)
        for number, piece in enumerate(text.split("\n")):
            if number:
                yield spans
                spans, column = [], 0
            if piece.strip():
                spans.append(Span(column, column + len(piece), styles[token]))
            column += len(piece)
