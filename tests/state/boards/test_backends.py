import pytest

from support import boards
from support.agent import Agent
from support.oracles import compass
from support.screen import running

CONFIG = "context_compass/config/context_compass_config.yaml"
ISSUES = "context_compass/issue_board.md"
ISSUE = "https://github.com/acme/context_compass/issues/7"
CLAIM_COLUMNS = ["issue", "claim", "owner", "agent_name", "responsibility", "branch_or_pr", "updated_at"]


def claim_row(kind, agent, issue=ISSUE):
    return boards.line([issue, kind, "dana", agent, "Retry logic", "retry-7", boards.WHEN])


def set_claims(repo, *rows):
    repo.write(
        ISSUES,
        "# Issue Board\n" + boards.section("Active Claims", "active_claims", "".join(rows), CLAIM_COLUMNS),
    )


@pytest.fixture
def plugin(repo):
    boards.install(repo, "review")  # its ticket file is left over from before the move
    repo.write(boards.ATTENTION, boards.attention(boards.row(ticket=f"[#7]({ISSUE})")))
    repo.write(
        CONFIG,
        "work_tracking:\n  backend: github_codex_plugin\n"
        "  github_codex_plugin:\n    issues_repository: acme/context_compass\n",
    )
    set_claims(
        repo,
        claim_row("primary", "helper_1"),
        claim_row("review", "ana"),
        claim_row("support", "bo", f"{ISSUE}1"),
    )
    return repo


def test_with_the_codex_plugin_the_boards_are_live_and_the_claims_follow(plugin):
    def claims():
        return [(claim["claim"], claim["agent_name"]) for claim in plugin.status()["issue_claims"]]

    assert not plugin.problem_codes() & {"backend", "ticket-missing", "ticket-path", "issue-claim"}
    assert (
        len(plugin.json("ticket", "list")) == 1
        and f"): {ISSUE}" in plugin.ctx("onboard", "--name", "helper_1").out
    )
    assert "review claim: ana" in plugin.ctx("ticket", "show", "retry").out
    plugin.ctx("mail", "send", "--to", "helper_1", "Hello")
    plugin.write("context_compass/artifacts/a.log", "")
    plugin.ctx("artifact", "link", "retry", "artifacts/a.log")
    assert ISSUE in plugin.ctx("ticket", "status", "retry", "review", "--reason", "Done.").out
    assert ISSUE in plugin.ctx("ticket", "note", "retry", "--type", "PLAN", "--claim", "Go.", code=1).err
    assert "acme/context_compass/issues" in plugin.ctx("ticket", "new", "More", code=1).err
    plugin.ctx("ticket", "assign", "retry", "cy")
    assert claims() == [("review", "ana"), ("support", "bo"), ("primary", "cy")]
    plugin.ctx("ticket", "accept", "retry", "--yes")
    assert claims() == [("support", "bo")] and plugin.read(ISSUES).count("Ticket accepted.") == 2
    assert not plugin.status()["attention"] and not plugin.status()["artifacts"]


async def test_a_claim_without_a_row_is_shown_and_two_holders_are_reported(plugin):
    async with running(plugin.root) as app:
        await app.press("2", "j")
        await app.sees("#71 Retry logic", f"{ISSUE}1", "retry-7")
    set_claims(plugin, claim_row("primary", "ana"), claim_row("primary", "bo"))
    found = [p["message"] for p in plugin.status()["problems"] if p["code"] == "issue-claim"]
    assert len(found) == 2 and "ana and bo both hold" in " ".join(found)


async def test_with_github_issues_the_files_are_dead_and_everything_says_where_the_work_lives(project):
    header = "https://github.com/acme/shop/issues/263"
    project.ticket(status="review")
    project.replace(
        boards.ATTENTION, "<!-- END USER-DEFINED: notes", f"Moved to {header}.\n<!-- END USER-DEFINED: notes"
    )
    project.write(
        CONFIG, "work_tracking:\n  backend: github_issues\n  github_issues: {repository: acme/shop}\n"
    )
    assert project.inbox() == [] and project.json("ticket", "list") == []
    briefing = project.ctx("onboard", "--name", "helper_1").out
    assert (
        header in briefing
        and "fix_rounding" not in briefing + project.ctx("pack", "build", "fix rounding").out
    )
    assert header in project.ctx("ticket", "list").out
    for command in (("ticket", "accept", "fix_rounding", "--yes"), ("ticket", "new", "More")):
        assert header in project.ctx(*command, code=1).err
    project.ctx("agent", "enable", "claude", "--yes")
    before, agent = project.files("context_compass"), Agent(project).certified()
    project.ctx("mail", "send", "--to", "helper_1", "Hello there")
    assert "Hello there" in str(agent.send("result", tool_name="Read")) and not agent.edit()
    project.ctx("proposal", "approve", project.propose(), "--yes")
    async with running(project.root) as app:
        await app.sees(header)
    assert project.files("context_compass") == before


