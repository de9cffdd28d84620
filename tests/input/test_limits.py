"""Past a limit we refuse and say which, and the rest keeps working. Within it, awkward text is still read."""

import json

import pytest

from ctx_tui.state.boards.board import ACTIVE, Board
from ctx_tui.state.boards.install import parse_rules
from ctx_tui.state.boards.ticket import parse_ticket
from ctx_tui.state.docs.reading import read_lines
from ctx_tui.state.docs.stamps import watched
from ctx_tui.state.repo import change, config, plan, records
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.merge import carry_over
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import MAX_LINE, MAX_LINES, MAX_TEXT, excess
from ctx_tui.state.shell.readonly import why_not_read_only
from support import boards
from support.agent import Agent

MEGABYTE = 1_000_000
PAST = {
    "line": ("| " * MEGABYTE + "\n", "20,000 characters"),
    "lines": ("\n" * MAX_LINES, "100,000 lines"),
    "text": (("a" * 999 + "\n") * 4100, "4,000,000 characters"),
}


def test_the_limits_on_text_are_exact():
    full = ["a" * MAX_LINE] * (MAX_TEXT // MAX_LINE)
    assert not excess(full) and not excess([""] * MAX_LINES)
    assert excess([*full, "a"]) and excess([""] * (MAX_LINES + 1)) and excess(["a" * (MAX_LINE + 1)])


@pytest.mark.parametrize("limit", PAST)
@pytest.mark.parametrize("kind", ["board", "ticket"])
def test_a_board_or_ticket_past_a_limit_is_named_and_not_written(repo, kind, limit):
    ticket, (text, said) = boards.install(repo, "review"), PAST[limit]
    repo.append(path := boards.ATTENTION if kind == "board" else ticket, text)
    repo.ctx("proposal", "new", "--title", "A", "--text", "B", "--evidence", "tax.rate")
    status, before = repo.status(), repo.files()
    [problem] = [p for p in status["problems"] if p["code"] == "damaged"]
    assert problem["path"] == path and said in problem["message"] and len(status["proposals"]) == 1
    assert len(status["attention"]) == (kind == "ticket" or limit == "line")
    for command in ("accept retry --yes", "status retry blocked --reason Why"):
        assert said in repo.ctx("ticket", *command.split(), code=1).err
    assert repo.files() == before


def test_a_file_past_the_size_limit_is_not_read(repo):
    with open(repo.root / boards.install(repo), "ab") as ticket:
        ticket.truncate(33 << 20)
    status = repo.status()
    assert len(status["attention"]) == 1 and any("over 32 MB" in p["message"] for p in status["problems"])


def test_long_lines_in_a_fence_and_inline_images_are_within_the_limits(repo):
    extra = f"```\n{'[' * MEGABYTE}\n```\n![a](data:image/png;base64,{'A' * 100_000})\n"
    repo.append(boards.install(repo), extra)
    repo.write("README.md", f"`tax.rate` is 20.\n\n{extra}")
    repo.commit()
    repo.ctx("ticket", "note", "retry", "--type", "PLAN", "--claim", "word " * 10_000)
    assert "damaged" not in repo.problem_codes() and repo.doc("README.md")["status"] == "fresh"


@pytest.mark.parametrize(
    "command",
    [
        ("ticket", "note", "retry", "--type", "PLAN", "--claim", "{}"),
        ("ticket", "new", "{}"),
        ("mail", "send", "--to", "a", "{}"),
        ("policy", "apply", "use {}", "--yes"),
    ],
)
def test_we_write_nothing_that_we_would_refuse_to_read(repo, command):
    boards.install(repo)
    before = repo.files()
    assert "20,000 characters" in repo.ctx(*(w.format("a" * 20_001) for w in command), code=1).err
    assert repo.files() == before


def test_an_attestation_past_its_limit_is_refused(repo):
    assert "huge" in repo.ctx("gate", "request", stdin="a\n" * MEGABYTE, code=1).err


@pytest.mark.parametrize(
    ("start", "unit"),
    [
        *(("<!-- BEGIN MANAGED: a", " "), ("|", "-"), ("|", "|"), ("|", "`|`"), ("|", "ticket|")),
        *(("- NEW MESSAGE for ", " (from "), ("- NEW MESSAGE for a (from ", ", ")),
    ],
)
def test_a_line_made_for_backtracking_hides_no_row(start, unit):
    line = f"{start}{unit * ((MAX_LINE - 30) // len(unit))}x\n"
    board = Board.parse("", boards.attention(boards.row() + line * 3).encode())
    assert board.table(ACTIVE).rows[0].cells == boards.cells() and not board.unread


def test_a_ticket_of_endless_headings_or_wrapped_lines_is_read():
    wrapped = "    more\n" * 20_000
    text = f"# T\n- Owner: a\n{wrapped}" + "## Notes\n" * 20_000 + f"- CLAIM: a\n{wrapped}"
    ticket = parse_ticket("tickets/a.md", text.encode())
    assert ticket.metadata["owner"] == ticket.notes[0].claim == "a" + " more" * 20_000


def test_edits_at_both_ends_of_a_long_repetitive_file_merge():
    def version(first, middle, last):
        notes = [f"- CLAIM: {n}\n  REREAD: REQUIRED\n\n" for n in range(10_000)]
        return "".join([first, *notes[:5000], middle, *notes[5000:], last]).encode()

    merged = carry_over(version("a\n", "", ""), version("b\n", "", "c\n"), version("a\n", "d\n", ""))
    assert merged == version("b\n", "d\n", "c\n")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        *PAST.values(),
        (">" * 1000 + " `app/gone.py`\n", "nested too deeply in line 3"),
        ("[\n" * 50_001, "50,000 square brackets"),
    ],
    ids=[*PAST, "nesting", "brackets"],
)
def test_a_doc_past_a_limit_is_never_fresh_and_the_others_are_checked(repo, text, said):
    repo.write("README.md", f"`tax.rate` is 20.\n\n{text}")
    repo.write("docs/a.md", "`tax.rate` is 20.\n")
    repo.commit()
    docs = {doc["path"]: doc for doc in repo.json("docs", "status")}
    assert docs["README.md"]["status"] == "needs-verification" and said in docs["README.md"]["reason"]
    assert docs["docs/a.md"]["status"] == "fresh"


