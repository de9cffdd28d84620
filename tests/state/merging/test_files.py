import json

import pytest

from ctx_tui.state.boards.ticket import parse_ticket
from ctx_tui.state.merging.files import merge_file
from ctx_tui.state.merging.items import Unmergeable
from ctx_tui.state.merging.markers import read_markers
from support.boards import (
    ATTENTION,
    COLUMNS,
    MAILBOX,
    WHEN,
    attention,
    cells,
    line,
    mailbox,
    message,
    note,
    row,
    ticket,
    ticket_path,
)

TICKET = f"context_compass/{ticket_path('retry')}"
LATER, LATEST = "2026-03-04T11:00:00Z", "2026-03-04T12:00:00Z"


def merged(path, base, ours, theirs):
    return merge_file(path, base and base.encode(), ours.encode(), theirs.encode()).data.decode()


def sides(text):
    marked = read_markers(text.split("\n"))
    return "\n".join(marked.ours), "\n".join(marked.theirs)


def anchor(name, when=WHEN):
    return line([name, "done", "helper_1", ticket_path(name, "completed/"), "Done.", when])


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("", row("a"), row("b"), row("a") + row("b")),
        (row("a") + row("b"), row("a"), row("b"), ""),
        (row("a"), row("a") + row("b"), row("b") + row("a"), row("b") + row("a")),
        (
            row(),
            row(status="review", updated_at=LATEST),
            row(agent_name="b", updated_at=LATER),
            row(status="review", agent_name="b", updated_at=LATEST),
        ),
        (
            row("a") + row("b"),
            row("b") + row("a"),
            row("a", next="Go.") + row("b"),
            row("b") + row("a", next="Go."),
        ),
        (row(), "", row(updated_at=LATER), ""),
        (row(), "", row(next="Keep this."), row(next="Keep this.")),
        (row() * 3, row(), row() * 3 + row("b"), row() + row("b")),
        (row("a"), row("a") + "A remark.\n", row("a") + row("b"), row("a") + row("b") + "A remark.\n"),
        (row(), row(next="a \\| b"), row(blocker="c"), row(next="a \\| b", blocker="c")),
    ],
    ids=[
        "added",
        "removed",
        "added-twice",
        "cells",
        "moved",
        "touched-only",
        "edit-outlives",
        "copies",
        "prose",
        "pipe",
    ],
)
def test_rows(base, ours, theirs, expected):
    assert merged(ATTENTION, *map(attention, (base, ours, theirs))) == attention(expected)


def test_a_disputed_cell_leaves_two_rows_that_differ_in_nothing_else():
    ours, theirs = (
        row(status="review", agent_name="b") + row("a"),
        row(status="blocked", next="Go.") + row("b"),
    )
    assert sides(merged(ATTENTION, *map(attention, (row(), ours, theirs)))) == tuple(
        attention(row(status=status, agent_name="b", next="Go.") + row("a") + row("b"))
        for status in ("review", "blocked")
    )


def test_a_closed_ticket_does_not_come_back_for_a_note():
    closed = attention(anchors=anchor("retry"))
    assert merged(ATTENTION, attention(row()), closed, attention(row(next="Go.", updated_at=LATER))) == closed


def test_the_newest_twelve_anchors_stay_newest_first():
    def closed(minutes):
        return attention(
            anchors="".join(anchor(f"t{n}", f"2026-03-04T10:{n:02}:00Z") for n in sorted(minutes)[::-1])
        )

    result = merged(ATTENTION, closed(range(11)), closed([*range(11), 20]), closed([*range(11), 30]))
    assert result == closed([*range(1, 11), 20, 30])


def test_a_row_follows_a_column_that_the_other_side_added():
    def wide(name, due):
        return line((cells(name) | {"due": due}).values())

    columns = [*COLUMNS, "due"]
    result = merged(
        ATTENTION,
        attention(row("a")),
        attention(row("a") + row("b")),
        attention(wide("a", "May"), columns=columns),
    )
    assert result == attention(wide("a", "May") + wide("b", ""), columns=columns)


def test_one_name_from_two_days_gives_two_names():
    later = "tickets/tasks/2026-03-09_retry_task.md"
    result = merged(ATTENTION, attention(), attention(row(ticket=later)), attention(row()))
    assert result == attention(row(ticket=later, work_item="2026-03-09_retry_task") + row())


@pytest.mark.parametrize("regions", [True, False])
@pytest.mark.parametrize(
    ("base", "ours", "theirs", "expected"),
    [
        ("", "a", "b", "ab"),
        ("ab", "a", "b", ""),
        ("a", "b", "", "b"),
        ("a", "ab", "abc", "abc"),
        (None, "a", "b", "ab"),
    ],
)
def test_messages_of_one_sender_and_second_stay_whole(base, ours, theirs, expected, regions):
    def board(claims):
        return (
            None
            if claims is None
            else mailbox(messages="".join(message(claim=c) for c in claims), regions=regions)
        )

    assert merged(MAILBOX, *map(board, (base, ours, theirs))) == board(expected)