@pytest.mark.parametrize(
    ("backend", "read"),
    [
        ("local", "local boards mail"),
        ("github_codex_plugin", "boards plugin mail"),
        ("github_issues", "issues"),
    ],
)
def test_a_role_reads_the_baselines_of_its_backend(project, backend, read):
    labels = {"local": "Local backend", "boards": "Local boards", "plugin": "GitHub Codex plugin"}
    labels |= {"issues": "GitHub Issues backend", "mail": "Mailbox communication"}
    for name, label in labels.items():
        project.write(f"context_compass/{name}.md", f"Only for {name}.")
        project.append(
            "context_compass/agent_onboarding/default/general/SKILLS.MD",
            f"\n{label} baseline\n- `{name}.md`\n",
        )
    project.write(CONFIG, f"work_tracking:\n  backend: {backend}\n")
    briefing = project.ctx("onboard").out
    assert [name for name in labels if f"Only for {name}." in briefing] == read.split()


def test_a_new_ticket_starts_from_the_template_that_the_config_names(project):
    project.write(CONFIG, "ticket_design:\n  templates:\n    task: user_defined/ours.md\n")
    assert "user_defined/ours.md, is missing" in project.ctx("ticket", "new", "Round", code=1).err
    project.write("context_compass/user_defined/ours.md", "# Task: x\n\n## Rollback\nSay how.\n")
    assert "## Rollback" in project.read(project.ticket())
    project.ctx("ticket", "new", "Big", "--kind", "epic")


def test_a_ticket_that_requires_a_context_pack_is_reported_until_it_has_one(project):
    def found():
        return " ".join(p["message"] for p in project.status()["problems"] if p["code"] == "context-missing")

    path = project.ticket()
    project.append(path, "\n## Context Management\n- CONTEXT_MANAGEMENT_REQUIRED: true | false\n")
    assert not found()
    project.replace(path, "true | false", "true")
    assert "but has none" in found()
    project.append(path, "- CONTEXT_IDS:\n  - CTX-2026-03-04-tax\n")
    assert "CTX-2026-03-04-tax is not on the context board" in found()
    columns, cells = (
        ["context_id", "ticket", "context_artifact_path"],
        ["CTX-2026-03-04-tax", path, "context_management/tax.md"],
    )
    project.write(
        "context_compass/context_management/context_board.md",
        boards.section("Active Context Links", "", boards.line(cells), columns, regions=False),
    )
    assert "context_management/tax.md is missing" in found()
    project.write("context_compass/context_management/tax.md", "Read app/tax.py.")
    assert not found()


def test_a_reset_gives_back_what_context_compass_shipped_and_can_be_undone(repo):
    compass(repo, "2.19.3", "init")
    shipped = repo.files("context_compass")
    repo.ticket()
    repo.ctx("mail", "send", "--to", "bob", "Hello")
    kept = {
        f"context_compass/{name}": b"mine"
        for name in ("user_defined/a.md", "agent_onboarding/user_defined/me/SKILLS.MD")
    }
    for name in (*kept, "context_compass/system_docs/graph/a.json"):
        repo.write(name, b"mine")
    (repo.root / "context_compass/artifacts/code").symlink_to(repo.root / "app")
    before = repo.files()
    assert "Git has no copy of 3 files" in repo.ctx("board", "reset", "--yes").out
    assert repo.files("context_compass") == shipped | kept and (repo.root / "app/tax.py").exists()
    assert not (repo.root / "context_compass/system_docs/graph").exists()
    repo.ctx("undo", "--yes")
    assert repo.files().items() >= before.items()
    repo.ctx("board", "reset", "--purge-user-defined", "--yes")
    assert repo.files("context_compass") == shipped | {"context_compass/user_defined/a.md": b"mine"}