def test_a_claim_is_found_at_any_depth_that_is_not_refused():
    assert all(read_lines("a.md", [f"{'> ' * depth}`app/tax.py`"]).statements for depth in range(40))
    assert all(read_lines("a.md", [f"{'- ' * depth}`app/tax.py`"]).statements for depth in range(20))
    for line in ("> " * 40, "- " * 20, "- " * 21, "> " + "- " * 20):
        with pytest.raises(Refusal, match="nested too deeply"):
            read_lines("a.md", [f"{line}`app/tax.py`"])


def test_runs_of_stars_in_a_watch_mean_what_two_do():
    paths = ["a/" * 30 + "b.py", "a/" * 30 + "b.txt"]
    for watch in ("*" * 40 + ".py", "**/" * 40 + "*.py", "*" * 40 + "/b.py"):
        assert watched(paths, [watch]) == paths[:1]


def test_json_is_read_to_the_nesting_limit_and_no_further():
    def nested(depth):
        return b'{"format": 1, "a": ' + b"[" * (depth - 1) + b"]" * (depth - 1) + b"}"

    assert records.load(nested(100))["format"] == 1
    for depth in (101, 900, MEGABYTE):
        with pytest.raises(BadFile, match="nested too deeply"):
            records.load(nested(depth))


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
SETTINGS = {
    "yaml flow": (parse_rules, "[" * 100_000 + "]" * 100_000, "nested too deeply|nesting depth"),
    "yaml block": (parse_rules, "- " * 100_000, "nested too deeply"),
    "yaml aliases": (parse_rules, f"{ALIASES}artifacts: {{allowed_dispositions: *a59}}", "50,000 values"),
    "yaml size": (parse_rules, "#" * MEGABYTE, "over 256 KB"),
    "toml array": (config.parse, "a = " + "[" * 100_000, "nested too deeply"),
    "toml closed array": (config.parse, "a = " + "[" * 101 + "]" * 101, "nested too deeply"),
    "toml key": (config.parse, "a." * 100_000 + "a = 1", "nested too deeply"),
    "toml inline key": (config.parse, "b = {" + "a." * 100_000 + "a = 1}", "nested too deeply"),
    "toml table": (config.parse, "[" + "'a'." * 50_000 + "a]", "nested too deeply"),
    "toml size": (config.parse, "#" * MEGABYTE, "over 256 KB"),
}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings_past_a_limit_are_refused(name):
    parser, text, said = SETTINGS[name]
    with pytest.raises(BadFile, match=said):
        parser("", text.encode())


