import difflib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctx_tui.state.actions import mail, tickets
from ctx_tui.state.actions.lookup import find_work
from ctx_tui.state.boards.board import MESSAGES, Board
from ctx_tui.state.boards.ticket import parse_ticket
from support import boards
from support.boards import ARTIFACTS, ATTENTION, MAILBOX, line, ticket_path
from support.oracles import compass

COMPLETED = f"context_compass/{ticket_path('retry', 'completed/')}"
AWKWARD = [
    "|",
    "\n",
    "\r\n",
    "<!-- END USER-DEFINED: messages -->",
    "- TO: x",
    "## Notes",
    "```",
    "word " * 30,
    "TYPE: FACT",
    "é",
    "<<<<<<< a",
    "- ",
    " ",
    "\\",
]


def test_accepting_does_the_whole_closure(repo):
    ticket = boards.install(repo, "review")
    anchors = (
        "".join(line([f"n{n}", "done", "a", "tickets/a.md", "Fine.", f"2026-01-{20 - n}"]) for n in range(10))
        + line(["oldest", "done", "a", "tickets/b.md", "x", "2025-01-01"])
        + line(["n", "done", "a", "tickets/c.md", "x", "2026-01-02"])
    )
    details = (
        "\n## Notes\n### Active Attention Details\n- retry: SWITCH_TRIGGER is acceptance.\n  "
        "RESUME_HIERARCHY: a -> b.\n"
    )
    repo.write(ATTENTION, boards.attention(boards.row(status="review"), anchors=anchors) + details)
    repo.write(
        ARTIFACTS, boards.artifacts(boards.artifact("artifacts/a.log") + boards.artifact("artifacts/b.log"))
    )
    links = boards.section(
        "Active Context Links",
        "",
        line(["CTX-1", ticket_path("retry"), "p.md"]),
        ["context_id", "ticket", "context_artifact_path"],
        regions=False,
    )
    repo.write("context_compass/context_management/context_board.md", links)
    for name in "ab":
        repo.write(f"context_compass/artifacts/{name}.log", name)
    assert "CTX-1" in repo.ctx("ticket", "show", "retry").out
    repo.ctx("ticket", "accept", "retry", "--delete", "artifacts/a.log", "--summary", "All good.", "--yes")
    status, closed = repo.status(), repo.read(COMPLETED)
    assert ticket not in repo.files() and "SWITCH_TRIGGER" not in repo.read(ATTENTION)
    assert closed.index("- Completed: ") < closed.index("- Summary: All good.") < closed.index("## Metadata")
    assert "- Status: done" in closed and "- from_state: review\n- to_state: done" in closed
    assert len(status["closed"]) == 12 and "oldest" not in repo.read(ATTENTION)
    assert (status["closed"][0]["ticket"], status["closed"][0]["status"]) == (
        ticket_path("retry", "completed/"),
        "done",
    )
    assert (status["attention"], status["artifacts"], len(status["cleared"]), status["problems"]) == (
        [],
        [],
        2,
        [],
    )
    assert list(repo.files("context_compass/artifacts")) == ["context_compass/artifacts/b.log"]
    context_board = repo.read("context_compass/context_management/context_board.md")
    assert context_board.index("Recently Cleared") < context_board.index("CTX-1")


@pytest.mark.parametrize(
    "path",
    ["../app/tax.py", "../../outside.txt", "artifacts/out/outside.txt", "tickets/tasks", "artifacts/.."],
)
def test_a_board_cannot_aim_a_deletion_outside_the_artifacts(repo, path):
    boards.install(repo, "review")
    repo.write("../outside.txt", "mine")
    repo.write("context_compass/artifacts/keep", "")
    (repo.root / "context_compass/artifacts/out").symlink_to(repo.root.parent)
    repo.write(ARTIFACTS, boards.artifacts(boards.artifact(path)))
    assert "never deleted" in repo.ctx("ticket", "accept", "retry", "--delete", path, "--yes", code=1).err
    assert repo.read("../outside.txt") == "mine" and repo.read("app/tax.py")


def test_before_accepting_the_detail_shows_what_the_decision_needs(repo):
    path = repo.ticket(status="review")
    repo.replace(path, "## Steps / Checklist\n", "## Steps / Checklist\n- [x] Code\n- [ ] Docs\n")
    repo.replace(path, "Impacted\n", "Impacted\n- `app/cart.py`\n")
    repo.replace("app/cart.py", "sum(prices)", "round(sum(prices))")
    text = repo.ctx("ticket", "show", "fix_rounding").out
    for part in (
        "exit gate: The objective",
        "unticked: Docs",
        "no test, lint or build run",
        "+    return round(",
    ):
        assert part in text