def test_the_roster_keeps_the_first_arrival_and_the_last_sighting():
    ours, theirs = (
        line(["a", "codex", WHEN, LATER, "active"]),
        line(["a", "codex", LATER, LATEST, "departed"]),
    )
    assert merged(MAILBOX, mailbox(), mailbox(ours), mailbox(theirs)) == mailbox(
        line(["a", "codex", WHEN, LATEST, "departed"])
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_our_encoding_and_line_ends_stay(encoding):
    def saved(rows):
        return attention(rows).replace("\n", "\r\n").encode(encoding)

    result = merge_file(ATTENTION, saved(""), saved(row("a")), attention(row("é")).encode())
    assert result.data == saved(row("a") + row("é"))


def test_a_half_written_board_is_left_to_git():
    with pytest.raises(Unmergeable, match="no END marker"):
        merged(ATTENTION, attention(), attention(row("a")), attention(row("b")).rpartition("<!-- END")[0])


@pytest.mark.parametrize("old", ["", note(claim="Old.")])
def test_notes_interleave_by_time(old):
    first, second, third = (note(claim=when, when=when) for when in ("2026-03-04T10:30:00Z", LATER, LATEST))
    result = merged(TICKET, *(ticket(notes=old + new) for new in ("", first + third, second)))
    assert result == ticket(notes=old + first + second + third)


def test_a_note_is_not_captured_by_a_section_that_the_other_side_added():
    result = merged(TICKET, ticket(), ticket(notes="## Findings\nSome.\n"), ticket(notes=note()))
    parsed = parse_ticket(TICKET, result.encode())
    assert (len(parsed.notes), parsed.sections["findings"]) == (1, "Some.")


def test_neighbouring_boxes_and_fields_merge():
    def version(a, b, status="ready", agent="helper_1"):
        return ticket(status).replace("helper_1", agent).replace("- None.", f"- [{a}] One\n- [{b}] Two")

    result = merged(TICKET, version(" ", " "), version("x", " ", "review"), version(" ", "x", agent="b"))
    assert result == version("x", "x", "review", "b")


def test_two_rewordings_of_one_line_are_left_to_a_person():
    ours, theirs = (ticket().replace("Resume here.", text) for text in ("Start over.", "Stop."))
    assert sides(merged(TICKET, ticket(), ours, theirs)) == (ours, theirs)


def test_a_ticket_that_both_sides_made_keeps_all_that_either_says():
    ours = ticket(notes=note(claim="Ours.")).replace("helper_1", "unassigned")
    theirs = ticket(notes=note(claim="Theirs.", when=LATER)).replace("Resume here.", "Start over.")
    parsed = parse_ticket(TICKET, merged(TICKET, None, ours, theirs).encode())
    assert [each.claim for each in parsed.notes] == ["Ours.", "Theirs."]
    assert parsed.sections["context_handoff_summary"].split("\n") == ["Resume here.", "Start over."]
    assert parsed.metadata["agent_name"] == "helper_1"
    assert parsed.damage == ()


def layer(commit="aaaaaaa", at=WHEN, text="", facts=""):
    return (
        f"---\nslate_doc: modules\nslate_synced_commit: {commit}\nslate_synced_at: {at}\n---\n"
        f"\n# Modules\n{text}\n"
        f"<!-- slate:auto -->\n- app\n{facts}<!-- /slate:auto -->\n"
    )


def test_a_layer_doc_takes_the_later_stamp_and_both_entries():
    one, other = "\n## One\n\n### Why\nSpeed.\n", "\n## Other\n\n### Why\nCost.\n"
    result = merged(
        ".slate/modules.md", layer(), layer("b", LATER, one, "- lib\n"), layer("c", LATEST, other, "- web\n")
    )
    assert result == layer("c", LATEST, one + other, "- lib\n- web\n")


def test_two_instructions_added_in_one_place_stay_a_conflict():
    ours, theirs = layer(text="Use tabs.\n"), layer(text="Use spaces.\n")
    assert sides(merged("AGENTS.md", layer(), ours, theirs)) == (ours, theirs)


def record(**fields):
    return json.dumps({"format": 1, **fields}, indent=2) + "\n"


def reviewed(*statuses):
    return record(reviews=[{"status": status} for status in statuses])


def test_a_decision_outranks_a_deferral():
    result = merged(".ctx/proposals/p.json", reviewed(), reviewed("approved"), reviewed("deferred"))
    assert result == reviewed("deferred", "approved")


def test_an_approval_and_a_rejection_are_left_to_a_person():
    ours, theirs = reviewed("approved"), reviewed("rejected")
    assert sides(merged(".ctx/proposals/p.json", reviewed(), ours, theirs)) == (ours, theirs)


def test_a_graph_descriptor_keeps_both_descriptions():
    def descriptor(digest, a, b):
        nodes = {"a": {"lineno": len(digest), **a}, "b": b}
        return json.dumps({"source": "s.py", "source_sha256": digest, "nodes": nodes}, indent=1) + "\n"

    versions = (
        descriptor("0", {}, {}),
        descriptor("11", {"role": "A"}, {}),
        descriptor("222", {}, {"role": "B"}),
    )
    result = merged("context_compass/system_docs/graph/s.json", *versions)
    assert result == descriptor("11", {"role": "A"}, {"role": "B"})


def test_hosts_that_each_side_enabled_are_all_enabled():
    base, ours, theirs = (
        f"[agents]\nhosts = {hosts} # ours\n" for hosts in ('["cursor"]', '["codex"]', '["claude", "cursor"]')
    )
    assert merged(".ctx/config.toml", base, ours, theirs) == '[agents]\nhosts = ["claude", "codex"] # ours\n'
