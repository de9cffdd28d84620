"""The keys that change what is shown."""

from dataclasses import dataclass

from ctx_tui.app.tui.views import VIEWS


@dataclass(frozen=True)
class Move:
    """Changes what is shown, never a file."""

    keys: str
    action: str
    help: str
    in_palette: bool = False


SCROLLING = (
    Move("j,down", "step(1)", "Down"),
    Move("k,up", "step(-1)", "Up"),
    Move("g,home", "step(-1000000)", "To the top"),
    Move("G,end", "step(1000000)", "To the bottom"),
    Move("pagedown", "page(1)", "A page down"),
    Move("pageup", "page(-1)", "A page up"),
    Move("J", "scroll_detail(3)", "Scroll the detail down"),
    Move("K", "scroll_detail(-3)", "Scroll the detail up"),
)
MOVES = (
    *(Move(view.key, f"open('{view.id}')", f"Show {view.title}", True) for view in VIEWS.values()),
    *SCROLLING,
    Move("l,right,tab", "cycle(1)", "Next pane"),
    Move("h,left,shift+tab", "cycle(-1)", "Previous pane"),
    Move("enter", "zoom", "Read the detail at full size; in the map, go in"),
    Move("z", "outline", "Open a Markdown file by its outline", True),
    Move("escape", "back_out", "Back out; clear the filter or selection"),
    Move("space", "select", "Select several"),
    Move("/", "filter", "Filter this pane", True),
    Move("e", "edit", "Open in your editor, at the line", True),
    Move("y", "copy", "Copy the path or id", True),
    Move("R", "reload", "Read everything again", True),
    Move("", "switch_theme", "Switch between dark and light", True),
    Move("?", "help", "Show the keys", True),
    Move("ctrl+p", "palette", "Find any action by name"),
    Move("q,ctrl+c", "quit", "Quit", True),
)
