from collections import Counter

import pytest

from support import boards
from support.boards import ATTENTION, MAILBOX, WHEN, attention, cells, line, note, row
from support.oracles import compass
from support.repo import Repo, shared


def rows_of(repo, content):
    repo.write(ATTENTION, content)
    return [{name: found[name] for name in boards.COLUMNS} for found in repo.status()["attention"]]


def test_the_real_sample_has_the_counts_of_its_readme(repo):
    repo.copy_in(shared("samples/melder/context_compass"), "context_compass")
    status = repo.status()
    counted = {
        name: len(status[name])
        for name in ("attention", "closed", "alerts", "messages", "agents", "artifacts", "cleared")
    }
    assert counted == {
        "attention": 7,
        "closed": 12,
        "alerts": 2,
        "messages": 2,
        "agents": 5,
        "artifacts": 12,
        "cleared": 4,
    }
    assert Counter(agent["status"] for agent in status["agents"]) == {"active": 3, "departed": 2}
    notes = [(len(t["notes"]), sum(len(n["evidence"]) for n in t["notes"])) for t in status["tickets"]]
    assert notes == [(13, 49), (6, 13), (5, 19)]
    assert sorted(item["title"] for item in status["inbox"]) == sorted(
        row["work_item"] for row in status["attention"]
    )


@pytest.mark.parametrize("version", ["2.15.1", "2.19.3"])
def test_a_fresh_install_has_empty_boards_and_no_problems(repo, version):
    compass(repo, version, "init")
    status = repo.status()
    assert [name for name, value in status.items() if value] == ["schema"]


CLEAN = attention(row("a") + row("b"))
SPELLINGS = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "mixed line ends": CLEAN.replace("|\n", "|\r\n"),
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "no regions": attention(row("a") + row("b"), regions=False),
    "unnamed regions": CLEAN.replace(": active_items", ""),
    "tight rule": CLEAN.replace("| --- ", "|:-:"),
    "letter case": CLEAN.replace("Active Items", "ACTIVE items")
    .replace("work_item", "Work Item")
    .replace("in_progress", "In Progress"),
    "split by blanks and prose": attention(
        f"{row('a')}\nSome prose | with a pipe.\n- a bullet\n(an aside)\n<!-- {row('no')} -->\n{row('b')}"
    ),
    "prose ahead of the header": CLEAN.replace(
        "\n| work_item | status | mode", "\nRead this first.\n\n| work_item | status | mode"
    ),
    "fenced example": attention(f"{row('a')}```\n{row('no')}```\n{row('b')}"),
    "reordered columns": attention(
        "".join(line(reversed(cells(n).values())) for n in "ab"), columns=boards.COLUMNS[::-1]
    ),
    "no outer pipes": attention(row("a")[2:-3] + "\n" + row("b")),
    "decorated names": attention(row("a", work_item="**a**") + row("b", work_item="`b`")),
    "trailing spaces": CLEAN.replace("\n", "  \n"),
}


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_board_as_people_save_it_reads_like_a_clean_one(repo, name):
    assert rows_of(repo, SPELLINGS[name]) == [cells("a"), cells("b")]
    assert not repo.problem_codes() & {"damaged", "short-row", "unreadable"}


@pytest.mark.parametrize("column", ["next", "outcome", "exit_signal", "blocker"])
@pytest.mark.parametrize(
    "text", ["Run `a | b` now.", "Take a|b.", "Pipe a \\| b.", "Try this | or that | or so."]
)
def test_a_pipe_inside_a_cell_stays_in_that_cell(repo, column, text):
    assert rows_of(repo, attention(row(**{column: text}))) == [cells(**{column: text.replace("\\", "")})]


def test_a_missing_column_reads_as_empty(repo):
    kept = {name: text for name, text in cells().items() if name != "agent_name"}
    assert rows_of(repo, attention(line(kept.values()), columns=list(kept), regions=False)) == [
        cells(agent_name="")
    ]


def test_a_cut_row_is_a_problem_with_its_line_and_hides_no_other(repo):
    content = attention(row("a") + "| b | revi\n" + row("c"))
    assert [found["work_item"] for found in rows_of(repo, content)] == ["a", "c"]
    problem = next(problem for problem in repo.status()["problems"] if problem["code"] == "short-row")
    assert (problem["path"], problem["line"]) == (ATTENTION, content.split("\n").index("| b | revi") + 1)


