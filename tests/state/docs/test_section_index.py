import sys

import pytest

from ctx_tui.state.docs.section_index import parse_index
from support.oracles import compass, tool

INDEXER = "context_compass/tools/system_documents/index_document.py"
GUIDE = (
    "# Guide\n\nIntro.\n\n## Set up\n\n```\n## not one\n```\n\n### On a | b\n\tx\n\n#### Deep\n\n## Use "
    "é\nlast"
)
DOCUMENTS = {
    "plain": GUIDE + "\n",
    "unterminated": GUIDE,
    "crlf": GUIDE.replace("\n", "\r\n") + "\r\n",
    "two_titles": "# A\n## Set up\ntext\n# B\n### C\n",
    "entries": (
        '# T\n<!-- BEGIN ENTRY: "Set up" -->\n## x\n<!-- END ENTRY -->\n<!-- BEGIN ENTRY: b -->\n<!-- '
        "END ENTRY: b -->\n"
    ),
}


def test_context_compass_and_we_accept_each_others_indexes(repo):
    compass(repo, "2.19.3", "init")
    for name, text in DOCUMENTS.items():
        doc, index = f"docs/{name}.md", f"docs/{name}_index.md"
        repo.write(doc, text)
        repo.ctx("index", "build", doc)
        ours = parse_index(index, repo.read(index).encode()).sections
        sliced = tool(repo, sys.executable, INDEXER, "--doc", doc, "--slice", "set up")
        assert tool(repo, sys.executable, INDEXER, "--doc", doc, "--check").startswith("OK")
        tool(repo, sys.executable, INDEXER, "--doc", doc)
        assert parse_index(index, repo.read(index).encode()).sections == ours
        assert repo.ctx("index", "slice", doc, "set up").out.partition("\n")[2] == sliced.partition("\n")[2]
        assert not repo.json("index", "build", doc)["written"]


def test_a_stale_index_refuses_slices_shows_in_docs_and_sync_rebuilds_it(repo):
    repo.write("notes/big.md", GUIDE)
    assert "no index" in repo.ctx("index", "slice", "notes/big.md", "Use", code=1).err
    repo.ctx("index", "build", "notes/big.md")
    assert repo.doc("notes/big_index.md")["status"] == "fresh"
    repo.replace("notes/big.md", "last", "lost")
    assert "stale" in repo.ctx("index", "slice", "notes/big.md", "Use", code=1).err
    assert repo.inbox() == [("sync", "notes/big_index.md")]
    repo.ctx("docs", "sync")
    assert (
        repo.inbox() == [] and repo.json("index", "slice", "notes/big.md", "Use")["text"] == "## Use é\nlost"
    )
    assert "3 sections match" in repo.ctx("index", "slice", "notes/big.md", "u", code=1).err
    repo.replace("notes/big_index.md", "| 16-17 |", "| 15-17 |")
    assert "does not open it" in repo.ctx("index", "slice", "notes/big.md", "Use", code=1).err


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Only a title\n", "no sections"),
        ("<!-- BEGIN ENTRY: a -->\n", "never closes"),
        (GUIDE.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_document_that_cannot_be_indexed_is_refused(repo, text, cause):
    repo.write("a.md", text)
    assert cause in repo.ctx("index", "build", "a.md", code=1).err


def test_a_file_that_is_only_named_like_an_index_is_left_alone(repo):
    repo.write("a.md", GUIDE)
    repo.write("a_index.md", "Mine.\n")
    assert "not a section index" in repo.ctx("index", "build", "a.md", code=1).err
    assert {doc["status"] for doc in repo.json("docs", "status")} == {"unchecked"}


def test_the_bundle_holds_the_install_and_context_compass_slices_it(repo):
    compass(repo, "2.19.3", "init")
    name, theirs = "context_compass/mailbox_board.md", "context_compass/tools/build_llm_full.py"
    repo.ctx("index", "bundle")
    assert repo.read(name).strip() in repo.json("index", "slice", "llm_full.md", name)["text"]
    tool(repo, sys.executable, theirs, "--root", "context_compass", "--out", "theirs.md")
    assert repo.read(name).strip() in repo.json("index", "slice", "theirs.md", name)["text"]
    sliced = tool(
        repo, sys.executable, theirs, "--root", "context_compass", "--out", "llm_full.md", "--slice", name
    )
    assert sliced.split("\n")[1] == f"--- START OF FILE: {name} ---" and sliced.endswith(
        f"END OF FILE: {name} ---\n"
    )
    assert "not a bundle" in repo.ctx("index", "bundle", "Makefile", code=1).err
