import json

import pytest

from ctx_tui.state.boards import shipping
from support.oracles import compass

REGISTRY = "context_compass/SKILLS.MD"
ENGINEER = "context_compass/agent_onboarding/default/engineer/SKILLS.MD"


def test_every_shipped_role_resolves_and_an_engineer_onboards_cheaply(project):
    roles = {role["role"]: role["chain"] for role in project.json("roles")["roles"]}
    assert len(roles) == 16 and roles["qa_engineer"] == ["general", "engineer", "qa_engineer"]
    text = project.ctx("onboard", "--role", "engineer").out
    assert text.index("### general") < text.index("### engineer") and len(text) / 4 <= 4000
    assert project.status()["problems"] == []


def test_onboarding_resumes_the_agents_work(project):
    project.ticket()
    project.ctx(
        "ticket",
        "note",
        "fix_rounding",
        "--type",
        "PLAN",
        "--claim",
        "Use decimals.",
        "--next",
        "Swap the type.",
    )
    project.ctx("mail", "send", "--from", "b", "--to", "helper_1", "Mind the cents.")
    project.ctx("policy", "apply", "prohibit run git push", "--yes")
    project.write("context_compass/special_instructions/house.md", "Never touch billing.\n")
    text = project.ctx("onboard", "--role", "engineer", "--name", "helper_1").out
    wanted = (
        "Use decimals.",
        "Next: Swap the type.",
        "Mind the cents.",
        "git push (enforced)",
        "Never touch billing.",
    )
    assert all(
        part in text for part in (*wanted, ".slate/modules.md: fresh", "ctx-tui gate request --name helper_1")
    )


def test_onboarding_needs_no_init_and_names_the_roles_that_exist(repo):
    assert "Read a file whole" in repo.ctx("onboard").out
    assert "proofreader" in repo.ctx("onboard", "--role", "wizard", code=2).err


def test_context_compass_roles_are_listed_by_read_state(repo):
    compass(repo, "2.19.3", "init")
    roles = {role["role"]: role for role in repo.json("roles")["roles"]}
    assert len(roles) == 18 and roles["engineer"]["tokens"] > 50_000
    text = repo.ctx("onboard").out
    assert "engineer_execution.md (" in text and "(on-demand)" in text


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (REGISTRY, "general/SKILLS.MD` | - ", "general/SKILLS.MD` | `engineer` ", "cycle"),
        (REGISTRY, "default/engineer/", "default/nobody/", "is missing"),
        (REGISTRY, "default/engineer/", "default/nobody/", "has no row"),
        (
            ENGINEER,
            "\nRules",
            "\nRequired baseline skills\n- `skills/gone.md`\n\nRules",
            "skills/gone.md, which is missing",
        ),
        (ENGINEER, "default/general/", "default/new/", "but not in the registry"),
    ],
)
def test_registry_faults_are_reported(project, path, old, new, cause):
    project.replace(path, old, new)
    assert cause in project.ctx("roles", code=None).out
    assert "## Certification" in project.ctx("onboard").out


def test_init_adopts_agents_md_and_changes_nothing_the_second_time(repo):
    repo.write("AGENTS.md", "# Ours\r\n\r\nUse tabs.\r\n")
    repo.ctx("init")
    files = repo.files()
    assert "# Ours\r\n\r\nUse tabs.\r\n" in repo.read("AGENTS.md")
    repo.ctx("init")
    assert repo.files() == files and repo.inbox() == []


def test_init_adds_one_file_to_an_existing_install_and_its_upgrade_keeps_our_writes(repo):
    compass(repo, "2.15.1", "init")
    before = repo.files("context_compass")
    repo.ctx("init")
    after = repo.files("context_compass")
    assert (
        set(after) - set(before) == {f"context_compass/{shipping.INSTRUCTION}"}
        and before.items() <= after.items()
    )
    repo.ticket("Keep me", "in_progress")
    repo.ticket("Close me", "review")
    repo.ctx("ticket", "accept", "close_me", "--yes")
    repo.ctx("gate", "certify", repo.request(), "--yes")
    repo.ctx("mail", "send", "--from", "a", "--to", "helper_1", "Hello | there")

    def rows():
        status = repo.status()
        return [
            [{**row, "line": 0} for row in status[name]]
            for name in ("attention", "closed", "agents", "messages", "alerts")
        ]

    written = rows()
    compass(repo, "2.19.3", "upgrade", "--apply")
    assert rows() == written and all(written)
    assert (repo.root / "context_compass" / shipping.INSTRUCTION).exists()


def test_upgrade_follows_the_three_hash_rule(project, monkeypatch):
    newer = {name: data + b"- A new rule.\n" for name, data in shipping.shipped_files().items()}
    monkeypatch.setattr("ctx_tui.state.actions.setup.shipped_files", lambda: newer)
    project.append(ENGINEER, "- Our own rule.\n")
    project.write(REGISTRY, project.read(REGISTRY).replace("\n", "\r\n"))
    project.remove("context_compass/AGENTS.MD")
    project.write(".ctx/config.toml", '# mine\nformat = 1\n[gate]\nmode = "observe"\n')
    before = project.files()
    assert "edited, kept" in project.ctx("upgrade", "--check").out and project.files() == before
    outcomes = project.json("upgrade")["files"]
    assert (outcomes[REGISTRY], outcomes["context_compass/AGENTS.MD"]) == ("updated", "restored")
    assert project.read(ENGINEER).endswith("- Our own rule.\n") and "A new rule" not in project.read(
        "context_compass/attention_board.md"
    )
    assert all(text in project.read(".ctx/config.toml") for text in ("# mine", '"observe"', "access ="))
    assert (
        project.json("upgrade")["edits"] == []
        and json.loads(project.read(".ctx/manifest.json"))["format"] == 1
    )


def test_init_writes_two_roles_and_the_others_work_by_name(project):
    assert len(project.files("context_compass/agent_onboarding")) == 2
    project.append(ENGINEER, "- A long rule of the house.\n" * 500)
    assert "Treat a flaky test as a defect" in project.ctx("onboard", "--role", "qa_engineer").out
    project.ctx("upgrade")
    assert len(project.files("context_compass/agent_onboarding")) == 2


def test_a_flag_writes_them_all_and_upgrade_keeps_them(project):
    project.ctx("init", "--all-roles")
    expected = {f"context_compass/{name}": data for name, data in shipping.shipped_files().items()}
    del expected[f"context_compass/{shipping.INSTRUCTION}"]
    assert project.files("context_compass") == expected
    assert project.json("upgrade")["edits"] == []
