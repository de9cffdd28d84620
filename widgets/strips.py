"""Turn a line of Rich text into what Textual's line API draws."""

from rich.console import Console
from rich.segment import Segment
from rich.text import Text
from textual.strip import Strip

_CONSOLE = Console()


def strip_of(line: Text, *lead: Segment) -> Strip:
    """Rich leaves out the style of a line that has no spans, unless it is assembled."""
    whole = line if line.spans else Text.assemble(line)
    return Strip([*lead, *whole.render(_CONSOLE)])
