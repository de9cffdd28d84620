"""Commands for outside sources."""

import sys

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_detail, say_table
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.actions import sources
from ctx_tui.state.details.sources import source_detail
from ctx_tui.state.knowledge.sources import MAX_SOURCE_BYTES, read_sources
from ctx_tui.state.knowledge.states import Authority, Sensitivity, SourceType
from ctx_tui.state.knowledge.trust import Trust
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.vocabulary import spellings

_SOURCE = (
    arg("file", "a text file, or - for standard input"),
    arg("--type", "what it is", choices=spellings(SourceType), default=SourceType.DOCUMENT),
    arg("--title", "by default, its first line"),
    arg("--origin", "where it comes from"),
    arg("--purpose", "why it is brought in"),
    arg("--authority", "who stands behind it", choices=spellings(Authority), default=Authority.UNKNOWN),
    arg(
        "--sensitivity",
        "a sensitive text is not stored",
        choices=spellings(Sensitivity),
        default=Sensitivity.NORMAL,
    ),
)


def _offer(call: Call) -> sources.SourcePreview:
    o, context = call.options, call.context()
    data = (
        sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)
        if o.file == "-"
        else sources.read_outside(context, call.path(o.file))
    )
    names = ("type", "title", "origin", "purpose", "authority", "sensitivity")
    return sources.offer(context, data, **{name: getattr(o, name) for name in names})


@command("source preview", "show an outside text as it would be imported, and its plan id", *_SOURCE)
def preview_source(call: Call) -> None:
    offered = _offer(call)
    start = offered.text[:1000] + ("…" if len(offered.text) > 1000 else "")

    def tell() -> None:
        say_detail(source_detail(offered.source, start))
        say(
            "\nTo import these bytes, run `source import` with the same arguments and --plan "
            f"{offered.plan_id}"
        )

    about = offered.source.to_json() | {"text": start, "plan": offered.plan_id, "trust": Trust.UNTRUSTED}
    call.report(about, tell)


@command(
    "source import",
    "bring in that text, as untrusted evidence",
    *_SOURCE,
    arg("--plan", "from `source preview`", metavar="ID"),
    writes=True,
)
def import_source(call: Call) -> None:
    offered = _offer(call)
    if call.options.yes and not (call.options.plan or call.options.check):
        raise Refusal(
            "Consent is for exact bytes. Run `ctx-tui source preview`, and give its id with --plan."
        )
    call.write(lambda context: sources.bring_in(context, offered, call.options.plan))


@command("source list", "list the imported sources")
def list_sources(call: Call) -> None:
    found = read_sources(call.context().tree(), call.skipped)
    rows = ((source.path, Trust.UNTRUSTED, source.type, source.title) for source in found)
    listed = [source.to_json() | {"path": source.path, "trust": Trust.UNTRUSTED} for source in found]
    call.report(listed, lambda: say_table(rows, "No source has been imported."))
