"""`ctx-tui lsp` over its protocol. tests/real_editors has the editors themselves."""

import sys

import pytest

from ctx_tui.state.gate.prompts import is_app_open
from support.editor import README, editing, rename_flag, with_documented_flag
from support.repo import until

DOC = "README.md"
REWRITE = "Rewrite --dry-run as --preview"
VOUCH = "Vouch that this is still true"


@pytest.fixture
def shop(repo):
    return with_documented_flag(repo)


def test_a_renamed_flag_is_underlined_through_unsaved_edits_and_rewritten(shop, tmp_path):
    shop.write(DOC, b"\xef\xbb\xbf" + f"{README}\fAnd `--dry-run` again.\n".replace("\n", "\r\n").encode())
    shop.commit()
    (link := tmp_path / "my shop #1").symlink_to(shop.root)
    with editing(link, DOC) as editor:
        rename_flag(shop)
        editor.sees(DOC, "--dry-run", "--dry-run")
        assert "now --preview" in editor.diagnostics[editor.uri(DOC)][0]["message"]
        until(lambda: "1 stale" in editor.status["text"])
        assert [(doc["uri"], doc["badge"]) for doc in editor.status["docs"]] == [(editor.uri(DOC), "!")]

        editor.type(DOC, "New.\r\n\r\n" + editor.texts[DOC].replace("Pass", "Just pass"))
        assert editor.underlined(DOC) == ["--dry-run"] * 2 and not editor.fixes(DOC, 2)
        assert "Rewrite all 2 names in this doc" in editor.fixes(DOC, 4)
        expected = editor.texts[DOC].replace("--dry-run", "--preview")
        for line in (4, 7):
            editor.fix(DOC, line, REWRITE)
        assert editor.texts[DOC] == expected and editor.underlined(DOC) == []
        assert "--preview" not in shop.read(DOC)
        editor.save(DOC)
        until(lambda: editor.status["text"] == "0 waiting, 0 stale")


def test_a_statement_is_vouched_for_once_saved_and_a_finding_dismissed(shop):
    shop.ctx("docs", "mark", DOC)
    shop.replace("app/tax.py", "20", "21")
    rename_flag(shop)
    with editing(shop.root, DOC) as editor:
        editor.sees(DOC, "--dry-run", "tax.rate")
        assert VOUCH not in editor.fixes(DOC, 2)
        editor.type(DOC, f"{README}\nMore.\n")
        editor.fix(DOC, 4, VOUCH)
        assert "Save it first" in editor.messages[-1]
        editor.save(DOC)
        editor.fix(DOC, 4, VOUCH)
        editor.sees(DOC, "--dry-run")
        editor.fix(DOC, 2, "Not a problem: --dry-run")
        editor.sees(DOC)
    assert shop.doc(DOC)["status"] == "fresh"


def test_rewriting_a_file_that_moved_and_changed_does_not_make_the_sentence_fresh(shop):
    shop.write(DOC, "The rate in `app/tax.py` is 20.\n")
    shop.commit()
    shop.git("mv", "app/tax.py", "app/vat.py")
    shop.replace("app/vat.py", "20", "21")
    shop.commit()
    with editing(shop.root, DOC) as editor:
        editor.sees(DOC, "app/tax.py")
        editor.fix(DOC, 0, "Rewrite app/tax.py as app/vat.py")
        editor.save(DOC)
    assert "app/vat.py" in shop.read(DOC) and shop.doc(DOC)["status"] not in ("fresh", "stale")


def test_a_hover_shows_the_docs_and_claims_that_cite_that_very_symbol(shop):
    shop.write("app/ship.py", "from app import tax\n\n\ndef rate():\n    return tax.rate() + other.rate()\n")
    shop.write("docs/tax.md", "See `app/tax.py`.\n\n`tax.rate` is <b>flat</b> ![a](b.png).\n")
    shop.commit()
    shop.ctx("proposal", "approve", shop.propose(), "--yes")
    shop.propose("Tax is high")
    with editing(shop.root, "app/tax.py", "app/ship.py") as editor:
        shown = until(lambda: "Tax is 20" in (text := editor.hover("app/tax.py", 3, 5)) and text)
        assert "README.md:5" in shown and r"\<b\>flat\</b\> !\[a\]" in shown
        assert "docs/tax.md:1" not in shown and "Tax is high" not in shown
        assert editor.hover("app/ship.py", 4, 16) == shown
        assert [editor.hover("app/ship.py", *at) for at in ((3, 5), (4, 31), (2, 0), (99, 0))] == [""] * 4
        shop.replace("app/tax.py", "20", "21")
        assert "Tax is 20" not in until(
            lambda: "unsettled" in (text := editor.hover("app/ship.py", 4, 16)) and text
        )


def test_sync_and_access_ask_first_and_no_hook_waits_for_an_editor(project):
    project.ctx("agent", "enable", "claude", "--yes")
    project.write("web/server.py", "import app.tax\n")
    with editing(project.root) as editor:
        assert not is_app_open(project.context().workspace)
        before = project.files(".slate")
        editor.run("ctx-tui.sync")
        assert ".slate/modules.md" in editor.questions[0] and project.files(".slate") == before
        editor.choice = "Sync"
        editor.run("ctx-tui.sync", editor.uri())
        until(lambda: "0 stale" in editor.status["text"])
        editor.choice = "read"
        editor.run("ctx-tui.agentAccess", editor.uri())
    with editing(project.root, env={"CLAUDE_CODE_SESSION_ID": "s1"}) as editor:
        editor.choice = "full"
        editor.run("ctx-tui.agentAccess")
        assert "the human's" in editor.messages[-1]
    assert project.json("agent", "access")["access"] == "read"


def test_it_follows_a_checkout_inside_the_workspace_and_leaves_one_outside_alone(shop):
    outside, inside = shop.clone("library"), shop.clone("shop/vendor")
    for clone in (outside, inside):
        rename_flag(clone)
    with editing(shop.root, "../library/README.md", "vendor/README.md") as editor:
        editor.sees("vendor/README.md", "--dry-run")
        assert not editor.fixes("../library/README.md", 2) and len(editor.diagnostics) == 1


def test_without_the_extra_it_says_what_to_install(repo, monkeypatch):
    monkeypatch.setitem(sys.modules, "lsprotocol", None)
    monkeypatch.delitem(sys.modules, "ctx_tui.app.editor.server", raising=False)
    assert "`[lsp]` extra" in repo.ctx("lsp", code=1).err
