"""An agent's Markdown as lines. Nothing in it is hidden: tags and the targets of links stay in sight."""

from collections.abc import Iterator

from markdown_it import MarkdownIt
from rich.console import Console
from rich.markdown import Markdown
from rich.text import Text
from rich.theme import Theme

from ctx_tui.state.repo.text import safe
from ctx_tui.widgets.look import Look


def markdown_lines(text: str, width: int, look: Look) -> Iterator[Text]:
    strong, muted = look.tone("", bold=True), look.tone("muted")
    styles = {f"markdown.h{level}": strong for level in range(1, 7)}
    styles |= dict.fromkeys(("markdown.code", "markdown.link", "markdown.table.header"), look.tone("info"))
    for name in ("link_url", "block_quote", "list", "item.bullet", "item.number", "hr", "table.border"):
        styles[f"markdown.{name}"] = muted
    console = Console(width=width, theme=Theme(styles))
    document = Markdown("", code_theme=look.syntax_theme or "bw", hyperlinks=False)
    document.parsed = (
        MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"]).parse(safe(text))
    )
    for segments in console.render_lines(document, pad=False):
        yield Text.assemble(*((segment.text, segment.style or "") for segment in segments))
