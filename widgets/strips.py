"""Turn a line of Rich text into what Textual's line API draws."""

from rich.console import Console
from rich.text import Text
from textual.strip import Strip

_CONSOLE = Console()


def strip_of(line: Text) -> Strip:
    return Strip(Text.assemble(line).render(_CONSOLE))
