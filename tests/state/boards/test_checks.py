import re

import pytest

from ctx_tui.state.boards.evidence import note_evidence
from ctx_tui.state.repo.workspace import Workspace
from ctx_tui.state.snapshot.reader import Reader
from support import boards
from support.boards import ARTIFACTS, ATTENTION, MAILBOX, WHEN, attention, line, note, row, ticket_path
from support.oracles import compass

TICKET = f"context_compass/{ticket_path('retry')}"
COMPLETED = f"context_compass/{ticket_path('retry', 'completed/')}"
DETAIL = "- WORK_ITEM: {}\n  SWITCH_TRIGGER: Tests pass.\n"


def anchor(name, status="done"):
    return line([name, status, "a", ticket_path(name, "completed/"), "Fine.", WHEN])


def with_details(*names):
    return attention(row()) + boards.section(
        "Active Attention Details", "active_attention_details", "".join(map(DETAIL.format, names))
    )


REPAIRABLE = {
    "ticket-path": {ATTENTION: attention(row(ticket=TICKET))},
    "status-differs": {TICKET: boards.ticket("blocked")},
    "row-shelved": {TICKET: None, COMPLETED: boards.ticket("done")},
    "row-duplicate": {ATTENTION: attention(row() + row())},
    "detail-missing": {ATTENTION: with_details()},
    "detail-orphan": {ATTENTION: with_details("retry", "ghost")},
    "anchor-open": {ATTENTION: attention(row(), anchors=anchor("retry"))},
    "anchor-cap": {ATTENTION: attention(row(), anchors="".join(anchor(f"n{n}") for n in range(14)))},
    "swapped": {ATTENTION: attention(row(), anchors=line(["a", "done", "a", WHEN, "Fine.", "tickets/a.md"]))},
    "agent-stale": {MAILBOX: boards.mailbox(line(["a", "codex", WHEN, WHEN, "active - reading"]))},
    "alert-missing": {MAILBOX: boards.mailbox(messages=boards.message())},
    "alert-orphan": {ATTENTION: attention(row(), alerts=f"- NEW MESSAGE for a (from b, {WHEN})\n")},
    "artifact-finished": {
        ARTIFACTS: boards.artifacts(boards.artifact("artifacts/a", "old")),
        COMPLETED.replace("retry", "old"): boards.ticket("done"),
    },
    "updated": {TICKET: boards.ticket(notes=note(when="2026-03-05T00:00:00Z"))},
}
REPORTED = {
    "ticket-missing": {TICKET: None},
    "ticket-count": {ATTENTION: attention(row(ticket=f"{ticket_path('retry')}, {ticket_path('b')}"))},
    "cell-empty": {ATTENTION: attention(row(outcome=""))},
    "status-unknown": {ATTENTION: attention(row(), anchors=anchor("a", "done_pending_owner_run"))},
    "two-agents": {ATTENTION: attention(row(agent_name="a, b"))},
    "time": {ATTENTION: attention(row(updated_at="2999-01-01"))},
    "review-overdue": {TICKET: boards.ticket("review")},
    "done-not-closed": {TICKET: boards.ticket("done")},
    "ticket-unrouted": {ATTENTION: attention()},
    "agent-departed": {MAILBOX: boards.mailbox(line(["helper_1", "codex", WHEN, WHEN, "departed"]))},
    "mail-dormant": {
        MAILBOX: boards.mailbox(line(["helper_1", "codex", WHEN, WHEN, "departed"]), boards.message())
    },
    "mail-unread": {MAILBOX: boards.mailbox(messages=boards.message())},
    "artifact-orphan": {ARTIFACTS: boards.artifacts(boards.artifact("artifacts/a", "ghost"))},
    "artifact-missing": {ARTIFACTS: boards.artifacts(boards.artifact("artifacts/a"))},
    "artifact-unrouted": {
        ARTIFACTS: boards.artifacts(boards.artifact("artifacts/a")),
        ATTENTION: attention(),
    },
    "artifact-unlisted": {
        TICKET: boards.ticket() + "\n## Artifact Links\n- ARTIFACT_PATHS:\n  - artifacts/a (a log)\n"
    },
    "contract": {TICKET: boards.ticket().replace("EXIT_GATE: Stated.", "EXIT_GATE: <conditions>")},
    "note-score": {TICKET: boards.ticket(notes=note(rest="  SCORE_0_TO_10: 3\n"))},
    "note-form": {TICKET: boards.ticket(notes=note("FACT"))},
    "evidence-dead": {TICKET: boards.ticket(notes=note(rest="  EVIDENCE: app/tax.py:400-410\n"))},
    "no-regions": {ATTENTION: attention(row(), regions=False)},
    "outside-region": {
        ATTENTION: attention().replace(
            "<!-- BEGIN USER-DEFINED: active", row() + "<!-- BEGIN USER-DEFINED: active"
        )
    },
}


