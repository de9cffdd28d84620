import shutil

import pytest

from ctx_tui.state.details.kinds import describe
from ctx_tui.state.details.plain import plain_lines
from support.repo import ATTESTATION, Repo

OLDER_SHAPE = """REONBOARD: COMPLETE
AGENT_NAME: REQUIRED_FROM_USER
ROLE_SKILLS_READ:
- general
- engineer
READ_INTEGRITY_PROOF:
- AGENTS.MD: use tickets -> I open one first
NO_ACTION_TAKEN_YET: true
"""


def detail(repo):
    reader = repo.context().reader
    snapshot = reader.quick_snapshot()
    return "\n".join(plain_lines(describe(reader, snapshot, snapshot.gates[0]).blocks))


def test_a_waiting_process_returns_with_the_approval_and_is_checked_in(repo):
    key = repo.request()
    waiting = repo.spawn("gate", "wait", key)
    assert "still pending" in repo.ctx("gate", "wait", key, "--timeout", "0", code=1).out
    repo.ctx("gate", "certify", key, "--yes")
    assert (
        waiting.communicate(timeout=30)[0] == "AGENT_NAME: helper_1\nCERTIFY: APPROVED\n"
        and waiting.returncode == 0
    )
    assert [(agent["agent_name"], agent["status"]) for agent in repo.status()["agents"]] == [
        ("helper_1", "active")
    ]


@pytest.mark.parametrize("verb", ["reject", "revoke"])
def test_the_agent_is_told_why_not(repo, verb):
    key = repo.request()
    if verb == "revoke":
        repo.ctx("gate", "certify", key, "--yes")
    repo.ctx("gate", verb, key, "--reason", "Read the ticket.", "--yes")
    told = repo.ctx("gate", "wait", key, code=1).out
    assert "Read the ticket." in told and "APPROVED" not in told and repo.inbox() == []


def test_the_older_shape_is_read_and_a_nameless_agent_gets_a_name(repo):
    key = repo.json("gate", "request", stdin=OLDER_SHAPE, env={"CODEX_SESSION_ID": "s"})["id"]
    assert repo.inbox() == [("certify", "codex_1 (engineer)")]
    assert "I open one first" in detail(repo) and "[NO]" not in detail(repo)
    repo.ctx("gate", "certify", key, "--name", "parser_1", "--yes")
    assert "AGENT_NAME: parser_1" in repo.ctx("gate", "wait", key).out


@pytest.mark.parametrize(
    ("role", "attestation", "finding"),
    [
        ("wizard", ATTESTATION, "role wizard does not exist"),
        ("qa_engineer", ATTESTATION, "no line for qa_engineer"),
        (
            "engineer",
            ATTESTATION.replace("Findings go in the ticket first", "I read a file whole before I change it"),
            "repeated",
        ),
        ("engineer", ATTESTATION + "RESUMING: ghost\n", "no open ticket"),
        ("engineer", "Trust me.", "does not state"),
    ],
)
def test_checks_inform_and_never_block(repo, role, attestation, finding):
    key = repo.json("gate", "request", "--role", role, stdin=attestation)["id"]
    assert finding in detail(repo)
    repo.ctx("gate", "certify", key, "--yes")


def test_a_new_request_voids_the_old_one(repo):
    old, new = repo.request(), repo.request()
    assert new in repo.ctx("gate", "certify", old, "--yes", code=1).err
    assert [gate["state"] for gate in repo.status()["gates"]] == ["pending"]


def test_a_clone_or_a_copy_confers_no_certification(repo, tmp_path):
    repo.ctx("gate", "certify", repo.request(), "--yes")
    repo.git("add", "-f", ".ctx/local/gates")
    repo.commit()
    for other in (repo.clone("clone"), Repo(shutil.copytree(repo.root, tmp_path / "copy"))):
        assert other.status()["gates"] == []


def test_a_question_waits_in_the_inbox_until_answered(repo):
    key = repo.json("gate", "ask", "Which one?", "--option", "Red", "--option", "Blue")["id"]
    assert repo.inbox() == [("answer", "Tester: Which one?")]
    repo.ctx("gate", "answer", key, "2", "--yes")
    assert repo.ctx("gate", "wait", key).out == "Blue\n" and repo.inbox() == []
