"""Change single lines of a ticket, and no other byte."""

import re
from collections.abc import Mapping, Sequence

from ctx_tui.state.boards.markup import Outline, escape, fold
from ctx_tui.state.boards.record import format_record, wrapped
from ctx_tui.state.boards.ticket import (
    ARTIFACT_LINKS,
    BULLET,
    ESCALATIONS,
    bullets,
    earliest_open_request,
    metadata_span,
    preamble_span,
)
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.text import MAX_LINE, Lines, excess
from ctx_tui.state.repo.times import parse_time, stamp

_AFTER_NOTES = ("context_handoff_summary", "project_specific_additions")


def _section(lines: Lines, title: str, *aliases: str) -> tuple[Outline, range]:
    """The section's lines. A missing one is added ahead of the notes and the closing sections."""
    outline, names = Outline(list(lines.text)), (fold(title), *aliases)
    _require_within_limits(lines)
    heading = outline.heading(*names)
    if heading is not None:
        return outline, outline.under(heading)
    if following := outline.heading("notes", *_AFTER_NOTES):
        lines.insert(following.index, [f"## {title}", ""])
    else:
        lines.insert(len(lines.text), ["", f"## {title}"])
    return _section(lines, title, *aliases)


def _require_within_limits(lines: Lines) -> None:
    if past := excess(lines.text):
        raise Refusal(f"The ticket would have {past}, more than is read. Link to a file instead.")


def _set_bullet(lines: Lines, outline: Outline, span: range, key: str, value: str) -> None:
    existing = bullets(outline, span)
    for name, _, own in existing:
        if name == fold(key) and (match := BULLET.match(lines.text[own.start])):
            lead = match.string[: match.start(2)] if match[2] else f"{match.string.rstrip()} "
            lines.splice(own.start, own.stop, wrapped(lead, value, "    ", MAX_LINE))
            return
    end = existing[-1][2].stop if existing else outline.content_end(span)
    lines.insert(end, wrapped(f"- {key}: ", value, "    ", MAX_LINE))


def set_metadata(lines: Lines, values: Mapping[str, str]) -> None:
    for key, value in values.items():
        outline = Outline(list(lines.text))
        _set_bullet(lines, outline, metadata_span(outline), key, value)


def add_note(lines: Lines, fields: Mapping[str, str | Sequence[str]], wrap: int) -> None:
    outline, span = _section(lines, "Notes")
    index = outline.content_end(span)
    if fields.get("TYPE") in ESCALATIONS and (asked := parse_time(str(fields.get("DATETIME")))):
        # The clock may have been set back since the last decision.
        fields = {**fields, "DATETIME": stamp(max(asked, earliest_open_request(outline)))}
    lines.insert(index, ([""] if index > span.start else []) + format_record(fields, wrap=wrap))


def add_transition(lines: Lines, old: str, new: str, reason: str, wrap: int) -> None:
    outline, span = _section(lines, "State Transition Event")
    added = [f"- from_state: {escape(old or 'draft')}", f"- to_state: {new}"]
    lines.insert(outline.content_end(span), added + wrapped("- transition_reason: ", reason, "  ", wrap))


def mark_completed(lines: Lines, when: str, summary: str, wrap: int) -> None:
    unmark_completed(lines)
    added = [f"- Completed: {when}", *wrapped("- Summary: ", summary, "  ", wrap)]
    start = preamble_span(Outline(list(lines.text))).start
    lines.insert(start, ["", *added] if start else [*added, ""])


def unmark_completed(lines: Lines) -> None:
    """Only `Completed` goes. An earlier summary is still someone's text."""
    outline = Outline(list(lines.text))
    for key, _, own in reversed(bullets(outline, preamble_span(outline))):
        if key == "completed":
            lines.splice(own.start, own.stop, [])
        elif key == "summary":
            lines.splice(
                own.start,
                own.start + 1,
                [re.sub("(?i)summary", "Earlier summary", lines.text[own.start], count=1)],
            )


def set_artifact_field(lines: Lines, key: str, value: str) -> None:
    outline, span = _section(lines, "Artifact Links", *ARTIFACT_LINKS)
    _set_bullet(lines, outline, span, key, value)


def add_artifact_path(lines: Lines, path: str) -> None:
    set_artifact_field(lines, "ARTIFACTS_REQUIRED", "true")
    outline, span = _section(lines, "Artifact Links", *ARTIFACT_LINKS)
    listed = next(
        ((value, own) for key, value, own in bullets(outline, span) if key == "artifact_paths"), None
    )
    item = f"  - {escape(path)}"
    if listed is None:
        lines.insert(outline.content_end(span), ["- ARTIFACT_PATHS:", item])
    elif re.fullmatch(r"(?i)(- )?(none|n/a|<.*>)\.?", listed[0]):
        lines.splice(listed[1].start, listed[1].stop, ["- ARTIFACT_PATHS:", item])
    else:
        lines.insert(listed[1].stop, [item])


def fill_template(
    template: bytes, title: str, metadata: Mapping[str, str], texts: Mapping[str, str]
) -> bytes:
    """A new ticket from an install's template. `texts` gives the objective and contract, by folded key."""
    lines = Lines(template)
    outline = Outline(list(lines.text))
    if heading := next((heading for heading in outline.headings if heading.level == 1), None):
        lines.splice(0, heading.index + 1, [f"# {escape(title)}"])
    else:
        lines.insert(0, [f"# {escape(title)}", ""])
    set_metadata(lines, metadata)
    for name in ("Notes", "State Transition Event", "Objective"):  # the template's examples are not data
        outline, span = _section(lines, name)
        text = texts.get(fold(name))
        lines.splice(span.start, span.stop, [*map(_as_prose, (text or "").strip().splitlines()), ""])
    for key, value in texts.items():
        if key != "objective" and value:
            _set_bullet(lines, *_section(lines, "Ticket Contract"), key.upper(), value)
    _require_within_limits(lines)
    return lines.encode()


def _as_prose(line: str) -> str:
    """It keeps its indent, and cannot pose as a heading, a fence, a conflict or a box to tick."""
    spaced, text = line.expandtabs(4), escape(line)
    indent = " " * (len(spaced) - len(spaced.lstrip()))
    if text.startswith(("#", "```", "~~~", "<<<", ">>>", "===", "|||")):
        text = f"\\{text}"
    return (indent + re.sub(r"^([-*+] )(\[[ xX]\])", r"\1\\\2", text)).rstrip()
