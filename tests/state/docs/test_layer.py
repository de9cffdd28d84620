import json
import random
import re
import subprocess

import pytest

from ctx_tui.state.docs.layer import BEGIN, END, LAYER, Page
from support.oracles import tool

MODULES = ".slate/modules.md"
PARTS = {
    "web/index.ts": "import a from '../lib/x'\nconst b = require(\"../app/y\")\nimport('./z')\n",
    "web/deep/App.tsx": "export * from '../../tools/t'\nimport '../../lib'\n",
    "tools/cli.py": "  from app.tax import rate\nimport os, lib\n",
    "tools/run.SH": "",
    "tools/a/main.py": "import web\n",
    "tools/b/main.py": "",
    "tools/__main__.py": "from . import cli\n",
    "docs/conf.py": "import app\n",
    ".hidden/a.py": "",
    "app/größe.py": "",
    "assets/logo.txt": "",
    "setup.py": "",
    "tests/test_a.py": "import app\n",
    "core/a.c": "",
    "core/a.h": "",
    "core/b.rs": "",
    "svc/Application.java": "",
    "svc/q.sql": "",
    "pyproject.toml": '[project]\nname = "x"\n[project.scripts]\nz = "a:b"\na = "a:c"\n',
    "package.json": '{"scripts": {"test": "x", "build": "y"}}',
    "pom.xml": "",
    "docker-compose.dev.yml": "",
    ".github/workflows/ci.yaml": "",
    ".github/workflows/a.yml": "",
    "Makefile": ".PHONY: a\nA := 1\nB:=2\na: b\na:\n.c.o:\nx-y.z : w\n%.o: %.c\nd::\n",
}


def blocks(repo):
    return {doc.name: Page(repo.read(doc.path).split("\n")).block_text for doc in LAYER}


def both_call_it_fresh(repo):
    verdicts = (*json.loads(tool(repo, "slate", "status", "--json")), *repo.json("docs", "status"))
    return [doc["status"] for doc in verdicts] == ["fresh"] * 12


def slate_init(repo):
    tool(repo, "slate", "init")
    repo.commit()


@pytest.fixture
def slates(repo_after):
    return repo_after(slate_init)


@pytest.mark.parametrize("seed", range(8))
def test_slates_blocks_and_digests_are_written_byte_for_byte(slates, seed):
    dice = random.Random(seed)
    for number, path in enumerate(
        dice.sample(sorted(PARTS), dice.randint(6, len(PARTS)) if seed else len(PARTS))
    ):
        slates.write(path, PARTS[path])
        if number == 4:
            slates.commit()
    slates.write("fresh/new.py", "")
    slates.append("app/tax.py", "# touched\n")
    slates.ctx("docs", "sync")
    ours, digest = blocks(slates), Page(slates.read(MODULES).split("\n")).value("slate_synced_digest")
    tool(slates, "slate", "sync")
    assert ours == blocks(slates) and f"slate_synced_digest: {digest}" in slates.read(MODULES)


@pytest.mark.parametrize("maker", ["slate", "ours"])
def test_the_two_tools_take_turns_and_each_calls_the_layer_fresh(repo, maker):
    tool(repo, "slate", "init") if maker == "slate" else repo.ctx("docs", "init")
    for turn in range(4):
        repo.write(f"app/m{turn}.py", "")
        repo.write(f"part{turn}/a.py", "import app\n")
        repo.append("Makefile", f"t{turn}:\n")
        repo.commit()
        tool(repo, "slate", "sync") if turn % 2 else repo.ctx("docs", "sync")
        assert both_call_it_fresh(repo)
        repo.commit()
        assert both_call_it_fresh(repo)


def test_sync_counts_the_record_that_it_adds_and_then_has_nothing_to_write(slates):
    slates.write("app/more.py", "")
    slates.ctx("docs", "sync")
    assert both_call_it_fresh(slates)
    for _ in range(2):
        before = slates.files()
        assert slates.json("docs", "sync")["edits"] == [] and slates.files() == before
        slates.commit()


