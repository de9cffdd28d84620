"""What an agent said and did."""

from collections.abc import Iterator
from functools import partial

from ctx_tui.state.details.blocks import Block, Detail, Heading, Markdown, Moment, Text
from ctx_tui.state.details.review import change_blocks
from ctx_tui.state.gate.gates import Gate
from ctx_tui.state.gate.turns import Turn, recent_turns
from ctx_tui.state.repo.text import count, shorten
from ctx_tui.state.repo.times import ago
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.snapshot.inbox import FinishedTurn
from ctx_tui.state.snapshot.model import Snapshot

_TURNS, _TOOLS = 5, 8


def finished_detail(tree: Checkout, snapshot: Snapshot, turn: FinishedTurn) -> Detail:
    title = f"{turn.gate.agent} finished · {ago(turn.at, snapshot.at)}"
    change = partial(change_blocks, tree, snapshot, turn.gate, with_diff=False)
    words = Markdown(turn.text) if turn.text else Text("Its host gave no last message.", "muted")
    return Detail(title, (words,), change if snapshot.in_git else None)


def turn_blocks(tree: Checkout, snapshot: Snapshot, gate: Gate) -> Iterator[Block]:
    """The latest first."""
    turns = recent_turns(tree.sibling(""), gate.key)[-_TURNS:]
    if turns:
        yield Heading("Recent turns")
    for turn in reversed(turns):
        label = shorten(turn.prompt, 300) or "(its prompt was not seen)"
        yield Moment(
            label, "accent", ago(turn.at, snapshot.at), tuple(_body(turn, is_latest=turn is turns[-1]))
        )


def _body(turn: Turn, *, is_latest: bool) -> Iterator[Block]:
    if earlier := turn.tools[:-_TOOLS]:
        yield Text(f"{count(len(earlier), 'earlier call')}", "muted")
    yield from (Text(tool, "muted") for tool in turn.tools[-_TOOLS:])
    yield Markdown(turn.last_words) if is_latest else Text(shorten(turn.last_words, 400))
