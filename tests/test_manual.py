import re
import shlex

import pytest

from ctx_tui.state.access import Who, who_may_type
from support import reference
from support.repo import PROJECT, Repo, until
from support.tmux import tmux_server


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


def test_the_first_day_ends_with_the_work_landed_and_nothing_left_over(repo):
    blocks = re.findall(r"(?s)```sh\n(.*?)```", (PROJECT / "docs/first-day.md").read_text())
    with tmux_server(repo) as server:
        for program, *words in map(shlex.split, "".join(blocks).splitlines()):
            if program == "git":
                repo.git(*words)
                continue
            consent = ["--yes"] if who_may_type(words) is Who.HUMAN else []
            repo.ctx(*words, *consent, env=server.env)
            if words[:2] == ["agent", "start"]:
                until(lambda: repo.inbox() and repo.inbox()[0][0] == "finished")
                Repo(repo.root.with_name("shop.worktrees") / "round_totals").replace(
                    "app/tax.py", "500", "600"
                )
    assert repo.git("show", "--name-only", "--format=", "HEAD~") == "app/tax.py"
    assert repo.git("status", "--porcelain") == ""


def test_links_lead_somewhere():
    for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
        targets = re.findall(r"\]\(([^)#]+)", page.read_text())
        assert [target for target in targets if not (page.parent / target).exists()] == []


def test_links_to_headings_find_them():
    for page in (PROJECT / "README.md", *(PROJECT / "docs").glob("*.md")):
        for target, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", page.read_text()):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target if target else page).read_text())
            slugs = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            assert anchor in slugs, f"{page.name} links to {target}#{anchor}"
