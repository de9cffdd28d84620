"""What the status line, the strip and the footer say."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from ctx_tui.app.tui.keymap import keys
from ctx_tui.app.tui.views.base import View
from ctx_tui.app.tui.views.registry import PANES
from ctx_tui.state.details.labels import meter
from ctx_tui.state.docs.states import Freshness
from ctx_tui.state.gate.gates import Presence
from ctx_tui.state.repo.problems import ProblemCode
from ctx_tui.state.repo.text import one_line, safe
from ctx_tui.state.snapshot.agents import state_of
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.line_edit import LineEdit
from ctx_tui.widgets.look import Look

_TYPED_SHOWN = 50
_GRAVE = (
    *(ProblemCode.UNREADABLE, ProblemCode.DAMAGED, ProblemCode.SHORT_ROW, ProblemCode.BACKEND),
    *(ProblemCode.JOURNAL, ProblemCode.GIT, ProblemCode.SHARED_FILE),
)


def status_line(snapshot: Snapshot, waiting: int, look: Look, *, narrow: bool) -> tuple[list[Text], Text]:
    def counted(label: str, *parts: tuple[int, str, str]) -> Text:
        shown = [Text(f"{number} {word}".strip(), look.tone(tone)) for number, word, tone in parts if number]
        return Text.assemble(
            (f"{label} ", look.tone("muted")), Text(", ").join(shown[: 1 if narrow else None]) or "0"
        )

    agents = Counter(state_of(gate, snapshot) for gate in snapshot.gates)
    docs = Counter(doc.status for doc in snapshot.docs)
    stale, verify = docs[Freshness.STALE], docs[Freshness.NEEDS_VERIFICATION]
    left = snapshot.verdicts.docs_left if snapshot.verdicts else 0
    doubted = [(stale, "stale", "bad"), (verify, "to verify", "warn")]
    sound = [(docs[Freshness.FRESH], "fresh", "good"), (docs[Freshness.UNCHECKED], "unchecked", "muted")]
    grave = any(not problem.warning for problem in snapshot.problems)
    right = [
        Text(f"{waiting} waiting", look.tone("warn" if waiting else "good", bold=bool(waiting)))
        if waiting or snapshot.is_checked
        else Text("… waiting", look.tone("muted")),
        counted(
            "agents",
            (agents["asks you"] + agents["finished"], "waiting", "warn"),
            (agents[Presence.WORKING], "working", "good"),
            (agents[Presence.IDLE], "idle", "muted"),
            (agents[""], "without hooks", "muted"),
        ),
        counted("docs", *(doubted if stale or verify or left else sound), (left, "to go…", "muted"))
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
        more = f" (+{len(grave) - 1}, press {keys.name('view.problems')})" if len(grave) > 1 else ""
        text = f"{grave[0].path.rpartition('/')[2]}:{grave[0].line}{more}: {grave[0].message}"
    return [Text(f"! {safe(one_line(text))}", look.tone("bad"))] if text else []


def pane_strip(current: View, waiting: dict[str, int], look: Look) -> list[Text]:
    pieces = []
    for view in PANES:
        style = look.cursor + look.tone("accent", bold=True) if view is current else look.tone("muted")
        dot = "•" if waiting[view.id] else " "
        pieces.append(
            Text.assemble((f"{view.key} {view.short or view.title}", style), (dot, look.tone("warn")))
        )
    return pieces


def hints(look: Look, *pairs: tuple[str, str]) -> list[Text]:
    """Each pair is a key and its label. One with no key is left out."""
    return [Text.assemble((key, look.tone("accent", bold=True)), f" {label}") for key, label in pairs if key]


def help_and_quit(look: Look) -> Text:
    return Text("  ").join(hints(look, (keys.first("app.help"), "help"), (keys.first("app.quit"), "quit")))


def footer(
    subjects: Sequence[object], snapshot: Snapshot, look: Look, *, can_go_back: bool, can_go_in: bool
) -> tuple[list[Text], Text]:
    if snapshot.is_partial:  # what an item offers takes most of the app to know
        return [], help_and_quit(look)
    from ctx_tui.app.tui.actions.registry import on_offer
    from ctx_tui.state.details.kinds import place_of

    labels = {"item.open": "open"} if can_go_in else {}
    labels |= {action.id: action.label for action in on_offer(subjects, snapshot)}
    if can_go_back:
        labels["app.back"] = "back"
    if subjects and place_of(snapshot, subjects[0]):
        labels["item.edit"] = "edit"
    labels |= {"view.filter": "filter", "view.search": "search"}
    return hints(look, *((keys.first(id), label) for id, label in labels.items())), help_and_quit(look)


def typing_line(prompt: str, typed: LineEdit, look: Look) -> tuple[list[Text], Text]:
    line = Text.assemble(
        (prompt, look.tone("accent", bold=True)),
        "…" if len(typed.before) > _TYPED_SHOWN else "",
        safe(typed.before[-_TYPED_SHOWN:]),
        (safe(typed.after[:1]) or " ", "reverse"),
        safe(typed.after[1:]),
    )
    enter, escape = ("keep", "clear") if prompt == "/" else ("go", "back")
    return [line], Text("  ").join([Text(), *hints(look, ("enter", enter), ("esc", escape))])


def progress_line(what: str, done: int, total: int, look: Look) -> list[Text]:
    bar = Text(meter(done, total, 20), look.tone("accent"))
    return [
        Text(f"Indexing {what}", look.tone("muted")),
        bar,
        Text(f"{done:,} of {total:,}", look.tone("muted")),
    ]
