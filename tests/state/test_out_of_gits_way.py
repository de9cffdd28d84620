"""Supervising leaves nothing to commit, and holds whatever Git does to the files."""

import json

import pytest

from support.agent import Agent
from support.boards import MAILBOX
from support.repo import Repo


@pytest.fixture
def gated(project):
    project.ctx("agent", "enable", "all", "--yes")
    project.commit()
    return project


def heard(agent):
    return json.dumps(agent.send("result", tool_name="Read"))


def test_certifying_and_mail_change_no_tracked_file_and_still_show(gated):
    agent = Agent(gated).certified()
    gated.ctx("mail", "send", "--to", "helper_1", "Use cents.")
    assert [message["claim"] for message in gated.status()["messages"]] == ["Use cents."]
    assert "Use cents." in heard(agent)
    agent.send("SessionEnd")
    assert gated.git("status", "--porcelain") == ""
    listed = gated.ctx("ledger", "list", "--json").out
    assert [kind for kind in ("gate.certify", "mail.send", "mail.read") if kind not in listed] == []
    assert "Certify helper_1" in gated.ctx("timeline").out


def test_a_boards_message_arrives_once_across_a_stash(gated):
    gated.ctx("mail", "send", "--to", "helper_1", "Use cents.")
    assert "Use cents." in gated.read(MAILBOX)
    gated.commit()
    agent = Agent(gated)
    gated.ctx("gate", "certify", agent.request(), "--yes")
    assert "Use cents." in heard(agent)
    gated.append("app/tax.py", "# work\n")
    gated.git("stash")
    assert "Use cents." not in heard(agent)
    gated.git("stash", "pop")
    assert "Use cents." not in heard(agent)
    assert gated.status()["messages"] == []


def test_mail_for_a_hooked_agent_stays_in_its_clone(gated):
    other = gated.clone("other")
    mine, theirs = Agent(gated), Agent(other)
    for agent in (mine, theirs):
        agent.send("SessionStart", source="startup")
        assert agent.gate()["agent"] == "claude_1"
    gated.ctx("mail", "send", "--to", "claude_1", "Drop the table.")
    gated.commit()
    other.git("pull", "-q")
    assert "Drop the table." not in heard(theirs)
    assert "Drop the table." in heard(mine)


def test_the_gate_and_policies_hold_when_home_goes_back_to_before_init(gated):
    gated.ctx("policy", "apply", "prohibit run git push", "--yes")
    gated.commit()
    side = gated.worktree("side")
    certified, stranger = Agent(side).certified(), Agent(side, session="s2")
    gated.git("checkout", "-q", "--detach", gated.git("rev-list", "--max-parents=0", "HEAD"))
    assert "not certified" in stranger.edit()
    assert "git push" in certified.shell("git push")
    gated.ctx("agent", "disable", "all", "--yes")
    assert stranger.edit() == ""


@pytest.mark.parametrize("bare", ["p/.git", "p/.bare", "elsewhere.git"])
def test_a_bare_clone_has_one_gate_and_one_inbox(repo, tmp_path, bare):
    repo.git("clone", "-q", "--bare", str(repo.root), str(tmp_path / bare))
    store, home, side = Repo(tmp_path / bare), Repo(tmp_path / "p/main"), Repo(tmp_path / "p/side")
    store.git("worktree", "add", "-q", "-b", "side", str(side.root))
    store.git("worktree", "add", "-q", str(home.root), "main")
    home.ctx("init")
    home.ctx("agent", "enable", "claude", "--yes")
    assert "not certified" in Agent(side).edit()
    side.propose("From the side")
    assert [kind for kind, _ in home.inbox()] == ["certify", "approve"]
    assert side.inbox() == home.inbox()
    assert {path.parent for path in tmp_path.rglob(".ctx") if store.root not in path.parents} == {home.root}


def test_undo_and_gates_survive_renaming_the_folder(gated):
    Agent(gated).certified()
    gated.ctx("proposal", "approve", gated.propose(), "--yes")
    moved = Repo(gated.root.rename(gated.root.with_name("store")))
    moved.ctx("undo", "--yes")
    assert moved.inbox() == [("approve", "Tax is 20")]
    assert Agent(moved).edit() == ""


def test_work_in_a_gated_submodule_asks_in_the_inbox(gated, tmp_path):
    library = gated.copy(tmp_path / "library")
    gated.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor")
    Agent(gated).certified()
    agent = Agent(Repo(gated.root / "vendor"), env={"CLAUDE_PROJECT_DIR": str(gated.root)})
    assert "vendor" in agent.edit()
    (item,) = gated.status()["inbox"]
    gated.ctx("gate", "certify", item["id"], "--yes")
    assert agent.edit() == ""


def test_ended_sessions_are_put_aside_and_one_that_resumes_keeps_its_name(gated):
    first = Agent(gated, session="first").certified("early")
    first.send("SessionEnd")
    for number in range(30):
        agent = Agent(gated, session=f"s{number}")
        agent.send("SessionStart", source="startup")
        agent.send("SessionEnd")
    assert len(gated.status()["gates"]) <= 17
    assert gated.problem_codes() == set()
    first.send("SessionStart", source="resume")
    assert first.gate()["agent"] == "early"


def test_three_agents_in_three_worktrees_leave_only_work_in_their_branches(gated):
    for name in ("ann", "bob", "cy"):
        gated.ticket(f"Task {name}", agent=name)
        side = gated.worktree(name)
        agent = Agent(side, session=name).certified(name)
        side.ctx("ticket", "status", f"task_{name}", "in_progress", "--reason", "Begun.", "--author", name)
        side.write(f"app/{name}.py", "x = 1\n")
        side.propose(f"Fact {name}", f"app/{name}.py")
        gated.ctx("mail", "send", "--to", name, "Carry on.")
        assert "Carry on." in heard(agent)
        side.ctx("ticket", "status", f"task_{name}", "review", "--reason", "Done.", "--author", name)
        side.commit()
    for name in ("ann", "bob", "cy"):
        assert gated.git("diff", "--name-only", f"main...{name}") == f"app/{name}.py"
        gated.ctx("ticket", "accept", f"task_{name}", "--yes")
        gated.git("merge", "-q", "--no-edit", name)
    assert gated.status()["attention"] == []
