"""The parsers behind the index, sections and the graph take any text."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from ctx_tui.state.code.imports import ImportResolver
from ctx_tui.state.docs.section_index import parse_index
from ctx_tui.state.docs.sections import indexed_lines, sections_of
from ctx_tui.state.extensions import File
from ctx_tui.state.extensions.registry import Extension
from ctx_tui.state.index.declarations import Declarations
from ctx_tui.state.index.extractors import Documents, Manifests
from ctx_tui.state.packs.excerpts import excerpts
from ctx_tui.state.repo.records import BadFile
from ctx_tui.state.repo.tree import Checkout
from support.repo import PROJECT

PIECES = [
    *(
        "\n",
        "\n",
        "\n\n",
        " ",
        "    ",
        "\t",
        "a",
        "B",
        ".",
        "..",
        "/",
        "::",
        "{",
        "}",
        "(",
        ")",
        ",",
        ";",
        '"',
        "*",
        "é",
    ),
    *(
        "import ",
        "from ",
        "use ",
        "mod ",
        "class ",
        "def ",
        "fn ",
        "func ",
        "super",
        "crate",
        "#include ",
        "/*",
        "*/",
    ),
    *(
        "# ",
        "## ",
        "```",
        "| ",
        "lines",
        "1-2",
        "content_sha256",
        "<!-- BEGIN ENTRY: a -->",
        "<!-- END ENTRY -->",
    ),
    *(
        "[project]\n",
        "[dependencies]\n",
        "dependencies = ",
        "[",
        "]",
        "=",
        "1",
        '{"dependencies":',
        "x" * 900,
    ),
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
PATHS = [
    "a.py",
    "B/a.ts",
    "src/a.rs",
    "src/lib.rs",
    "a.go",
    "B.java",
    "a.h",
    "a.md",
    "pyproject.toml",
    "Cargo.toml",
    "package.json",
]


@given(TEXTS)
def test_built_in_ports_give_sound_output_and_excerpts_are_real_lines(text):
    resolver, lines = ImportResolver(Checkout(PROJECT), PATHS), text.split("\n")
    for path in PATHS:
        file = File(path, text)
        for extractor in (Manifests(), Documents()):
            Extension("built-in", extractor).extract(file)
        names = Extension("built-in", Declarations()).analyze(file).imports
        assert {resolver.target(path, name) for name in names if name} <= {"", ".", *PATHS}
        pieces = sorted(excerpts(path, lines, {"a": 1}), key=lambda piece: piece.start)
        assert all(piece.text == "\n".join(lines[piece.start - 1 : piece.end]) for piece in pieces)
        assert len({n for p in pieces for n in range(p.start, p.end + 1)}) == sum(
            p.end - p.start + 1 for p in pieces
        )


@given(TEXTS)
def test_sections_lie_within_their_document(text):
    lines, index = indexed_lines(text.encode()), parse_index("a_index.md", text.encode())
    with suppress(BadFile):
        assert all(1 <= section.start <= section.end <= len(lines) for section in sections_of(lines))
    assert index is None or "content_sha256" in index.proof
