"""What a plan would write."""

from collections.abc import Iterator

from ctx_tui.state.details.blocks import Block, Detail, Heading, Text, fields
from ctx_tui.state.details.cited import diff_blocks
from ctx_tui.state.repo import locate
from ctx_tui.state.repo.plan import EditVerb, Plan

MANY_FILES = 8

_RECORDS_FOLDERS = ("vouches", "dismissals", "claims")
"""Their files are mostly fingerprints, and the detail says the rest better."""


def plan_detail(plan: Plan) -> Detail:
    return Detail(plan.title, tuple(_plan(plan)))


def _plan(plan: Plan) -> Iterator[Block]:
    if plan.remarks:
        yield Text("\n".join(plan.remarks), "warn")
    edits = [edit for edit in plan.edits if f"/{locate.LOCAL}/" not in edit.path.as_posix()]
    whole_files = [edit for edit in edits if edit.verb in (EditVerb.CREATE, EditVerb.DELETE)]
    records = (*_RECORDS_FOLDERS, *(["proposals"] if "status" in plan.result else []))
    listed = [
        edit
        for edit in edits
        if edit.verb is EditVerb.DELETE
        or (edit.verb is EditVerb.CREATE and len(whole_files) > MANY_FILES)
        or any(f"/.ctx/{name}/" in str(edit.path) for name in records)
    ]
    by_folder: dict[tuple[EditVerb, str], list[str]] = {}
    for edit in listed:  # each deletion is named; many new files in one folder are counted
        label = plan.label(edit.path)
        by_folder.setdefault(
            (edit.verb, "/".join(label.split("/")[: 2 if edit.verb is EditVerb.CREATE else None])), []
        ).append(label)
    yield fields(
        *(
            (verb, f"{folder}/ ({len(names)} files)" if names[1:] else names[0])
            for (verb, folder), names in by_folder.items()
        )
    )
    for edit in (edit for edit in edits if edit not in listed):
        yield Heading(f"{edit.verb} {plan.label(edit.path)}")
        if edit.moved_to:
            yield Text(f"to {plan.label(edit.moved_to)}", "muted")
        yield from diff_blocks(edit.diff())
