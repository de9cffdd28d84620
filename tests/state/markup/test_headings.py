import pytest

from ctx_tui.state.docs.outline import outline_of
from ctx_tui.state.markup.formats import format_of


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.md", "# One #\n\n  ## C#\n#hashtag", [("One", 1, 1), ("C#", 2, 3)]),
        ("a.md", "One\n===\n\nTwo\n---\n\n- item\n---", [("One", 1, 1), ("Two", 2, 4)]),
        ("a.md", "---\ntitle: x\n---\n````\n```\n# code\n````\n<!--\n# old\n-->\n# One", [("One", 1, 11)]),
        ("a.rst", "===\nOne\n===\n\nTwo\n~~~\n\nSix\n~~~", [("One", 1, 1), ("Two", 2, 5), ("Six", 2, 8)]),
    ],
)
def test_headings(path, text, expected):
    assert [(h.title, h.level, h.start) for h in format_of(path).headings(text.split("\n"))] == expected


def test_the_outline_has_underlined_and_deep_headings():
    sections = outline_of("a.md", ["# Title", "", "Use", "---", "#### Deep", "text", "## End"])
    assert [(s.name, s.start, s.end) for s in sections] == [
        ("Use", 3, 6),
        ("Use > Deep", 5, 6),
        ("End", 7, 7),
    ]
