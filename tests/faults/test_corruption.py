"""Our own files, damaged or from a newer release."""

import json

import pytest

from ctx_tui.state.repo import journal
from ctx_tui.state.repo.cache import Cache
from ctx_tui.state.repo.workspace import Workspace
from support import boards
from support.agent import Agent
from support.repo import until

DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "binary": lambda data: bytes(range(255, -1, -1)),
    "conflicted": lambda data: b"<<<<<<< HEAD\n" + data + b"=======\n" + data + b">>>>>>> side\n",
    "another shape": lambda data: b'{"format": 1, "id": [], "kind": 3}',
    "nested": lambda data: b"[" * 100_000,
}


def dismiss_a_finding(repo):
    repo.write("docs/lint.md", "Run `make lint`.\n")
    repo.replace("Makefile", "lint:", "style:")
    repo.ctx("docs", "dismiss", "docs/lint.md", "--yes")


RECORDS = {
    "proposals": lambda repo: repo.propose(),
    "claims": lambda repo: repo.ctx("proposal", "approve", repo.propose(), "--yes"),
    "sources": lambda repo: repo.ctx(
        "source", "import", "Makefile", "--yes", "--plan", repo.json("source", "preview", "Makefile")["plan"]
    ),
    "ledger": lambda repo: repo.propose(),
    "policies": lambda repo: repo.ctx("policy", "apply", "use uv", "--yes"),
    "vouches": lambda repo: repo.ctx("docs", "mark", "README.md"),
    "dismissals": dismiss_a_finding,
    "local/gates": lambda repo: repo.request(),
    "local/prompts": lambda repo: repo.ctx("gate", "ask", "Which?"),
}


@pytest.fixture
def busy(repo):
    boards.install(repo, "review")
    repo.write("README.md", "`tax.rate` returns 20.\n")
    return repo


def record_in(repo, folder):
    return max((repo.root / ".ctx" / folder).glob("*.json")).relative_to(repo.root).as_posix()


def make_newer(repo, path):
    repo.write(path, json.dumps(json.loads(repo.read(path)) | {"format": 2}))
    return repo.read(path)


def messages_about(repo, path):
    status = repo.status()
    assert [row["work_item"] for row in status["attention"]] == ["retry"]
    return " ".join(problem["message"] for problem in status["problems"] if problem["path"] == path)


@pytest.mark.parametrize("folder", RECORDS)
def test_a_damaged_record_is_named_and_kept_and_the_rest_works(busy, folder):
    RECORDS[folder](busy)
    path = record_in(busy, folder)
    sound = busy.read(path).encode()
    for name, damage in DAMAGE.items():
        busy.write(path, damage(sound))
        assert any(step in messages_about(busy, path) for step in ("estore it", "Resolve", "Delete it")), name
    busy.ctx("ticket", "note", "retry", "--type", "PLAN", "--claim", "Go on.")
    assert busy.read(path).encode() == damage(sound)


@pytest.mark.parametrize(
    ("folder", "command"),
    [
        ("proposals", "proposal list"),
        ("claims", "claim list"),
        ("sources", "source list"),
        ("vouches", "docs status"),
    ],
)
def test_a_list_warns_of_the_record_that_it_could_not_read(busy, folder, command):
    RECORDS[folder](busy)
    busy.write(path := record_in(busy, folder), "{,")
    assert (
        f"warning: {path}: This file is not valid JSON" in busy.ctx(*command.split(), "--json", code=None).err
    )


@pytest.mark.parametrize("kind", ["proposal", "claim"])
def test_asking_for_a_damaged_record_names_the_damage(busy, kind):
    RECORDS[f"{kind}s"](busy)
    key = busy.json(kind, "list")[0]["id"]
    busy.write(record_in(busy, f"{kind}s"), "{,")
    assert "is not valid JSON" in busy.ctx(kind, "show", key, code=1).err


@pytest.mark.parametrize("folder", ["claims", "policies"])
def test_a_pack_and_the_overview_say_what_they_could_not_read(busy, folder):
    RECORDS[folder](busy)
    assert "## warnings: none" in busy.ctx("pack", "build", "tax").out
    busy.write(path := record_in(busy, folder), "{,")
    busy.write("package.json", '{"dependencies": {"a": "1",}}')
    assert "1 record of claims or policies cannot be read" in busy.ctx("pack", "build", "tax").out
    assert busy.json("overview")["unreadable"] == [path, "package.json"]


@pytest.mark.parametrize("folder", RECORDS)
def test_a_newer_record_is_named_and_kept(busy, folder):
    RECORDS[folder](busy)
    newer = make_newer(busy, path := record_in(busy, folder))
    assert "has format 2" in messages_about(busy, path) and "Upgrade ctx-tui" in messages_about(busy, path)
    for command in (("policy", "apply", "clear state"), ("undo",), ("undo", "--skip"), ("init",)):
        busy.ctx(*command, "--yes", code=None)
    assert busy.read(path) == newer


