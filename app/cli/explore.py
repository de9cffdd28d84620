"""Commands that answer questions about the project. Each brings the index up to date first."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say
from ctx_tui.app.cli.registry import arg, command, flag, positive
from ctx_tui.state.actions.lookup import repo_path, start_folder
from ctx_tui.state.explore import health, timeline
from ctx_tui.state.explore.cited_by import evidence_of
from ctx_tui.state.explore.explain import explain
from ctx_tui.state.explore.find import search_answer
from ctx_tui.state.explore.health import HealthVerdict
from ctx_tui.state.explore.overview import overview
from ctx_tui.state.explore.privacy_report import privacy_report
from ctx_tui.state.explore.project_map import project_map
from ctx_tui.state.repo.vocabulary import spellings


@command("overview", "what a newcomer should know first")
def show_overview(call: Call) -> None:
    call.answer(overview(call.library))


@command(
    "map",
    "the components, and what each depends on",
    arg("folder", "look inside this one", nargs="?", default=""),
    arg("--depth", "levels of folders", type=positive, default=2),
    flag("--mermaid", "print a Mermaid flowchart"),
)
def show_map(call: Call) -> None:
    o = call.options
    answer = project_map(call.library, o.folder and repo_path(call.context(), o.folder), o.depth)
    if o.mermaid and not o.json:
        say(answer.data["mermaid"])
    else:
        call.answer(answer)


@command(
    "timeline",
    "commits, decisions and agent events, newest first",
    arg("words", "only events with these", nargs="*", metavar="WORD"),
    arg("--kind", "only this kind", choices=spellings(timeline.TimelineKind)),
    arg("--path", "only what touched this file or folder"),
    arg("--limit", "how many", type=positive, default=50),
)
def show_timeline(call: Call) -> None:
    o = call.options
    path = o.path and repo_path(call.context(), o.path)
    call.answer(timeline.timeline(call.library, o.limit, words=" ".join(o.words), kind=o.kind, path=path))


@command(
    "search",
    "search code, docs, commits, tickets and claims",
    arg("words", "what to look for", nargs="+", metavar="WORD"),
    arg("--limit", "how many", type=positive, default=20),
)
def search(call: Call) -> None:
    call.answer(search_answer(call.library, " ".join(call.options.words), call.options.limit))


@command(
    "explain",
    "what something is, who uses it and what was decided",
    arg("target", "a path, symbol, component or dependency"),
)
def show_explanation(call: Call) -> None:
    call.answer(explain(call.library, call.options.target, start_folder(call.context())))


@command(
    "evidence", "check evidence against the code now", arg("target", "a claim, a proposal or a citation")
)
def evidence(call: Call) -> None:
    call.answer(evidence_of(call.context(), call.options.target))


@command("health", "check the ledger, claims and index; exit 1 on a critical finding")
def show_health(call: Call) -> int:
    found = health.findings(call.library, call.reader.docs([]))
    call.answer(health.health_report(found))
    return int(health.verdict_on(found) is HealthVerdict.BLOCKED)


@command("privacy", "what the index holds and withholds")
def privacy(call: Call) -> None:
    call.answer(privacy_report(call.library))
