import re
import shlex

import pytest

from support import reference
from support.repo import PROJECT


def test_the_generated_references_are_current():
    for path, text in reference.pages():
        assert path.read_text() == text, "run tests/support/reference.py"


@pytest.mark.parametrize(
    "page", ["README.md", "docs/boards.md", "docs/gate.md", "docs/knowledge.md", "docs/large.md"]
)
def test_the_commands_shown_run(repo, page):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (PROJECT / page).read_text())
    lines = [shlex.split(line, comments=True) for block in blocks for line in block.split("\n")]
    commands = [words[1:] for words in lines if words[:1] == ["ctx-tui"] and words[1:]]
    assert commands
    for words in commands:
        repo.ctx(*words, *(["--yes"] if words[0] == "agent" else []))


def test_links_lead_somewhere():
    for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
        targets = re.findall(r"\]\(([^)#]+)", page.read_text())
        assert [target for target in targets if not (page.parent / target).exists()] == []
