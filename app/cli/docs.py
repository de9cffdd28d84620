"""Commands for docs. Arguments and JSON follow Slate's."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.actions import doc_triage, docs
from ctx_tui.state.actions.context import Context
from ctx_tui.state.actions.doc_triage import Doubt
from ctx_tui.state.actions.pre_push import pre_push_hook
from ctx_tui.state.details.docs import doc_detail
from ctx_tui.state.docs.finding import StaleName
from ctx_tui.state.docs.model import Doc
from ctx_tui.state.docs.trust import verification
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.plan import Plan
from ctx_tui.state.repo.text import count

_DOCS = arg("docs", "names or paths", nargs="*", metavar="DOC")
_LINE = arg("--line", "only the statement at this line", type=int)
_STRICT = flag("--strict", "also doubt a statement that nobody vouched for once its code changes")
_SINCE = arg("--since", "only what was broken since HEAD left this branch or commit", metavar="REF")
_NONE = "No docs found. `ctx-tui docs init` creates a layer."


def _paths(call: Call) -> list[str]:
    reader = call.reader
    reader.workspace.require_git()
    start = os.path.relpath(reader.workspace.start, reader.workspace.root)
    return reader.judge.select(config.load(reader.primary), getattr(call.options, "docs", []), start)


def _judged(call: Call, since: str = "") -> Sequence[Doc]:
    """With `since`, only the docs that the change broke."""
    call.reader.workspace.require_git()
    call.reader.tree(call.reader.workspace.root).begin_survey()
    judge, strict = call.reader.judge, getattr(call.options, "strict", False)
    paths = _paths(call) or judge.paths(config.load(call.reader.primary))
    if since:
        from ctx_tui.state.docs.change import broken_since, fork_point

        return broken_since(judge, paths, fork_point(judge.tree.git, since), call.skipped, strict=strict)
    judged = list(_with_progress(judge.each(paths, call.skipped, strict=strict), len(paths)))
    if not strict:
        call.reader.remember_stale_lines(judged)
    return judged


def _pushed(call: Call) -> Sequence[Doc]:
    from ctx_tui.state.docs.pushed import broken_by_push

    if call.options.since or call.options.docs or sys.stdin.isatty():
        raise UsageError("--pushed is for Git's pre-push hook, which says what is pushed. Try --since REF.")
    call.reader.workspace.require_git()
    settings, updates = config.load(call.reader.primary), os.fsdecode(sys.stdin.buffer.read())
    return list(
        broken_by_push(call.reader.judge, settings, updates, call.skipped, strict=call.options.strict)
    )


def _with_progress(judged: Iterable[Doc], total: int) -> Iterator[Doc]:
    if not sys.stderr.isatty():
        yield from judged
        return
    print(f"Checking {count(total, 'doc')}", end="", file=sys.stderr, flush=True)
    for done, doc in enumerate(judged, 1):
        print(f"\rChecking docs: {done:,} of {total:,}\x1b[K", end="", file=sys.stderr, flush=True)
        yield doc
    print("\r\x1b[K", end="", file=sys.stderr, flush=True)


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


@command(
    "docs status",
    "say how far each doc can be trusted",
    _DOCS,
    flag("--ci", "exit 1 if any is stale or needs verification; in GitHub Actions, annotate it"),
    _STRICT,
    _SINCE,
    flag("--pushed", "as a pre-push hook: only what the pushed commits broke"),
)
def status(call: Call) -> int:
    options = call.options
    judged = _pushed(call) if options.pushed else _judged(call, options.since)
    is_change = bool(options.since or options.pushed)

    def tell() -> None:
        if is_change:
            alarms = (alarm for doc in judged for alarm in doc.alarms)
            none = (
                f"Nothing since {options.since} broke a doc." if options.since else "The push breaks no doc."
            )
            say_table(((a.status, f"{a.path}:{a.line}", a.message) for a in alarms), none)
        else:
            say_table(((doc.status, doc.path, doc.reason) for doc in judged), _NONE)
        if (options.ci or is_change) and os.environ.get("GITHUB_ACTIONS") == "true":
            from ctx_tui.state.docs.pull_request import annotations

            for line in annotations(judged):
                say(line)

    call.report([doc.to_json() for doc in judged], tell)
    return int((options.ci or is_change) and any(doc.needs_attention for doc in judged))


@command("docs verify", "score each doc from 0 to 1", _DOCS, _STRICT)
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


@command("docs diff", "show what broke, and what sync would write", _DOCS, _STRICT, _SINCE)
def diff(call: Call) -> None:
    shown = [doc for doc in _judged(call, call.options.since) if doc.needs_attention or call.options.docs]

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


@command("docs rewrite", "write every sure successor in place of its old name", _DOCS, _LINE, writes=True)
def rewrite(call: Call) -> None:
    def plan(context: Context) -> Plan:
        return doc_triage.rewrite(
            context, _at_line(call, (d for doc in _judged(call) for d in doc.rewritable))
        )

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
        findings = (finding for doc in _judged(call) for finding in doc.findings)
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
        (doc,) = _judged(call)
        doubts = doc.doubts or [checked for checked in doc.statements if checked.changed]
        return doc_triage.hand_off(context, _at_line(call, doubts), call.options.agent)

    call.write(plan)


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
    _STRICT,
)
def comment(call: Call) -> None:
    from ctx_tui.state.docs.pull_request import base_of_pull_request, comment_body, publish

    since = call.options.since or base_of_pull_request(os.environ, call.reader.judge.tree.git)
    judged = _judged(call, since)
    body = comment_body(judged, since)
    outcome = (
        body
        if call.options.check
        else publish(os.environ, body, needed=any(d.needs_attention for d in judged))
    )
    call.report({"outcome": outcome}, lambda: say(outcome))
