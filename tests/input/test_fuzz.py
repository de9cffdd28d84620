"""Each parser of ours, on sound text with random edits. `--hypothesis-profile=long` searches for longer."""

import json
import shlex
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ctx_tui.state.boards import board, ticket_edit
from ctx_tui.state.boards.install import BoardRules, parse_rules
from ctx_tui.state.boards.markup import Outline, unescape
from ctx_tui.state.boards.record import format_record, read_records
from ctx_tui.state.boards.table import format_row, read_row
from ctx_tui.state.boards.ticket import parse_ticket
from ctx_tui.state.code.citation import parse_citation, parse_evidence, parse_link
from ctx_tui.state.code.evidence import check_evidence, pin_evidence
from ctx_tui.state.code.pin import Pin, State
from ctx_tui.state.code.pins import check
from ctx_tui.state.docs.layer import BEGIN, END, Page
from ctx_tui.state.docs.reading import read_lines
from ctx_tui.state.docs.stamps import set_keys, watched
from ctx_tui.state.gate.attestation import parse_attestation
from ctx_tui.state.gate.forbidden import command_objection
from ctx_tui.state.policy.store import after_directive, engine_of
from ctx_tui.state.repo import config
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.text import Lines, one_line
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.shell.parse import TooLarge, parse
from ctx_tui.state.shell.readonly import why_not_read_only
from ctx_tui.state.shell.wrappers import every_command
from ctx_tui.state.shell.writes import written_paths
from support import boards
from support.agent import Agent, denial
from support.repo import ATTESTATION

SIGNS = [*"|`*#-:<>()[]{}\\/\"'$&;=!@.,%~ \t\n\r\0\x0c\x85\xa0\ufeff²٣İé", "\n\n", "  ", "..", "9" * 30]
MARKUP = [
    *("<!--", "-->", "\n```\n", "\n---\n", "\n## Notes\n", "\n## Metadata\n", "\n- ", "\n  - ", "\n|"),
    *("\n<!-- END USER-DEFINED -->\n", "\n<!-- BEGIN MANAGED -->\n", "\n<<<<<<< a\n", "\n  EVIDENCE: "),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "\n  ANSWERS: ", "DECISION", "BLOCKER", "done"),
]
NOTES = boards.note("BLOCKER", rest="  EVIDENCE:\n  - app/tax.py:4-5\n  SCORE_0_TO_10: 8\n") + boards.note()
TICKET = boards.ticket("review", NOTES) + "## Artifact Links\n- ARTIFACT_PATHS:\n  - `artifacts/a`\n"
ALERT = f"- NEW MESSAGE for helper_1 (from helper_2, {boards.WHEN})\n"
ROSTER = boards.line(["helper_1", "codex", boards.WHEN, boards.WHEN, "active"])
FILES = {
    boards.ATTENTION: boards.attention(boards.row(status="review") + boards.row("other"), ALERT),
    boards.MAILBOX: boards.mailbox(ROSTER, boards.message()),
    boards.ARTIFACTS: boards.artifacts(boards.artifact("artifacts/a")),
    f"context_compass/{boards.ticket_path('retry')}": TICKET,
}
DOC = (
    f"---\nslate_doc: modules\nslate_watches:\n  - app/**\n---\n# Map\n{BEGIN}\n- a\n{END}\n"
    "- `tax.rate` and [tax](app/tax.py#L4)\n\n| a |\n|---|\n| app/tax.py:4 |\n"
)
USER_TEXT = st.lists(st.sampled_from([*SIGNS, *MARKUP, "word", "TYPE: X"]), max_size=40).map("".join)


def edited(*samples, words=MARKUP):
    """One of the samples, with a few stretches replaced."""

    def apply(text, edits):
        for place, length, new in edits:
            at = place * 7919 % (len(text) + 1)
            text = text[:at] + new + text[at + length :]
        return text

    new = st.sampled_from([*SIGNS, *words, ""]) | st.text(max_size=2)
    edit = st.tuples(st.integers(0, 5000), st.sampled_from([0, 0, 0, 1, 1, 3, 20, 200]), new)
    return st.builds(apply, st.sampled_from(samples), st.lists(edit, max_size=8))


