import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_tui.state.repo.json_edit import edited, load

TEXT = st.sampled_from(["a", "b", "é", "//", "/* x */", '"', "http://x", "]"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=8,
)
SETTINGS = st.dictionaries(TEXT, VALUES, max_size=4)


@given(SETTINGS, SETTINGS, st.sampled_from([None, 2, "\t"]), st.sampled_from(["", " // x, y", " /* } */"]))
def test_any_change_reads_back(before, after, indent, comment):
    text = "".join(f"{line}{comment}\n" for line in json.dumps(before, indent=indent).split("\n"))
    assert load(text, comments=True) == before
    assert json.dumps(load(edited(text, after), comments=True), sort_keys=True) == json.dumps(
        after, sort_keys=True
    )


@pytest.mark.parametrize(
    "text",
    [
        '{\n    "a": ["one"], // why\n    "b": 1.50\n}\n',
        '// top\n{\n\t/* first */\n\t"a": {"x": "\\u00e9"}\n}\n',
        '{\n  "a": {\n    "x": 1\n  }\n  // last\n}\n',
        '{"a":1}',
        "{}\n",
    ],
)
def test_what_is_added_can_be_taken_out_again_byte_for_byte(text):
    before = load(text, comments=True)
    assert edited(edited(text, before | {"ours": {"x": [1]}}), before) == text
