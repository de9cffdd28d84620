"""The doc formats. To add one, write its module and add a line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ctx_tui.state.markup import markdown, rst
from ctx_tui.state.markup.parts import DocHeading, Passage
from ctx_tui.state.repo.text import MARKDOWN_SUFFIXES


@dataclass(frozen=True)
class DocFormat:
    name: str
    suffixes: tuple[str, ...]
    headings: Callable[[Sequence[str]], list[DocHeading]]
    passages: Callable[[Sequence[str]], list[Passage]] | None = None
    """None if we cannot read its text."""
    anchors: Callable[[Sequence[str]], list[str]] = markdown.anchors


MARKDOWN = DocFormat("Markdown", MARKDOWN_SUFFIXES, markdown.headings, markdown.passages)
FORMATS = (
    DocFormat("MDX", (".mdx",), markdown.headings, markdown.mdx_passages),
    MARKDOWN,
    DocFormat("reStructuredText", (".rst",), rst.headings, rst.passages, rst.anchors),
    DocFormat("AsciiDoc", (".adoc", ".asciidoc"), markdown.headings),
    DocFormat("Markdoc", (".mdoc",), markdown.headings),
    DocFormat("Org", (".org",), markdown.headings),
    DocFormat("Quarto", (".qmd",), markdown.headings),
    DocFormat("R Markdown", (".rmd",), markdown.headings),
    DocFormat("RDoc", (".rdoc",), markdown.headings),
    DocFormat("Textile", (".textile",), markdown.headings),
)
DOC_SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)


def format_of(path: str) -> DocFormat:
    """A file of no known format, such as `.cursorrules`, is read as Markdown."""
    return next((each for each in FORMATS if path.lower().endswith(each.suffixes)), MARKDOWN)