def test_answering_adds_a_decision_tells_the_agent_and_unblocks_the_row(repo):
    boards.install(repo, "blocked", boards.note("DECISION_REQUEST", "A or B?"), blocker="decision_request")
    repo.ctx("ticket", "answer", "retry", "Take B.", "--yes")
    status = repo.status()
    decision, row = status["tickets"][0]["notes"][-1], status["attention"][0]
    assert (decision["type"], decision["claim"], decision["author"]) == ("DECISION", "Take B.", "Tester")
    assert (row["status"], row["blocker"], status["tickets"][0]["status"]) == (
        "in_progress",
        "none",
        "in_progress",
    )
    assert status["messages"][0]["to"] == "helper_1" and "Take B." in status["messages"][0]["claim"]


def test_sending_back_needs_a_reason_and_passes_it_on(repo):
    boards.install(repo, "review", mode="handoff", next="Owner reviews.")
    assert "reason" in repo.ctx("ticket", "return", "retry", "--yes", code=2).err
    repo.ctx("ticket", "return", "retry", "--reason", "No tests.", "--yes")
    assert repo.inbox() == [] and "No tests." in repo.status()["messages"][0]["claim"]


@pytest.mark.parametrize("install", ["none", "ours", "2.19.3"])
def test_a_tickets_whole_life_leaves_the_boards_sound(repo, install):
    if install != "none":
        repo.ctx("init") if install == "ours" else compass(repo, install, "init")
    repo.write("context_compass/artifacts/a.log", "")
    epic = repo.json("ticket", "new", "Checkout", "--kind", "epic")["work_item"]
    steps = [
        ("ticket", "new", "Größe | fix", "--parent", epic, "--exit-gate", "It rounds."),
        ("ticket", "assign", "große_fix", "helper_2"),
        ("ticket", "priority", "große_fix", "0"),
        ("ticket", "status", "große_fix", "in-progress", "--reason", "Starting."),
        ("artifact", "link", "große_fix", "artifacts/a.log"),
        ("artifact", "disposition", "artifacts/a.log", "retain"),
        ("ticket", "note", "große_fix", "--type", "fact", "--claim", "It is 20.", "--evidence", "tax.rate"),
        ("ticket", "park", "große_fix"),
        ("ticket", "reopen", "große_fix"),
        ("ticket", "accept", "große_fix", "--yes"),
        ("ticket", "reopen", "große_fix"),
    ]
    for step in steps:
        repo.ctx(*step)
        assert repo.status()["problems"] == [], step
    ticket = repo.json("ticket", "show", "große_fix")
    assert (ticket["status"], ticket["metadata"]["priority"], ticket["agents"]) == (
        "ready",
        "p0",
        ["helper_2"],
    )
    assert (
        ticket["title"] == "Größe | fix"
        and ticket["metadata"]["epic"].endswith("-checkout")
        and len(ticket["notes"]) == 1
    )


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("note", "retry", "--type", "FACT", "--claim", "x"), "HYPOTHESIS"),
        (
            ("note", "retry", "--type", "FACT", "--claim", "x", "--evidence", "app/gone.py:1-2"),
            "not in this repository",
        ),
        (("note", "retry", "--type", "GUESS", "--claim", "x"), "Use one of"),
        (("note", "retry", "--type", "PLAN", "--claim", "x", "--score", "2"), "7 to 10"),
        (("note", "nothing", "--type", "PLAN", "--claim", "x"), "ticket list"),
        (("status", "retry", "review"), "--reason"),
        (("status", "retry", "done", "--reason", "x"), "ticket accept"),
    ],
)
def test_a_refusal_says_how_to_put_it_right_and_writes_nothing(repo, arguments, advice):
    boards.install(repo)
    before = repo.files()
    result = repo.ctx("ticket", *arguments, code=None)
    assert result.code and advice in result.err and repo.files() == before


def test_a_ticket_with_agile_metadata_is_read_only(repo):
    path = boards.install(repo, "acceptance / idle / unresolved")
    repo.append(path, "<!-- BEGIN AGILE_METADATA -->\n```json\n{}\n```\n<!-- END AGILE_METADATA -->\n")
    assert repo.inbox() == [("accept", "retry")]
    assert "Agile metadata" in repo.ctx("ticket", "accept", "retry", "--yes", code=1).err


def test_a_fact_shows_when_its_code_has_moved_or_changed(repo):
    boards.install(repo)
    repo.ctx(
        "ticket", "note", "retry", "--type", "FACT", "--claim", "It is 20.", "--evidence", "app/tax.py:4-5"
    )
    repo.replace("app/tax.py", "CAP", "import os\nCAP")
    assert "now at 5-6" in repo.ctx("ticket", "show", "retry").out and repo.problem_codes() == set()
    repo.replace("app/tax.py", "20", "25")
    assert repo.problem_codes() == {"fact-changed"}