COMMANDS = {
    "length": ("echo " + "a" * MEGABYTE, "1,000,000 characters"),
    "words": ("ls" + " a" * 20_000, "20,000 words"),
    "commands": (";" * 20_001, "20,000 words"),
    "expansions": ('echo "' + "$a" * 20_001 + '"', "20,000 words"),
    "brackets": ("(" * 41 + "ls" + ")" * 41, "nested too deeply"),
    "substitutions": ("echo $(" * 41 + "ls" + ")" * 41, "nested too deeply"),
    "in a here-document": ("cat <<A\n" + "$(" * 41 + "\nA", "nested too deeply"),
    "wrappers": ("nice " * 41 + "ls", "nested too deeply"),
    "find in find": ("find " + "-exec find " * 35, "20,000 words"),
    "pattern": ("rm " + "*/" * 1500, "nested too deeply"),
}


def test_a_command_past_a_limit_is_denied_even_to_a_certified_agent(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent, observed = Agent(repo).certified(), Agent(repo, env={"CTX_GATE": "observe"})
    for name, (line, said) in COMMANDS.items():
        refusal = agent.shell(line)
        assert said in refusal and "Split it up" in refusal, name
    assert not observed.shell(line) and not agent.shell("cat > a <<END\n" + "some text\n" * 90_000 + "END")


@pytest.mark.parametrize(
    "line",
    [
        "# a\n" * 19_000,
        "awk " + "print" * 150_000,
        "(" * 39 + "ls" + ")" * 39,
        "nice " * 40 + "ls",
        "(ls);" * 100,
    ],
    ids=range(5),
)
def test_a_command_within_the_limits_is_classified(line):
    assert why_not_read_only(line) == ""


@pytest.mark.parametrize("depth", [900, 100_000])
def test_a_deeply_nested_payload_is_denied(repo, depth):
    repo.ctx("agent", "enable", "claude", "--yes")
    payload = Agent(repo).payload("tool", tool_name="mcp__ctx__note", tool_input={"a": "DEEP"})
    answer = repo.ctx("hook", "claude", stdin=payload.replace('"DEEP"', "[" * depth + "]" * depth)).out
    assert json.loads(answer)["hookSpecificOutput"]["permissionDecision"] == "deny"


@pytest.mark.parametrize("text", ["a = " * 3000 + "1", "a = " + "[" * 3000 + "]" * 3000], ids=range(2))
def test_deeply_nested_code_can_be_cited(repo, text):
    repo.append("app/tax.py", f"{text}\n")
    assert repo.json("proposal", "approve", repo.propose(evidence="tax.rate"), "--yes")["written"]


def test_code_nested_past_the_limit_is_never_taken_as_unchanged(repo):
    key = repo.propose(evidence="tax.rate")
    repo.append("app/tax.py", "a = " + "[" * 6000 + "]" * 6000 + "\n")
    assert "over 5,000 levels" in repo.ctx("proposal", "approve", key, "--yes", code=1).err


def test_an_undo_note_larger_than_any_file_is_undone_and_in_time_dropped(repo, monkeypatch):
    monkeypatch.setattr(plan, "MAX_FILE_BYTES", 2000)
    monkeypatch.setattr(change, "UNDO_DEPTH", 2)

    def write(data):
        context = repo.context()
        (draft := context.draft()).write(repo.root / "a.txt", data)
        change.apply(context.workspace, draft.plan("a", "A"))

    for letter in b"abcd":
        write(bytes([letter]) * 2000)
    repo.ctx("undo", "--yes")
    repo.ctx("undo", "--yes")
    assert repo.read("a.txt") == "b" * 2000 and "nothing to undo" in repo.ctx("undo", "--yes", code=1).err
    repo.write("a.txt", "a" * 2001)
    with pytest.raises(Refusal, match="too large to undo"):
        write(b"")
