"""Commands for docs. Arguments and JSON follow Slate's."""

import os
from collections.abc import Iterable

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.doc_status import DOCS, NO_DOCS, SINCE, STRICT, judged_docs, named_paths
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import doc_triage, docs
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.doc_triage import Doubt
from ctx_tui.state.actions.pre_push import pre_push_hook
from ctx_tui.state.details.docs import doc_detail
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.trust import verification
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count

_LINE = arg("--line", "only the statement at this line", type=int)


def _at_line(call: Call, doubts: Iterable[Doubt]) -> list[Doubt]:
    line = call.options.line
    return [
        doubt
        for doubt in doubts
        if line is None
        or (doubt.line == line if isinstance(doubt, StaleName) else doubt.statement.covers(line))
    ]


@command(
    "docs init",
    "create the six docs of the layer, or restore what is missing",
    flag("--force", "as Slate's, but no text is ever erased"),
    writes=True,
)
def init(call: Call) -> None:
    call.write(docs.init)


@command("docs verify", "score each doc from 0 to 1", DOCS, STRICT)
def verify(call: Call) -> None:
    scores = [verification(call.docs_reader.judge, doc) for doc in judged_docs(call)]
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
    call.report(scores, lambda: say_table(rows, NO_DOCS))


@command("docs diff", "show what broke, and what sync would write", DOCS, STRICT, SINCE)
def diff(call: Call) -> None:
    shown = [doc for doc in judged_docs(call, call.options.since) if doc.needs_attention or call.options.docs]

    def tell() -> None:
        for doc in shown:
            say_detail(doc_detail(call.docs_reader.judge.tree, doc, explained=len(doc.statements)))
            say("")
        say(f"{count(sum(doc.needs_attention for doc in shown), 'doc')} in doubt.")

    call.report([doc.to_json() | {"sync_preview": doc.facts_diff} for doc in shown], tell)


@command("docs read", "list the docs in read order", flag("--paths", "print only the paths"))
def read(call: Call) -> None:
    judged = [doc for doc in judged_docs(call) if call.docs_reader.judge.tree.kind(doc.path)]
    rows = (
        (doc.path,) if call.options.paths else (f"{n}.", doc.path, doc.status, doc.title if doc.layer else "")
        for n, doc in enumerate(judged, 1)
    )
    listed = [{"doc": doc.name, "path": doc.path, "title": doc.title, "status": doc.status} for doc in judged]
    call.report(listed, lambda: say_table(rows))


@command(
    "docs sync",
    "rewrite generated facts and stale indexes; this vouches for no statement",
    DOCS,
    flag("--prose", "instead, have a model draft an orientation paragraph, as a proposal"),
    arg("--provider", "which allowed provider, if there are several"),
    writes=True,
)
def sync(call: Call) -> None:
    if call.options.prose:
        from ctx_tui.app.cli.orientation import sync_prose

        sync_prose(call)
    else:
        call.write(lambda context: docs.sync(context, named_paths(call)))


@command(
    "docs mark",
    "vouch that the statements match the code as it is now",
    arg("docs", "names or paths", nargs="+", metavar="DOC"),
    _LINE,
    writes=True,
)
def mark(call: Call) -> None:
    call.write(lambda context: docs.mark(context, named_paths(call), call.options.line))


@command(
    "docs rewrite",
    "write every sure successor in place of its old name",
    DOCS,
    _LINE,
    flag("--guesses", "also write what a name may mean"),
    writes=True,
)
def rewrite(call: Call) -> None:
    def plan(context: Context) -> Plan:
        judged = judged_docs(call)
        doubts = _at_line(call, (doubt for doc in judged for doubt in doc.rewritable))
        guesses = _at_line(call, (f.with_its_guess() for doc in judged for f in doc.findings if f.guess))
        if call.options.guesses:
            doubts += guesses
        elif guesses and not doubts:
            raise Refusal("Nothing here has a sure successor. Add --guesses to write what a name may mean.")
        return doc_triage.rewrite(context, doubts)

    call.write(plan)


@command(
    "docs dismiss",
    "record for the team that a finding is not a problem",
    arg("docs", "a name or path", nargs=1, metavar="DOC"),
    arg("--line", "only the findings at this line", type=int),
    arg("--name", "only the findings of this name"),
    arg("--reason", "why the doc is right"),
    writes=True,
)
def dismiss(call: Call) -> None:
    def plan(context: Context) -> Plan:
        line, name = call.options.line, call.options.name
        findings = (finding for doc in judged_docs(call) for finding in doc.findings)
        chosen = [f for f in findings if line in (None, f.line) and (not name or name == f.name)]
        return doc_triage.dismiss(context, chosen, call.options.reason)

    call.write(plan)


@command(
    "docs ticket",
    "hand a doc's suspect statements to an agent",
    arg("docs", "a name or path", nargs=1, metavar="DOC"),
    _LINE,
    arg("--agent", "who is to do it"),
    writes=True,
)
def hand_off(call: Call) -> None:
    def plan(context: Context) -> Plan:
        (doc,) = judged_docs(call)
        doubts = doc.doubts or [checked for checked in doc.statements if checked.changed]
        return doc_triage.hand_off(context, _at_line(call, doubts), call.options.agent)

    call.write(plan)


@command(
    "docs watches",
    "propose Slate watches for what the docs cite",
    DOCS,
    flag("--apply", "add them"),
    writes=True,
)
def watches(call: Call) -> None:
    def plan(context: Context) -> Plan:
        return docs.add_watches(context, named_paths(call))[0]

    if call.options.apply:
        call.write(plan)
        return
    report = docs.add_watches(call.context(), named_paths(call))[1]
    rows = ((doc["path"], watch["pattern"], watch["reason"]) for doc in report for watch in doc["proposed"])
    call.report(report, lambda: say_table(rows, "No watches to add."))


@command(
    "docs hook",
    "stop a push that breaks a doc",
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
    arg("--since", "the base, if not the pull request's own", metavar="REF"),
    STRICT,
)
def comment(call: Call) -> None:
    from ctx_tui.state.docs.pull_request import base_of_pull_request, comment_body, publish

    since = call.options.since or base_of_pull_request(os.environ, call.docs_reader.judge.tree.git)
    judged = judged_docs(call, since)
    body = comment_body(judged, since)
    outcome = (
        body
        if call.options.check
        else publish(os.environ, body, needed=any(d.needs_attention for d in judged))
    )
    call.report({"outcome": outcome}, lambda: say(outcome))
