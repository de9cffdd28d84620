"""`docs status`, and the judging that the other commands for docs share. It loads nothing that writes."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table
from ctx_tui.app.cli.registry import arg, command, flag
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import UsageError
from ctx_tui.state.repo.text import count

if TYPE_CHECKING:
    from ctx_tui.state.docs.model import Doc

DOCS = arg("docs", "names or paths", nargs="*", metavar="DOC")
STRICT = flag("--strict", "also doubt a statement that nobody vouched for once its code changes")
SINCE = arg("--since", "only what was broken since HEAD left this branch or commit", metavar="REF")
NO_DOCS = "No docs found. `ctx-tui docs init` creates a layer."


def named_paths(call: Call) -> list[str]:
    reader = call.docs_reader
    reader.workspace.require_git()
    start = os.path.relpath(reader.workspace.start, reader.workspace.root)
    return reader.judge.select(config.load(reader.primary), getattr(call.options, "docs", []), start)


def judged_docs(call: Call, since: str = "") -> Sequence["Doc"]:
    """With `since`, only the docs that the change broke."""
    judge, strict = call.docs_reader.judge, getattr(call.options, "strict", False)
    paths = named_paths(call) or judge.paths(config.load(call.docs_reader.primary))
    if since:
        from ctx_tui.state.docs.change import broken_since, fork_point

        return broken_since(judge, paths, fork_point(judge.tree.git, since), call.skipped, strict=strict)
    judged = list(_with_progress(judge.each(paths, call.skipped, strict=strict), len(paths)))
    if not strict:
        call.docs_reader.remember_stale_lines(judged)
    return judged


def _pushed(call: Call) -> Sequence["Doc"]:
    from ctx_tui.state.docs.pushed import broken_by_push

    if call.options.since or call.options.docs or sys.stdin.isatty():
        raise UsageError("--pushed is for Git's pre-push hook, which says what is pushed. Try --since REF.")
    call.docs_reader.workspace.require_git()
    settings, updates = config.load(call.docs_reader.primary), os.fsdecode(sys.stdin.buffer.read())
    return list(
        broken_by_push(call.docs_reader.judge, settings, updates, call.skipped, strict=call.options.strict)
    )


def _with_progress(judged: Iterable["Doc"], total: int) -> Iterator["Doc"]:
    if not sys.stderr.isatty():
        yield from judged
        return
    print(f"Checking {count(total, 'doc')}", end="", file=sys.stderr, flush=True)
    for done, doc in enumerate(judged, 1):
        print(f"\rChecking docs: {done:,} of {total:,}\x1b[K", end="", file=sys.stderr, flush=True)
        yield doc
    print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def _rows(doc: "Doc", in_full: bool) -> Iterator[tuple[str, str, str]]:
    yield doc.status, doc.path, doc.reason
    if in_full and doc.alarms[1:]:
        yield from (("", f"  line {alarm.line}", alarm.message) for alarm in doc.alarms)


@command(
    "docs status",
    "say how far each doc can be trusted",
    DOCS,
    flag("--ci", "exit 1 if any is stale or needs verification; in GitHub Actions, annotate it"),
    STRICT,
    SINCE,
    flag("--pushed", "as a pre-push hook: only what the pushed commits broke"),
)
def status(call: Call) -> int:
    options = call.options
    judged = _pushed(call) if options.pushed else judged_docs(call, options.since)
    is_change = bool(options.since or options.pushed)

    def tell() -> None:
        if is_change:
            alarms = (alarm for doc in judged for alarm in doc.alarms)
            none = (
                f"Nothing since {options.since} broke a doc." if options.since else "The push breaks no doc."
            )
            say_table(((a.status, f"{a.path}:{a.line}", a.message) for a in alarms), none)
        else:
            say_table((row for doc in judged for row in _rows(doc, options.ci or options.docs)), NO_DOCS)
            if sys.stdout.isatty() and (doubted := sum(doc.needs_attention for doc in judged)):
                say(f"{doubted} of {count(len(judged), 'doc')} in doubt. `ctx-tui docs diff` explains.")
        if (options.ci or is_change) and os.environ.get("GITHUB_ACTIONS") == "true":
            from ctx_tui.state.docs.pull_request import annotations

            for line in annotations(judged):
                say(line)

    call.report([doc.to_json() for doc in judged], tell)
    return int((options.ci or is_change) and any(doc.needs_attention for doc in judged))
