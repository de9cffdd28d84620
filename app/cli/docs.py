"""Commands for docs. Arguments and JSON follow Slate's."""

import os
from collections.abc import Sequence

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import docs
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.pre_push import pre_push_hook
from ctx_tui.state.details.docs import doc_detail
from ctx_tui.state.docs.model import CheckedStatement, Doc
from ctx_tui.state.docs.trust import verification
from ctx_tui.state.repo import config
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count

_DOCS = arg("docs", "names or paths", nargs="*", metavar="DOC")
_LINE = arg("--line", "only the statement at this line", type=int)
_NONE = "No docs found. `ctx-tui docs init` creates a layer."


def _paths(call: Call) -> list[str]:
    reader = call.reader
    reader.workspace.require_git()
    start = os.path.relpath(reader.workspace.start, reader.workspace.root)
    return reader.judge.select(config.load(reader.primary), getattr(call.options, "docs", []), start)


def _judged(call: Call) -> Sequence[Doc]:
    judge = call.reader.judge
    return judge.judge(_paths(call) or judge.paths(config.load(call.reader.primary)), call.skipped)


def _suspects(call: Call) -> list[CheckedStatement]:
    line, statements = call.options.line, (statement for doc in _judged(call) for statement in doc.suspects)
    return [checked for checked in statements if line is None or checked.statement.covers(line)]


@command(
    "docs init",
    "create the six docs of the layer, or restore what is missing",
    flag("--force", "as Slate's, but no text is ever erased"),
    writes=True,
)
def init(call: Call) -> None:
    call.write(docs.init)


@command(
    "docs status",
    "say how far each doc can be trusted",
    _DOCS,
    flag("--ci", "exit 1 if any is stale or needs verification"),
)
def status(call: Call) -> int:
    judged = _judged(call)
    rows = ((doc.status, doc.path, doc.reason) for doc in judged)
    call.report([doc.to_json() for doc in judged], lambda: say_table(rows, _NONE))
    return int(call.options.ci and any(doc.needs_attention for doc in judged))


@command("docs verify", "score each doc from 0 to 1", _DOCS)
def verify(call: Call) -> None:
    scores = [verification(call.reader.judge, doc) for doc in _judged(call)]
    rows = (
        (
            f"{s['score']:.2f}",
            s["status"],
            s["path"],
            f"{s['suspect_claims']} of {s['total_claims']} suspect",
            ", ".join(s["missing_paths"]),
        )
        for s in scores
    )
    call.report(scores, lambda: say_table(rows, _NONE))


@command("docs diff", "show what broke, and what sync would write", _DOCS)
def diff(call: Call) -> None:
    shown = [doc for doc in _judged(call) if doc.needs_attention or call.options.docs]

    def tell() -> None:
        for doc in shown:
            say_detail(doc_detail(call.reader.judge.tree, doc, explained=len(doc.statements)))
            say("")
        say(f"{count(sum(doc.needs_attention for doc in shown), 'doc')} in doubt.")

    call.report([doc.to_json() | {"sync_preview": doc.facts_diff} for doc in shown], tell)


@command("docs read", "list the docs in read order", flag("--paths", "print only the paths"))
def read(call: Call) -> None:
    judged = [doc for doc in _judged(call) if call.reader.judge.tree.kind(doc.path)]
    rows = (
        (doc.path,) if call.options.paths else (f"{n}.", doc.path, doc.status, doc.title if doc.layer else "")
        for n, doc in enumerate(judged, 1)
    )
    listed = [{"doc": doc.name, "path": doc.path, "title": doc.title, "status": doc.status} for doc in judged]
    call.report(listed, lambda: say_table(rows))


@command(
    "docs sync",
    "rewrite generated facts and stale indexes; this vouches for no statement",
    _DOCS,
    flag("--prose", "instead, have a model draft an orientation paragraph, as a proposal"),
    arg("--provider", "which allowed provider, if there are several"),
    writes=True,
)
def sync(call: Call) -> None:
    if call.options.prose:
        from ctx_tui.app.cli.orientation import sync_prose

        sync_prose(call)
    else:
        call.write(lambda context: docs.sync(context, _paths(call)))


@command(
    "docs mark",
    "vouch that the statements match the code as it is now",
    arg("docs", "names or paths", nargs="+", metavar="DOC"),
    _LINE,
    writes=True,
)
def mark(call: Call) -> None:
    call.write(lambda context: docs.mark(context, _paths(call), call.options.line))


@command("docs rewrite", "point citations at where their targets moved", _DOCS, _LINE, writes=True)
def rewrite(call: Call) -> None:
    call.write(lambda context: docs.rewrite(context, _suspects(call)))


@command(
    "docs ticket",
    "hand a doc's suspect statements to an agent",
    arg("docs", "a name or path", nargs=1, metavar="DOC"),
    _LINE,
    arg("--agent", "who is to do it"),
    writes=True,
)
def hand_off(call: Call) -> None:
    call.write(lambda context: docs.hand_off(context, _suspects(call), call.options.agent))


@command(
    "docs watches",
    "propose Slate watches for what the docs cite",
    _DOCS,
    flag("--apply", "add them"),
    writes=True,
)
def watches(call: Call) -> None:
    def plan(context: Context) -> Plan:
        return docs.add_watches(context, _paths(call))[0]

    if call.options.apply:
        call.write(plan)
        return
    report = docs.add_watches(call.context(), _paths(call))[1]
    rows = ((doc["path"], watch["pattern"], watch["reason"]) for doc in report for watch in doc["proposed"])
    call.report(report, lambda: say_table(rows, "No watches to add."))


@command(
    "docs hook",
    "stop a push while a doc is in doubt",
    arg("action", "for Git's pre-push hook", choices=("install", "uninstall")),
    flag("--force", "as Slate's, but an existing hook is always kept"),
    writes=True,
)
def hook(call: Call) -> None:
    call.write(lambda context: pre_push_hook(context, install=call.options.action == "install"))


@command(
    "docs comment",
    "keep one comment on the pull request up to date, from GitHub Actions",
    flag("--check", "print the comment and send nothing"),
)
def comment(call: Call) -> None:
    from ctx_tui.state.docs.pull_request import comment_body, publish

    judged = _judged(call)
    body = comment_body(judged)
    outcome = (
        body
        if call.options.check
        else publish(os.environ, body, needed=any(d.needs_attention for d in judged))
    )
    call.report({"outcome": outcome}, lambda: say(outcome))
