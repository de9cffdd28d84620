import codecs
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_tui.state.repo.merge import carry_over
from ctx_tui.state.repo.text import Lines, decode, safe
from ctx_tui.state.repo.times import parse_time

PIECES = [b"a", b"| x |", b"\n", b"\r\n", b"\r", b"\xe9", "é".encode(), b"\x0c", codecs.BOM_UTF8, b" "]
FILES = st.lists(st.sampled_from(PIECES), max_size=30).map(b"".join) | st.binary(max_size=40)


@given(FILES)
def test_reading_then_writing_changes_no_byte(data):
    assert Lines(data).encode() == data


@given(
    st.lists(
        st.tuples(st.sampled_from([b"a", b"b\xe9", b"| c |"]), st.sampled_from([b"\n", b"\r\n"])), min_size=1
    ),
    st.data(),
)
def test_replacing_a_line_keeps_every_other_byte_and_its_own_ending(parts, data):
    index = data.draw(st.integers(0, len(parts) - 1))
    lines = Lines(codecs.BOM_UTF8 + b"".join(text + end for text, end in parts))
    lines.splice(index, index + 1, ["new"])
    parts[index] = (b"new", parts[index][1])
    assert lines.encode() == codecs.BOM_UTF8 + b"".join(text + end for text, end in parts)


def test_appending_to_a_file_without_a_final_newline_keeps_it_so():
    lines = Lines(b"a\r\nb")
    lines.insert(2, ["c"])
    assert lines.encode() == b"a\r\nb\r\nc"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings_read_alike(encoding):
    assert decode("café – ok\r\n".encode(encoding)) == "café – ok\n"


def test_control_characters_become_visible():
    assert safe("\x1b]0;x\x07 \x9b [/] a\tb") == "␛]0;x␇ � [/] a  b"


@pytest.mark.parametrize(
    "text",
    [
        *("2026-03-14T10:00:00Z", "2026-03-14 10:00", "2026-03-14t10:00:00z", "2026/3/14 10:00:00 UTC"),
        *("2026-03-14T12:00:00+02:00", "14 March 2026 10:00", "Mar 14, 2026 at 10:00 AM", "14.03.2026 10:00"),
        *(
            "3/14/2026 10:00",
            "14/03/2026 10:00",
            "Sat, 14 Mar 2026 10:00:00 GMT",
            "`2026-03-14T10:00:00Z` (about)",
        ),
    ],
)
def test_date_spellings(text):
    assert parse_time(text) == datetime(2026, 3, 14, 10, tzinfo=UTC)


@pytest.mark.parametrize("text", ["unknown", "03/04/2026", "2026-13-01", "", "0001-01-01T00:00:00+09:00"])
def test_unclear_dates_are_not_guessed(text):
    assert parse_time(text) is None


@given(st.integers(0, 9), st.integers(0, 9))
def test_edits_to_different_lines_merge_and_to_the_same_line_conflict(ours, theirs):
    def version(changes):
        return "".join(f"{changes.get(n, n)}\n" for n in range(10)).encode()

    merged = carry_over(version({}), version({ours: "ours"}), version({theirs: "theirs"}))
    assert merged == (None if ours == theirs else version({ours: "ours", theirs: "theirs"}))


def test_records_appended_at_one_place_stay_whole():
    def notes(*names):
        return ("".join(f"- CLAIM: {name}\n  REREAD: REQUIRED\n" for name in names) + "END\n").encode()

    assert carry_over(notes("a"), notes("a", "ours"), notes("a", "theirs")) == notes("a", "theirs", "ours")