def spoil(repo, files):
    boards.install(repo)
    assert repo.json("board", "check")["problems"] == []
    for path, content in files.items():
        repo.remove(path) if content is None else repo.write(path, content)


@pytest.mark.parametrize("code", REPAIRABLE)
def test_what_has_one_right_answer_is_repaired(repo, code):
    spoil(repo, REPAIRABLE[code])
    before = repo.problem_codes()
    assert code in before
    repo.ctx("board", "repair", "--yes")
    assert repo.problem_codes() <= before - {code}


@pytest.mark.parametrize("code", REPORTED)
def test_the_rest_is_reported_and_left_to_a_person(repo, code):
    spoil(repo, REPORTED[code])
    repo.ctx("board", "repair", "--yes")
    assert code in {problem["code"] for problem in repo.json("board", "check", code=1)["problems"]}


def test_evidence_is_found_under_the_install_and_on_other_shelves(repo):
    evidence = f"  EVIDENCE:\n  - {ticket_path('old')}:1-3\n  - app/tax.py:2\n  - pytest -q (3 passed)\n"
    spoil(
        repo,
        {
            COMPLETED.replace("retry", "old"): boards.ticket("done"),
            TICKET: boards.ticket(notes=note("FACT", rest=evidence)),
        },
    )
    assert repo.problem_codes() == set()


def test_migrate_loses_no_line_and_survives_an_upgrade(repo):
    compass(repo, "2.15.1", "init")
    old = (
        attention(row() + "\nprose between\n" + row("b"), "- a flag\n", regions=False)
        + "\n## Our Habits\nAlways rebase.\n"
    )
    repo.write(
        ATTENTION,
        old.replace("## Active Items\n", "## Active Items\nAhead of the header.\n").replace("\n", "\r\n"),
    )
    before = repo.read(ATTENTION)
    repo.ctx("board", "migrate")
    after = repo.read(ATTENTION)
    assert all(text in after for text in before.split("\r\n")) and not re.search(r"(?<!\r)\n", after)
    assert repo.json("board", "migrate")["edits"] == []
    compass(repo, "2.19.3", "upgrade", "--apply")
    assert all(
        text in repo.read(ATTENTION)
        for text in (row().strip(), "prose between", "a flag", "Always rebase.", "Ahead of the header.")
    )


def test_each_item_of_evidence_is_judged_by_its_own_fingerprint(repo):
    repo.ticket("retry")
    items = ["app/tax.py:1", "app/tax.py:12-13 (the label)", "`app/tax.py:13`", "app/tax.py:100-200"]
    cited = (word for item in items for word in ("--evidence", item))
    repo.ctx("ticket", "note", "retry", "--type", "MEASURE", "--claim", "Labelled.", *cited)
    repo.replace("app/tax.py", '"tax"', '"vat"')
    reader = Reader(Workspace.open(repo.root))
    found = note_evidence(reader.primary, reader.boards(), reader.boards().tickets[0].notes[-1])
    assert [verdict.state for _, verdict in found] == ["unchanged", "changed", "changed", "gone"]