def test_a_newer_gate_refuses_writes_and_no_hook_rewrites_it(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    agent = Agent(repo, env={"CLAUDE_CODE_SESSION_ID": "s1"}).certified()
    newer = make_newer(repo, path := record_in(repo, "local/gates"))
    for event in ("PreCompact", "SessionStart", "SessionEnd"):
        agent.send(event)
    assert "newer ctx-tui" in agent.edit() and not agent.shell("ls")
    assert "Upgrade" in repo.ctx("gate", "request", "--name", "a", stdin="A", env=agent.env, code=1).err
    assert repo.read(path) == newer


def test_a_newer_manifest_or_undo_note_is_refused(project):
    project.ctx("mail", "send", "--to", "a", "Hello")
    paths = ".ctx/manifest.json", record_in(project, "local/undo")
    newer = [make_newer(project, path) for path in paths]
    for command in (("upgrade",), ("undo",), ("undo", "--skip")):
        assert "Upgrade ctx-tui" in project.ctx(*command, "--yes", code=1).err
    assert [project.read(path) for path in paths] == newer


@pytest.mark.parametrize("name", [journal.STAGING, journal.COMMITTED])
def test_a_newer_journal_stops_writes_and_not_reads(busy, name):
    busy.write(path := f".ctx/local/journal/{name}", '{"format": 2}')
    assert "Upgrade ctx-tui" in busy.ctx("ticket", "accept", "retry", "--yes", code=1).err
    assert ("accept", "retry") in busy.inbox() and busy.read(path) == '{"format": 2}'


def test_a_damaged_journal_is_set_aside_and_writing_goes_on(busy):
    for damage in DAMAGE.values():
        busy.write(f".ctx/local/journal/{journal.COMMITTED}", damage(b'{"format": 1, "steps": []}'))
        busy.ctx("mail", "send", "--to", "a", "Hello")
    status = busy.status()
    assert [p["code"] for p in status["problems"]].count("journal") == len(status["messages"]) == len(DAMAGE)


def test_a_damaged_undo_note_is_named_and_can_be_skipped(busy):
    busy.ctx("ticket", "accept", "retry", "--yes")
    sound = json.loads(busy.read(path := record_in(busy, "local/undo")))
    lacking = [
        {name: value for name, value in sound.items() if name != key} for key in sound if key != "kind"
    ]
    odd = ({"path": "/\0"}, {"path": "/\ud800"}, {"moved_to": 1}, {"mode": "a"})
    for note in (*lacking, *(sound | {"edits": [sound["edits"][0] | fields]} for fields in odd)):
        busy.write(path, json.dumps(note))
        assert f"{path} is damaged" in busy.ctx("undo", "--yes", code=1).err
    busy.ctx("undo", "--skip", "--yes")
    assert not (busy.root / path).exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[gate\n", "not valid TOML"),
        ("\0\0\0", "not valid TOML"),
        ("a = " + "9" * 5000, "not valid TOML"),
        ('[gate]\nmode = "enforced"\n', "Use one of"),
        ("gate = 1\n", "malformed `gate`"),
        ("format = true\n", "no format version"),
        ("format = 2\n", "Upgrade ctx-tui"),
    ],
    ids=range(7),
)
def test_a_config_that_cannot_be_used_is_named_and_never_rewritten(busy, text, cause):
    busy.ctx("init")
    busy.write(path := ".ctx/config.toml", text)
    assert cause in messages_about(busy, path)
    for command in (("agent", "access", "read"), ("agent", "enable", "claude"), ("upgrade",)):
        assert cause in busy.ctx(*command, "--yes", code=1).err
    assert busy.read(path) == text


def test_a_damaged_cache_is_not_used(repo):
    workspace, path = Workspace.open(repo.root), ".ctx/local/cache/a.json"
    cache = Cache(workspace, "a")
    cache.put("slot", "1", "fresh")
    cache.save()
    assert Cache(workspace, "a").get("slot", "1") == "fresh"
    sound = repo.read(path).encode()
    for damage in (*DAMAGE.values(), lambda data: data.replace(b"fresh", b"stale")):
        repo.write(path, damage(sound))
        assert Cache(workspace, "a").get("slot", "1") is None


def test_damage_to_the_hooks_cache_and_logs_changes_no_decision(repo):
    repo.ctx("agent", "enable", "claude", "--yes")
    repo.ctx("policy", "apply", "prohibit run git push", "--yes")
    agent, cache = Agent(repo).certified(), repo.root / ".ctx/local/cache/hook.json"
    until(lambda: agent.edit(event="result") or cache.exists())
    agent.shell("ctx-tui status")
    paths = [cache, *repo.root.glob(".ctx/local/activity/*"), *repo.root.glob(".ctx/local/calls/*")]
    sound = {path: path.read_bytes() for path in paths}
    for name, damage in (DAMAGE | {"altered": lambda data: data.replace(b"push", b"pull")}).items():
        for path, data in sound.items():
            path.write_bytes(damage(data))
        assert agent.gate()["state"] == "certified" and repo.propose()
        assert "prohibit run git push" in agent.shell("git push") and not agent.edit(), name


def test_the_ledger_goes_on_past_damage_and_verifies_once_that_is_recorded(repo):
    for damage in DAMAGE.values():
        repo.propose()
        path = record_in(repo, "ledger")
        repo.write(path, damage(repo.read(path).encode()))
    repo.propose()
    assert len(repo.json("ledger", "verify", code=1)["findings"]) == len(DAMAGE)
    repo.ctx("ledger", "recover", "--yes")
    assert len(repo.json("ledger", "verify")["recorded"]) == len(DAMAGE)
