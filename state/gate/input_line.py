"""Type a prompt into a host's tmux pane, if its screen shows an empty input line and no dialog."""

import re
import time
from collections.abc import Callable, Iterator

from ctx_tui.state.gate import tmux
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.processes import Seat, has_the_terminal, this_machine
from ctx_tui.state.hosts.host import Host
from ctx_tui.state.hosts.registry import HOSTS
from ctx_tui.state.repo.errors import Refusal

_PIECE = re.compile(r"[^\n]{1,500}\n?|\n")
"""Hosts fold a larger paste into an attachment, which the model is told is not the user's own text."""
_MOST_PIECES = 200
_STYLE = re.compile(r"\x1b\[([\d;:]*)m")
_SETTLE_SECONDS, _ECHO_SECONDS = 0.25, 4
_TAIL, _MARGIN = 30, 4
_CHOICE = re.compile(r"\W*\d+\. ")
_FOLDED = re.compile(r"\[Pasted[^\]]*\]$")
_BORDERS = " \xa0│"


def why_not_typed(gate: Gate) -> str:
    """As far as can be told without asking its host. Empty if it may work."""
    host = HOSTS.get(gate.host)
    if gate.seat.daemon and gate.seat.machine == this_machine():
        return ""
    if not host or not host.input_mark:
        return f"nothing can be typed into {gate.host or 'its host'}"
    if not gate.seat.is_visible:
        return "it is in no terminal that we know"
    return "" if gate.seat.pane else "it does not run in tmux"


def check_empty(host: Host, seat: Seat) -> None:
    """Refuses with the reason why nothing may be typed now."""
    if not has_the_terminal(seat):
        raise Refusal("it is suspended, or its pane runs something else")
    view = tmux.view(seat)
    line, below = (*view.lines[view.row : view.row + 2], "", "")[:2]
    before, mark, after = _plain(line).partition(host.input_mark)
    if not mark or before.strip(_BORDERS) or re.match(r"\s*\d+\. ", after):
        raise Refusal("its pane shows a dialog or a draft, and no empty input line")
    drafted = _without_dim(line).strip(_BORDERS).removeprefix(mark).strip(_BORDERS)
    if (
        view.column > len(before) + 2
        or drafted not in ("", host.input_hint)
        or re.search(r"\w", _plain(below))
    ):
        raise Refusal("there is a draft on its input line")


def _plain(line: str) -> str:
    return _STYLE.sub("", line)


def _without_dim(line: str) -> str:
    """Hosts draw their hints dim."""
    first, *parts = _STYLE.split(line)
    kept, is_dim = [first], False
    for style, text in zip(parts[::2], parts[1::2], strict=True):
        for code in re.sub(r"[345]8;(5;\d+|2;\d+;\d+;\d+)", "colour", style).split(";"):
            is_dim = code == "2" or (is_dim and code not in ("", "0", "22"))
        kept.append("" if is_dim else text)
    return "".join(kept)


def _pieces(text: str) -> Iterator[str]:
    pieces = _PIECE.findall(text)
    yield from pieces if len(pieces) <= _MOST_PIECES else [text]


def type_and_submit(host: Host, seat: Seat, text: str, is_still_idle: Callable[[], bool]) -> None:
    """Call `check_empty` first. `is_still_idle` is asked last, before Enter."""
    empty = tmux.view(seat)
    for piece in _pieces(text):
        tmux.paste(seat, piece)
    deadline, shown = time.monotonic() + _ECHO_SECONDS, empty
    while time.monotonic() < deadline:  # an Enter on the heels of a paste is taken for a new line
        time.sleep(_SETTLE_SECONDS)
        earlier, shown = shown, tmux.view(seat)
        if shown == earlier != empty:
            break
    if not is_still_idle() or not _is_on_input_line(text, tmux.view(seat)):
        raise Refusal(
            "its screen changed while the text was pasted, so Enter was not pressed; look at its pane"
        )
    tmux.paste(seat, "\r", bracketed=False)


def _is_on_input_line(text: str, view: tmux.PaneView) -> bool:
    """The cursor stands after the end of the text, or after the label of a folded paste."""
    above = re.sub(r"[\s│]", "", _plain("".join(view.lines[: view.row + 1])))
    is_on_a_choice = view.column <= _MARGIN and _CHOICE.match(_plain("".join(view.lines[view.row :][:1])))
    return not is_on_a_choice and bool(
        above.endswith("".join(text.split())[-_TAIL:]) or _FOLDED.search(above)
    )