@pytest.mark.parametrize(
    ("content", "cause", "rows"),
    [
        (CLEAN[: CLEAN.index("<!-- END USER-DEFINED: active")], "half-written", 2),
        (attention(f"<<<<<<< HEAD\n{row('a')}=======\n{row('b')}>>>>>>> side\n"), "conflict markers", 2),
        ("", "half-written", 0),
    ],
)
def test_damage_is_named_and_the_file_is_not_written(repo, content, cause, rows):
    assert len(rows_of(repo, content)) == rows
    assert any(cause in problem["message"] for problem in repo.status()["problems"])
    assert cause in repo.ctx("ticket", "new", "More", code=1).err
    assert repo.read(ATTENTION) == content


def test_an_unknown_backend_is_named_and_read_only(repo):
    boards.install(repo, "review")
    repo.write("context_compass/config/context_compass_config.yaml", "work_tracking:\n  backend: jira\n")
    assert "jira" in repo.status()["problems"][0]["message"]
    assert "jira" in repo.ctx("ticket", "accept", "retry", "--yes", code=1).err


def test_swapped_anchor_cells_and_quoted_alerts(repo):
    alerts = f"- Write `- NEW MESSAGE for x (from y, now)` here.\n- NEW MESSAGE for a (from b, {WHEN})\n"
    repo.write(
        ATTENTION,
        attention(alerts=alerts, anchors=line(["old one", "done", "a", WHEN, "Fine.", "tickets/a.md"])),
    )
    status = repo.status()
    assert [alert["to"] for alert in status["alerts"]] == ["a"]
    assert [status["closed"][0][key] for key in ("work_item", "ticket", "closed_at")] == [
        "old one",
        "tickets/a.md",
        WHEN,
    ]


def test_messages_wrap_and_the_commented_example_is_not_one(repo):
    real = boards.message(claim="M0-39. First: [a]\n    NOTE: not a key\n    - nor a list")
    roster = line(["a (lead)", "codex", WHEN, WHEN, "Active (reading the whole tree)"])
    repo.write(
        MAILBOX, boards.mailbox(roster, f"<!--\n{boards.message('example')}-->\n{real}", regions=False)
    )
    status = repo.status()
    assert [message["claim"] for message in status["messages"]] == [
        "M0-39. First: [a] NOTE: not a key - nor a list"
    ]
    assert status["agents"][0]["status"] == "active"


def test_notes_come_oldest_first_with_their_evidence_and_own_keys(repo):
    newest = note("FACT", "Third", "5 March 2026", "  EVIDENCE:\n    - a.py:1-2\n  - b.py\n  OWN_KEY: x\n")
    lower = "- datetime: 2026-03-03\n  type:\n    decision\n  claim: First\n  evidence: c.py:9\n"
    boards.install(repo, notes=newest + note(claim="Second") + lower)
    notes = repo.status()["tickets"][0]["notes"]
    assert [(n["type"], n["claim"], n["evidence"]) for n in notes] == [
        ("DECISION", "First", ["c.py:9"]),
        ("PLAN", "Second", []),
        ("FACT", "Third", ["a.py:1-2", "b.py"]),
    ]
    assert notes[2]["own_key"] == "x"


@pytest.mark.parametrize("start", [".", "app", "context_compass/tickets/tasks"])
def test_the_install_is_found_from_any_folder_with_or_without_git(repo, start):
    boards.install(repo)
    assert len(Repo(repo.root / start).status()["attention"]) == 1
    (repo.root / ".git").rename(repo.root / "was-git")
    assert len(Repo(repo.root / start).status()["attention"]) == 1


def test_an_install_one_folder_down_is_found(repo):
    repo.write(f"codex/{ATTENTION}", CLEAN)
    assert len(repo.status()["attention"]) == 2


def test_looking_writes_nothing_and_takes_no_index_lock(repo):
    boards.install(repo)
    repo.write("README.md", "See `app/tax.py`.\n")
    repo.commit()
    (repo.root / "app/tax.py").touch()
    index = (repo.root / ".git/index").read_bytes()
    for command in (
        ["status"],
        ["docs", "diff"],
        ["onboard"],
        ["ticket", "show", "retry"],
        ["ticket", "accept", "retry", "--check"],
    ):
        repo.ctx(*command)
    assert (repo.root / ".git/index").read_bytes() == index and not (repo.root / ".ctx").exists()