def test_sync_keeps_human_text_prose_unknown_keys_and_line_ends(slates):
    slates.replace(MODULES, f"{BEGIN}\n", f"{BEGIN}\nA model's paragraph.\n\n")
    slates.replace(MODULES, "slate_watches", '# why\nowner: "a: b"\nslate_watches')
    slates.write(MODULES, "\ufeff" + (slates.read(MODULES) + "Mine.").replace("\n", "\r\n"))
    slates.write("billing/a.py", "")
    assert "+| `billing/`" in slates.ctx("docs", "sync", "--check").out
    slates.ctx("docs", "sync")
    text = slates.read(MODULES)
    assert all(part in text for part in ("A model's paragraph.", '# why\r\nowner: "a: b"', "`billing/`"))
    assert (
        text.startswith("\ufeff---\r\n") and text.endswith("Mine.") and "\n" not in text.replace("\r\n", "")
    )


@pytest.mark.parametrize(
    ("old", "new"), [(END, ""), (BEGIN, ""), (END, f"{END}\n{BEGIN}\n{END}"), ("\n---\n", "\n")]
)
def test_a_damaged_doc_needs_verification_and_is_never_rewritten(slates, old, new):
    slates.replace(MODULES, old, new)
    text = slates.read(MODULES)
    slates.write("billing/a.py", "")
    assert slates.doc("modules")["status"] == "needs-verification"
    slates.ctx("docs", "sync", "modules", code=1)
    assert "Skipped" in slates.ctx("docs", "sync").out and slates.read(MODULES) == text


def test_init_restores_a_missing_doc_and_writes_through_a_symlink(repo):
    repo.write("CLAUDE.md", "Ours.\n")
    (repo.root / "AGENTS.md").symlink_to("CLAUDE.md")
    repo.ctx("docs", "init")
    repo.remove(MODULES)
    repo.ctx("docs", "init")
    assert (repo.root / "AGENTS.md").is_symlink() and "Ours." in repo.read("CLAUDE.md")
    assert [doc["status"] for doc in repo.json("docs", "status")] == ["fresh"] * 6


def test_our_facts_name_real_packages_entry_points_dependencies_and_commands(repo):
    files = {
        "src/shop/__main__.py": "import billing\n",
        "src/billing/a.py": "",
        "packages/ui/package.json": '{"name": "@x/ui", "dependencies": {"react": "1"}}',
        "packages/ui/src/index.ts": "",
        "packages/web/package.json": '{"bin": {"serve": "a.js"}}',
        "packages/web/a.js": "import a from '@x/ui/button'\n",
        "go.mod": "module example.invalid/m\n\nrequire (\n\texample.invalid/dep v1.0.0\n)\n",
        "cmd/tool/main.go": 'import (\n\t"example.invalid/m/internal/db"\n)\n',
        "internal/db/db.go": "",
        "justfile": 'set shell := ["sh"]\nship env="a":\n',
        "Cargo.toml": "",
        "uv.lock": "",
        "pyproject.toml": '[project]\ndependencies = ["httpx>=1"]\n[project.scripts]\nshop = "shop:main"\n',
    }
    for path, text in files.items():
        repo.write(path, text)
    repo.ctx("docs", "init")
    facts = "\n".join(blocks(repo).values())
    edges = (
        "`src/shop/` → `src/billing/`",
        "`packages/web/` → `packages/ui/`",
        "`cmd/tool/` → `internal/db/`",
    )
    names = ("`shop`, `src/shop/__main__.py`", "`serve`", "`react`", "`httpx`", "`example.invalid/dep`")
    commands = ("make lint", "just ship", "uv run shop", "cargo test", "go test ./...")
    assert [part for part in (*edges, *names, *commands) if part not in facts] == [] and "files" not in facts


