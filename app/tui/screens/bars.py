"""What the status line, the strip and the footer say."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text
from textual import events

from ctx_tui.app.tui.views import PANES, View
from ctx_tui.state.details.labels import meter
from ctx_tui.state.docs.model import Freshness
from ctx_tui.state.gate.states import Presence
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.look import Look

_GRAVE = ("unreadable", "damaged", "short-row", "backend", "journal", "git", "shared-file")


def status_line(snapshot: Snapshot, waiting: int, look: Look, *, narrow: bool) -> tuple[list[Text], Text]:
    def counted(label: str, *parts: tuple[int, str, str]) -> Text:
        shown = [Text(f"{number} {word}".strip(), look.tone(tone)) for number, word, tone in parts if number]
        return Text.assemble(
            (f"{label} ", look.tone("muted")), Text(", ").join(shown[: 1 if narrow else None]) or "0"
        )

    present = (gate for gate in snapshot.gates if gate.presence(snapshot.at) is not Presence.GONE)
    gates = Counter("pending" if gate.awaits_human(snapshot.at) else gate.state for gate in present)
    others = gates.total() - gates["pending"] - gates["certified"]
    docs = Counter(doc.status for doc in snapshot.docs)
    stale, verify = docs[Freshness.STALE], docs[Freshness.NEEDS_VERIFICATION]
    sound = [(docs[Freshness.FRESH], "fresh", "good"), (docs[Freshness.UNCHECKED], "unchecked", "muted")]
    grave = any(not problem.warning for problem in snapshot.problems)
    right = [
        Text(f"{waiting} waiting", look.tone("warn" if waiting else "good", bold=bool(waiting)))
        if waiting or snapshot.is_checked
        else Text("… waiting", look.tone("muted")),
        counted(
            "agents",
            (gates["pending"], "pending", "warn"),
            (gates["certified"], "certified", "good"),
            (others, "uncertified", "muted"),
        ),
        counted("docs", (stale, "stale", "bad"), (verify, "to verify", "warn"), *sound * (not stale + verify))
        if snapshot.verdicts
        else Text("docs …", look.tone("muted")),
        counted("problems", (len(snapshot.problems), "", "bad" if grave else "warn"))
        if snapshot.problems or snapshot.is_checked
        else Text("problems …", look.tone("muted")),
    ]
    name = Text(safe(snapshot.name), look.tone("accent", bold=True))
    branch = Text(safe(snapshot.branch or "no Git"), look.tone("muted"))
    return [name, branch], Text("  " if narrow else "   ").join(right)


def alert_line(snapshot: Snapshot, warning: str, look: Look) -> list[Text]:
    """What makes the screen itself less than the whole truth."""
    grave = [problem for problem in snapshot.problems if problem.code in _GRAVE]
    text = warning
    if grave and not warning:
        more = f" (+{len(grave) - 1}, press 9)" if len(grave) > 1 else ""
        text = f"{grave[0].path.rpartition('/')[2]}:{grave[0].line}{more}: {grave[0].message}"
    return [Text(f"! {safe(one_line(text))}", look.tone("bad"))] if text else []


def pane_strip(current: View, waiting: dict[str, int], look: Look) -> list[Text]:
    pieces = []
    for view in PANES:
        style = look.cursor + look.tone("accent", bold=True) if view is current else look.tone("muted")
        dot = "•" if waiting[view.id] else " "
        pieces.append(Text.assemble((f"{view.key} {view.short}", style), (dot, look.tone("warn"))))
    return pieces


def hints(look: Look, *pairs: tuple[str, str]) -> list[Text]:
    return [Text.assemble((key, look.tone("accent", bold=True)), f" {label}") for key, label in pairs]


def footer(
    subjects: Sequence[object], snapshot: Snapshot, look: Look, *, can_go_back: bool, can_go_in: bool
) -> tuple[list[Text], Text]:
    always, right = (
        hints(look, ("/", "filter"), ("F", "search")),
        Text("  ").join(hints(look, ("?", "help"), ("q", "quit"))),
    )
    if (
        snapshot.is_partial
    ):  # what an item offers takes most of the app to know, so it follows the first paint
        return [], right
    from ctx_tui.app.tui.actions import on_offer
    from ctx_tui.state.details.places import place_of

    keys = ([("enter", "open")] if can_go_in else []) + [
        (action.key, action.label) for action in on_offer(subjects, snapshot)
    ]
    keys += [("esc", "back")] if can_go_back else []
    keys += [("e", "edit")] if subjects and place_of(snapshot, subjects[0]) else []
    return [*hints(look, *keys), *always], right


def typed(text: str, event: events.Key | events.Paste) -> tuple[str, bool]:
    """The text after this event, and whether the typing goes on."""
    if isinstance(event, events.Paste):
        return text + one_line(event.text), True
    edits = {
        "backspace": text[:-1],
        "ctrl+w": text.rstrip().rpartition(" ")[0],
        "ctrl+u": "",
        "escape": "",
        "ctrl+c": "",
    }
    new = edits.get(event.key, text + (str(event.character) if event.is_printable else ""))
    return new, event.key not in ("enter", "escape", "ctrl+c")


def typing_line(prompt: str, text: str, look: Look) -> tuple[list[Text], Text]:
    line = Text.assemble(
        (prompt, look.tone("accent", bold=True)),
        "…" if len(text) > 50 else "",
        safe(text[-50:]),
        (" ", "reverse"),
    )
    return [line], Text("  ").join(
        hints(
            look,
            *((("enter", "keep"), ("esc", "clear")) if prompt == "/" else (("enter", "go"), ("esc", "back"))),
        )
    )


def progress_line(what: str, done: int, total: int, look: Look) -> list[Text]:
    bar = Text(meter(done, total, 20), look.tone("accent"))
    return [
        Text(f"Indexing {what}", look.tone("muted")),
        bar,
        Text(f"{done:,} of {total:,}", look.tone("muted")),
    ]
