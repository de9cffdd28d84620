"""Commands for the search index and section indexes."""

from ctx_tui.app.cli.call import Call
from ctx_tui.app.cli.output import say, say_table, say_verbatim
from ctx_tui.app.cli.registry import arg, command
from ctx_tui.state.actions import section_indexes
from ctx_tui.state.repo.text import count


@command("index update", "bring the search index up to date; other commands do so themselves")
def update(call: Call) -> None:
    if call.library.index.unsaved:
        call.warn(call.library.index.unsaved)
    done = call.library.updated
    read = {"files": done.files, "commits": done.commits} if done else {}
    call.report(
        {"read": read},
        lambda: say(f"Read {count(read['files'], 'file')} and {count(read['commits'], 'commit')}."),
    )


@command(
    "index build",
    "write the section index of documents",
    arg("docs", "paths", nargs="+", metavar="DOC"),
    writes=True,
)
def build(call: Call) -> None:
    call.write(lambda context: section_indexes.build(context, call.options.docs))


@command(
    "index slice",
    "print one section, if the index's proof still holds",
    arg("doc", "a path"),
    arg("section", "its name, or part of it; without one, list them", nargs="?", default=""),
)
def slice_section(call: Call) -> None:
    found = section_indexes.slice_of(call.context(), call.options.doc, call.options.section)

    def tell() -> None:
        if "text" in found:
            say_verbatim(
                f"<!-- {found['document']}:{found['start']}-{found['end']}  {found['name']} "
                f"-->\n{found['text']}"
            )
        else:
            say_table((f"{each['start']}-{each['end']}", each["name"]) for each in found["sections"])

    call.report(found, tell)


@command(
    "index bundle",
    "join the install's files into one, with its index",
    arg("file", f"by default, {section_indexes.DEFAULT_BUNDLE}", nargs="?", default=""),
    writes=True,
)
def bundle(call: Call) -> None:
    call.write(lambda context: section_indexes.bundle(context, call.options.file))