def fewer(times):
    return settings(max_examples=settings().max_examples // times)


def is_kept(old, new):
    rest = iter(new)
    return all(line in rest for line in old)


@given(edited(*list(FILES.values())[:3]))
def test_each_cell_of_a_board_is_found_where_it_is_said_to_be(text):
    parsed = board.Board.parse("", text.encode())
    for section in board.SECTIONS:
        assert all(0 <= r.start < r.stop <= len(parsed.lines) for r in parsed.records(section))
        for row in parsed.table(section).rows if section.columns else ():
            for name, (start, stop) in row.spans.items():
                written = parsed.lines[row.index][start:stop]
                assert unescape(written.strip().replace("\\|", "|")) == row.cells[name]


@given(st.lists(USER_TEXT, min_size=3, max_size=3))
def test_any_cells_read_back(texts):
    cells = {name: one_line(text.replace("\0", "")) for name, text in zip("abc", texts, strict=True)}
    assert read_row(format_row("abc", cells), 0, "abc").cells == cells


@fewer(8)
@given(st.data())
def test_no_board_or_ticket_breaks_a_command(repo, data):
    for path, text in FILES.items():
        repo.write(path, data.draw(edited(text)))
    assert repo.status()["schema"] == 1
    for command in (
        "ticket accept retry",
        "ticket answer retry Yes",
        "board repair",
        "mail read --as helper_1",
    ):
        repo.ctx(*command.split(), "--check", code=None)
    for command in ("board migrate --check", "ticket park retry --check", "ticket show retry", "onboard"):
        repo.ctx(*command.split(), code=None)


@given(edited(TICKET), USER_TEXT)
@example(f"<!--{TICKET}", "-->")
@example("# T\n- Status: review\n## Metadata\n", "")
def test_a_note_added_to_any_sound_ticket_is_read_and_moves_no_line(text, claim):
    before, lines = parse_ticket("tickets/a.md", text.encode()), Lines(text.encode())
    if not before.damage:
        old = list(lines.text)
        ticket_edit.add_note(lines, {"DATETIME": boards.WHEN, "TYPE": "RISK", "CLAIM": f"New {claim}"}, 110)
        after = parse_ticket("tickets/a.md", lines.encode())
        assert [note.type for note in after.notes].count("RISK") == 1 and not after.damage
        assert is_kept(old, lines.text) and after.status == before.status


@given(USER_TEXT, st.lists(USER_TEXT, max_size=3))
def test_any_record_reads_back(claim, evidence):
    claim, *evidence = (one_line(f"a {text}".replace("\0", "")) for text in (claim, *evidence))
    outline = Outline(
        format_record({"TYPE": "FACT", "CLAIM": claim, "EVIDENCE": evidence, "NEXT": "b"}, wrap=40)
    )
    [record] = read_records(outline.record_lines(range(len(outline.lines))))
    assert (record.get("claim"), record.items("evidence"), record.get("next")) == (claim, evidence, "b")


@fewer(4)
@given(st.data())
def test_no_stored_record_breaks_a_command(stored, data):
    repo, records = stored
    path = data.draw(st.sampled_from(sorted(records)))
    repo.write(path, json.dumps(data.draw(reshaped(json.loads(records[path])))))
    try:
        assert repo.status()["schema"] == 1
        key = next(name for name in records if "proposals" in name).rpartition("/")[2][:-5]
        for command in (f"proposal show {key}", f"proposal approve {key} --check", "onboard", "undo --check"):
            repo.ctx(*command.split(), code=None)
    finally:
        repo.write(path, records[path])


@pytest.fixture
def stored(repo):
    repo.write("README.md", "`tax.rate` is in `app/tax.py:4-5`.\n")
    repo.propose()
    repo.request()
    for command in ("gate ask Which?", "docs mark README.md"):
        repo.ctx(*command.split())
    repo.ctx("policy", "apply", "prohibit run git push", "--yes")
    repo.append("app/tax.py", "# Edited, so that the pins are compared.\n")
    return repo, {str(path): path.read_text() for path in (repo.root / ".ctx").rglob("*.json")}


ODD_VALUES = st.sampled_from(
    [
        None,
        True,
        -1,
        0,
        2,
        10**30,
        0.5,
        "",
        "a",
        "\0",
        "\ud800",
        "..",
        "/",
        "a" * 5000,
        [],
        [""],
        [[]],
        {},
        {"a": 1},
    ]
)


@st.composite
def reshaped(draw, value):
    """The JSON value with one part of it replaced."""
    if not (value and isinstance(value, (dict, list))) or draw(st.integers(0, 9)) == 9:
        return draw(ODD_VALUES)
    copy = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy[key] = draw(reshaped(value[key]))
    return copy


@given(edited(DOC))
def test_a_key_set_in_any_sound_frontmatter_reads_back(text):
    lines = Lines(text.encode())
    page = Page(lines.text)
    assert all(
        1 <= c.start <= c.end <= len(page.lines) for c in read_lines("a.md", page.human_lines()).statements
    )
    assert set(watched(["app/tax.py", "b"], page.watches)) <= {"app/tax.py", "b"}
    if not page.damage:
        set_keys(lines, {"slate_synced_at": "now"})
        assert Page(lines.text).value("slate_synced_at") == "now"
        assert is_kept(page.lines[page.body_start :], lines.text)


YAML = (
    "artifacts:\n  board_path: &a a.md\n  allowed_dispositions: [a, *a]\n"
    "workflow:\n  ticket_microcycle:\n    minimum_note_score: 7\n"
)
TOML = 'format = 1\n[gate]\nmode = "observe"\n[docs]\ninclude = ["a", "b"]\n'


@given(
    edited(YAML, words=["!!int ", "!!bool ", "!!timestamp ", "!!set ", "<<: ", "? ", "*a", "2026-13-01"]),
    edited(TOML),
)
def test_settings_are_read_or_refused(yaml, toml):
    for parser, text, kind in ((parse_rules, yaml, BoardRules), (config.parse, toml, config.Config)):
        try:
            assert isinstance(parser("", text.encode()), kind)
        except BadFile as error:
            assert str(error).endswith(".") and error.line >= 1


CITATIONS = (
    "app/tax.py:4-5",
    "tax.rate",
    "app/tax.py::rate",
    "[a](app/tax.py#L4-L5)",
    "`Cart::total()` b",
    "app/",
)


@pytest.fixture
def tree(repo):
    return Checkout(repo.root)


@given(edited(*CITATIONS, words=["::", "crate", "prototype", "#L", ":0", "../", ".git/", "%00", "a" * 300]))
def test_a_citation_is_refused_or_pins_something_inside_that_holds(tree, text):
    assert all(
        c is None or c.path or c.symbol
        for c in (parse_citation(text), parse_link(text), parse_evidence(text))
    )
    verdict = check_evidence(tree, text, [""])
    assert verdict is None or not verdict.holds
    try:
        pin = pin_evidence(tree, text, [""])
    except Refusal:
        return
    assert tree.real(pin.path) and check(tree, pin).state is State.UNCHANGED
    assert check(tree, Pin.from_line(one_line(pin.to_line()))).state is State.UNCHANGED


DIRECTIVES = (
    "use a instead of b",
    "prohibit run git push",
    "prohibit edit src/**",
    "set premise a",
    "remove policy b",
)


@given(st.lists(edited(*DIRECTIVES, words=[" use ", " instead of ", " and ", "RUN"]), max_size=3))
def test_directives_are_refused_or_leave_a_state_that_loads(texts):
    policies = after_directive([], "use b")
    for text in texts:
        with suppress(Refusal):
            policies = after_directive(policies, text, repair=True)
    engine = engine_of(policies)
    assert len(engine.policies) + bool(engine.premise) == len({p.path for p in policies}) == len(policies)


@given(edited(ATTESTATION))
def test_an_attestation_is_complete_only_if_it_says_so(text):
    assert "COMPLETE" in text.upper() or not parse_attestation(text).complete


LINES = (
    "cat <<END | sed -n '1,2p' 2>&1\n$(ls) ${a:-b}\nEND",
    "(cd a && find . -exec grep x {} +); echo \"$((1+2))\" `pwd` $'a'",
    "env A=1 timeout 5 bash -c 'git -C a log | xargs -n1 wc' > /dev/null",
    "cp -t a b*; git clean -x; for f in a; do uv run python -m a; done",
)


@given(edited(*LINES, words=["$(", "${", "<<", "<(", " -c ", "eval ", " -exec ", "''"]))
def test_no_shell_line_hides_a_write_before_it(line):
    assert isinstance(why_not_read_only(line), str) and why_not_read_only(f"rm x\n{line}")
    with suppress(TooLarge):
        commands = every_command(f"rm x\n{line}", lenient=True)
        assert command_objection(commands, ["git push", "rm"])
        assert list(written_paths(commands, "/nowhere"))[:1] == ["/nowhere/x"]


@given(st.lists(USER_TEXT, max_size=4))
def test_quoted_words_read_back(words):
    [command] = parse(shlex.join(["echo", *words]))
    assert command.words[1:] == words and not any(word.expands for word in command.words)


@pytest.fixture
def gated(repo):
    repo.ctx("agent", "enable", "all", "--yes")
    return repo


@fewer(2)
@given(st.sampled_from(["claude", "codex", "gemini", "cursor", "copilot"]), st.data())
def test_no_payload_crashes_the_hook_or_lets_an_uncertified_write_through(gated, host, data):
    agent = Agent(gated, host)
    event = data.draw(
        st.sampled_from(["tool", "tool", "result", "prompt", "PermissionRequest", "BeforeModel"])
    )
    tool = agent.words[data.draw(st.sampled_from(["shell", "write"]))]
    call = {"tool_name": tool, "tool_input": {"command": "touch a", "file_path": "a"}, "prompt": "Hello"}
    sound = json.loads(agent.payload(event, **call, llm_request={"messages": ["a"]}))
    payload = data.draw(reshaped(sound))
    done = gated.ctx("hook", host, stdin=json.dumps(payload))
    answer = json.loads(done.out or "{}")
    same_event = isinstance(payload, dict) and payload.get("hook_event_name") == sound["hook_event_name"]
    assert done.err == "" and (denial(answer) or not (event == "tool" and same_event))