def test_reading_mail_consumes_it_clears_the_alert_and_acknowledges(repo):
    repo.ticket(agent="a")
    repo.ctx("mail", "check-in", "--as", "b")
    repo.ctx("mail", "send", "--from", "a", "--to", "b", "Take over.", "--ack")
    repo.ctx("mail", "send", "--from", "a", "--to", "c", "Not for b.")
    first = repo.ctx("mail", "read", "--as", "b").out
    assert "Take over." in first and "fix_rounding_task.md" in first and "Not for b" not in first
    assert repo.ctx("mail", "read", "--as", "b").out == "No messages.\n"
    repo.ctx("mail", "check-out", "--as", "b")
    status = repo.status()
    assert [(m["to"], m["type"]) for m in status["messages"]] == [("c", "NOTICE"), ("a", "ACK")]
    assert [alert["to"] for alert in status["alerts"]] == ["c", "a"] and status["agents"][0][
        "status"
    ] == "departed"


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=8).map("".join).filter(str.strip), st.randoms()
)
def test_any_text_stays_text_and_an_edit_changes_only_its_own_lines(repo, text, random):
    def saved_by_hand(content):
        return (
            "\ufeff" + "".join(row + random.choice(["\n", "\r\n"]) for row in content.split("\n"))
        ).encode()

    columns = [*boards.COLUMNS, "ours"]
    rows = "".join(
        line([*boards.cells(name).values(), "keep  me"]) + "<!-- aside -->\n" for name in ("a", "retry")
    )
    repo.write(ATTENTION, saved_by_hand(boards.attention(rows, columns=columns)))
    repo.write(MAILBOX, saved_by_hand(boards.mailbox(messages=boards.message())))
    repo.write(f"context_compass/{ticket_path('retry')}", saved_by_hand(boards.ticket(notes=boards.note())))
    context, same = repo.context(), " ".join(text.split())
    noted = tickets.note(context, find_work(context, "retry"), "PLAN", text, next_step=text)
    edits = {edit.path.name: edit for edit in noted.edits}
    sent = next(edit for edit in mail.send(context, "b", text).edits if edit.path.name == "mailbox_board.md")

    def replaced(edit):
        old, new = edit.before.splitlines(keepends=True), edit.after.splitlines(keepends=True)
        return [
            row
            for tag, a, b, _, _ in difflib.SequenceMatcher(None, old, new).get_opcodes()
            if tag != "equal"
            for row in old[a:b]
        ]

    ticket, board = edits[ticket_path("retry").rpartition("/")[2]], edits["attention_board.md"]
    assert [row[:10] for row in replaced(ticket)] == [b"- Updated:"] and replaced(sent) == []
    assert [row[:9] for row in replaced(board)] == [b"| retry |"] and board.after.count(
        b"| REQUIRED | keep  me |"
    ) == 2
    assert [note.claim for note in parse_ticket("tickets/tasks/a.md", ticket.after).notes] == [
        "Start with the test.",
        same,
    ]
    mailbox = Board.parse("", sent.after)
    assert [record.get("claim") for record in mailbox.records(MESSAGES)] == [
        "Look at the queue.",
        same,
    ] and not mailbox.damage


@pytest.mark.parametrize(("linked", "other"), [("run (old)", "run"), ("n.md.bak", "n.md")])
def test_only_the_linked_artifact_is_deleted_whatever_its_name(repo, linked, other):
    repo.ticket(status="review")
    for name in (linked, other):
        repo.write(f"context_compass/artifacts/{name}", name)
    repo.ctx("artifact", "link", "fix_rounding", f"artifacts/{linked}")
    assert repo.problem_codes() == set()
    repo.ctx("ticket", "accept", "fix_rounding", "--delete", f"artifacts/{linked}", "--yes")
    assert list(repo.files("context_compass/artifacts").values()) == [other.encode()]


def test_accepting_a_row_with_no_ticket_leaves_rows_with_the_same_cell(repo):
    repo.write(
        ATTENTION, boards.attention("".join(boards.row(name, ticket="`artifact_board.md`") for name in "ab"))
    )
    repo.ctx("ticket", "accept", "a", "--yes")
    assert [row["work_item"] for row in repo.status()["attention"]] == ["b"]


def test_a_fence_in_a_message_is_part_of_it_and_a_comma_in_a_name_is_harmless(repo):
    repo.write(MAILBOX, boards.mailbox(messages=boards.message(claim="Run:\n  ```\n  make deploy\n  ```")))
    assert "make deploy" in repo.ctx("mail", "read", "--as", "helper_1").out and "```" not in repo.read(
        MAILBOX
    )
    repo.ctx("mail", "send", "--from", "Doe, Jane", "--to", "b", "Hello")
    assert repo.problem_codes() == set()


def test_a_tickets_name_keeps_the_marks_that_spell_its_words(repo):
    names = {
        "パスの修正": "パスの修正",
        "हिन्दी पाठ": "हिन्दी_पाठ",
        "Новый": "новый",
        "경로": "경로",
        "Café ❤️ İş": "cafe_is",
    }
    for title, name in names.items():
        assert repo.json("ticket", "new", title)["work_item"] == name
        assert title in repo.ctx("ticket", "show", name).out
