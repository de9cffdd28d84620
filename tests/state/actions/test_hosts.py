import json
import shutil
import subprocess
import tomllib

import pytest

THEIRS = {
    ".claude/settings.json": '{"model":"x",\r\n\t"hooks": {"Stop": [{"hooks": [{"command": "say é"}]}]}}',
    ".mcp.json": '\ufeff{"mcpServers": {"db": {"command": "db"}}}\n',
    ".codex/config.toml": '# mine\nmodel = "x"\n\n[mcp_servers.db]\ncommand = "db"\n',
    ".gemini/settings.json": "",
    "AGENTS.md": "# Ours\n\nNo final newline",
}


def own_files(repo):
    return {name: data for name, data in repo.files().items() if not name.startswith(".ctx/")}


@pytest.fixture
def configured(repo):
    for path, text in THEIRS.items():
        repo.write(path, text)
    return repo


def test_enable_keeps_the_rest_is_idempotent_and_disable_restores_every_byte(configured):
    before = own_files(configured)
    told = configured.ctx("agent", "enable", "all", "--yes").out
    assert "/hooks" in told and "subdirectory" in told and "access is full" in told
    settings = json.loads(configured.read(".claude/settings.json"))
    assert settings["model"] == "x" and settings["hooks"]["Stop"][0]["hooks"][0]["command"] == "say é"
    assert list(tomllib.loads(configured.read(".codex/config.toml"))["mcp_servers"]) == ["db", "ctx"]
    assert "settings.local.json" not in configured.git("status", "--porcelain", "-uall")
    assert configured.json("agent", "enable", "all", "--yes")["edits"] == []
    configured.ctx("agent", "disable", "all", "--yes")
    assert own_files(configured) == before and not (configured.root / ".cursor").exists()


def test_disable_keeps_what_was_added_since_and_what_another_host_needs(configured):
    configured.ctx("agent", "enable", "all", "--yes")
    configured.replace(".claude/settings.json", '"model"', '"later": 1, "model"')
    for host in ("claude", "codex"):
        configured.ctx("agent", "disable", host, "--yes")
    assert json.loads(configured.read(".claude/settings.json")) == json.loads(
        THEIRS[".claude/settings.json"]
    ) | {"later": 1}
    assert "ctx-tui onboard" in configured.read("AGENTS.md")


@pytest.mark.parametrize("content", ["{ // a comment\n}", "[]", '{"hooks": 3}', '{"hooks": {"Stop": "x"}}'])
def test_a_file_that_cannot_be_parsed_is_refused_and_nothing_changes(repo, content):
    repo.write(".claude/settings.json", content)
    before = repo.files()
    assert "settings.json cannot be edited safely" in repo.ctx("agent", "enable", "all", "--yes", code=1).err
    assert repo.files() == before


def test_a_teammate_without_the_program_is_never_blocked(repo):
    repo.ctx("agent", "enable", "all", "--yes")
    gemini = json.loads(repo.read(".gemini/settings.json"))["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
    cursor = json.loads(repo.read(".cursor/hooks.json"))["hooks"]["preToolUse"][0]["command"]
    ran = [
        subprocess.run(["/bin/sh", "-c", c], env={"PATH": "/nowhere"}, capture_output=True)
        for c in (gemini, cursor)
    ]
    assert [(done.returncode, done.stderr) for done in ran] == [(0, b"")] * 2
    assert ran[0].stdout == b"" and json.loads(ran[1].stdout)["permission"] == "allow"


def test_doctor_names_the_broken_link_and_its_fix(repo, tmp_path):
    repo.ctx("agent", "enable", "cursor", "--yes")
    assert "never seen" in repo.ctx("doctor").out
    repo.remove(".cursor/hooks.json")
    told = repo.ctx("doctor", code=1, env={"PATH": "/usr/bin:/bin"}).out
    assert "ctx-tui is not on PATH" in told and "Run `ctx-tui agent enable cursor`" in told


def test_disable_removes_hooks_that_a_second_enable_brought_up_to_date(repo):
    repo.ctx("agent", "enable", "codex", "--yes")
    repo.replace(".codex/hooks.json", '"timeout": 30', '"timeout": 5')
    for verb in ("enable", "disable"):
        repo.ctx("agent", verb, "codex", "--yes")
    assert b"ctx-tui hook" not in b"".join(repo.files().values())


@pytest.mark.parametrize("damage", ["{", '{"format": 1}'])
def test_disable_works_when_the_saved_originals_are_damaged(configured, damage):
    configured.ctx("agent", "enable", "claude", "--yes")
    saved = [path for path in configured.root.glob(".ctx/local/*/*") if path.parent.name == "originals"]
    for path in saved:
        path.write_text(damage)
    configured.ctx("agent", "disable", "claude", "--yes")
    settings = configured.read(".claude/settings.json")
    assert saved and "ctx-tui" not in settings and json.loads(settings)["model"] == "x"


KEPT_BY_HAND = {
    ".gemini/settings.json": '{\n  // see https://example.invalid\n  "theme": "dark" /* or light */\n}\n',
    ".mcp.json": '{\n    "mcpServers": {\n        "db": {"command": "db", "args": ["one"]}\n    }\n}\n',
    ".claude/settings.json": '{\r\n\t"env": {"A": "\\u00e9"},\r\n\t"cleanupPeriodDays": 1e1\r\n}',
}


@pytest.mark.parametrize("name", KEPT_BY_HAND)
def test_only_our_lines_change_even_without_the_saved_original(repo, name):
    repo.write(name, KEPT_BY_HAND[name])
    repo.commit()
    repo.ctx("agent", "enable", "all", "--yes")
    added, removed, _ = repo.git("diff", "--numstat", name).split()
    assert int(added) > 0 == int(removed)
    shutil.rmtree(repo.root / ".ctx/local")
    repo.ctx("agent", "disable", "all", "--yes")
    assert repo.read(name) == KEPT_BY_HAND[name]


@pytest.mark.parametrize(
    "command", ["echo 'ctx-tui hook finished'", "ctx-tui hook claude | tee log", "./not-ctx-tui hook claude"]
)
def test_a_hook_that_only_mentions_us_is_the_users(repo, command):
    theirs = {"hooks": [{"type": "command", "command": command}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"Stop": [theirs], "Setup": [theirs]}}))
    for verb in ("enable", "disable"):
        repo.ctx("agent", verb, "claude", "--yes")
        hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]
        assert hooks["Stop"][0] == hooks["Setup"][0] == theirs


def test_so_is_a_server(repo):
    repo.write(".mcp.json", '{"mcpServers": {"ctx": {"command": "node", "args": ["ctx-tui-notes/mcp.js"]}}}')
    assert "another MCP server" in repo.ctx("agent", "enable", "claude", "--yes", code=1).err
    assert repo.json("agent", "disable", "claude", "--yes")["edits"] == []