def test_verify_read_and_watches(slates):
    slates.append(".slate/read-next.md", "\nEdit `app/tax.py` and `lib/text.py`.\n")
    slates.commit()
    slates.remove("lib/text.py")
    scored = slates.json("docs", "verify", "read-next")[0]
    assert (scored["missing_paths"], scored["suspect_claims"], scored["score"]) == (["lib/text.py"], 1, 0.39)
    assert slates.ctx("docs", "read", "--paths").out.split() == [doc.path for doc in LAYER]
    slates.ctx("docs", "watches", "read-next", "--apply")
    assert slates.json("docs", "watches", "read-next")[0]["watches"] == ["app/**"]
    assert "no doc nothing" in slates.ctx("docs", "sync", "nothing", code=2).err


def test_the_pre_push_gate_runs_beside_an_existing_hook_under_hooks_path(slates, tmp_path):
    theirs = '#!/bin/sh\ncat > "$(basename "$0").txt"\n'  # as hook managers do, it goes by its own name
    slates.write("hooks/pre-push", theirs)
    (slates.root / "hooks/pre-push").chmod(0o755)
    slates.git("config", "core.hooksPath", "hooks")
    slates.git("init", "-q", "--bare", str(tmp_path / "remote"))
    slates.ctx("docs", "hook", "install")

    def push():
        return subprocess.run(
            ["git", "push", tmp_path / "remote", "main"], cwd=slates.root, capture_output=True
        ).returncode

    slates.write("billing/a.py", "")
    slates.commit()
    assert push() != 0 and "refs/heads/main" in slates.read("pre-push.txt")
    slates.ctx("docs", "sync")
    slates.commit()
    assert push() == 0
    slates.ctx("docs", "hook", "uninstall")
    assert slates.files("hooks") == {"hooks/pre-push": theirs.encode()}


def formatted(text):
    """Padded tables, other marks, and wrapped lines, as Prettier and its like write them."""
    text = re.sub(r"(?m)^\|.*", lambda row: row[0].replace(" |", "    |").replace("---", "------"), text)
    head, mark, block = text.partition("<!-- slate:auto")
    block = re.sub(r"(?m)^_(.*)_$", r"*\1*", block).replace("\n- ", "\n* ")
    return head + mark + re.sub(r"(?m)^(\* \S+) ", r"\1\n  ", block).replace("-->\n", "-->\n\n")


@pytest.mark.parametrize("layer", ["project", "slates"])
def test_layout_is_not_a_fact(layer, request):
    repo = request.getfixturevalue(layer)
    repo.append("app/tax.py", "# note\n")
    repo.ctx("docs", "sync")  # Slate's counts, which now include its own docs
    for path in repo.files(".slate"):
        repo.write(path, formatted(repo.read(path)))
    repo.append("app/tax.py", "# note\n")
    repo.commit()
    repo.ctx("docs", "status", "--ci")
    assert repo.json("docs", "sync")["edits"] == []
    repo.write("billing/a.py", "")
    assert repo.doc("modules")["status"] == "stale"


def test_our_own_layer_is_not_rewritten_for_an_edit_that_changes_no_fact(project):
    project.append("app/tax.py", "# note\n")
    project.commit()
    assert project.json("docs", "sync")["edits"] == []


def test_a_human_owned_doc_that_watches_files_is_cleared_by_a_vouch(slates):
    slates.replace(".slate/read-next.md", "slate_watches:", "slate_watches:\n  - app/**")
    assert slates.doc("read-next")["status"] == "needs-verification"
    slates.ctx("docs", "mark", "read-next")
    assert slates.doc("read-next")["status"] == "fresh"


def test_our_facts_see_every_module_of_one_import_statement(repo):
    repo.write("lib/text.py", "import os, app.tax\n")
    repo.ctx("docs", "init")
    assert "- `lib/` → `app/`" in repo.read(".slate/architecture.md")
