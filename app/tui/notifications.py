"""Call the human to the app, through the terminal's own desktop notification."""

from collections.abc import Mapping

from ctx_tui.state.gate import tmux
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.prompts import Prompt
from ctx_tui.state.repo.text import safe, shorten
from ctx_tui.state.snapshot.inbox import FinishedTurn
from ctx_tui.state.snapshot.model import Snapshot

_LOOKING_SECONDS = 60
_SPEAKS_777 = ("VTE_VERSION", "KONSOLE_VERSION")


def is_being_watched(subject: object, snapshot: Snapshot) -> bool:
    """Whether the human has in front the pane of the agent that this item comes from."""
    if isinstance(subject, Prompt):
        subject = next((gate for gate in snapshot.gates if gate.key == subject.gate), None)
    gate = subject.gate if isinstance(subject, FinishedTurn) else subject
    if not isinstance(gate, Gate) or (viewer := tmux.viewer_of(gate.seat)) is None:
        return False
    return (
        viewer.reports_focus or tmux.own_socket() == gate.seat.tmux or viewer.idle_seconds < _LOOKING_SECONDS
    )


def desktop_notification(title: str, text: str, environment: Mapping[str, str]) -> str:
    """Terminals know one of three sequences, and some know two, so only one is sent."""
    title, text = (safe(shorten(each, 200)).replace(";", ",") for each in (title, text))
    terminal = environment.get("TERM", "")
    if "KITTY_WINDOW_ID" in environment or "kitty" in terminal:
        sequence = f"\x1b]99;;{title}: {text}\x1b\\"
    elif any(name in environment for name in _SPEAKS_777) or terminal.startswith(("rxvt", "foot")):
        sequence = f"\x1b]777;notify;{title};{text}\x1b\\"
    else:
        sequence = f"\x1b]9;{title}: {text}\x1b\\"
    if "TMUX" in environment:  # it passes this on only under `allow-passthrough all`
        return "\x1bPtmux;" + sequence.replace("\x1b", "\x1b\x1b") + "\x1b\\"
    return sequence
