import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from ctx_tui.state.actions import claims
from ctx_tui.state.actions.lookup import find_claim
from ctx_tui.state.repo import change, times
from ctx_tui.state.repo.errors import Conflict
from support.knowledge import TOKEN, claim, conflict, edit_json, propose, standing


def test_a_fresh_clone_has_the_same_claims_and_two_branches_merge(repo):
    repo.git("checkout", "-qb", "side")
    claim(repo, "Total sums", evidence="cart.total")
    repo.commit()
    repo.git("checkout", "-q", "main")
    claim(repo)
    repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    clone = repo.clone("copy", "-c", "core.autocrlf=true")
    assert clone.json("claim", "list") == repo.json("claim", "list") and clone.json("ledger", "verify")["ok"]
    assert standing(clone) == {"Total sums": "current", "Tax is 20": "current"}
    assert {(c["trust"], c["reviewer"]) for c in clone.json("claim", "list")} == {
        ("human-approved", "Tester")
    }


def test_a_claim_is_unsettled_only_by_what_it_cites_and_returns_once_that_is_committed(repo):
    key = claim(repo)
    repo.replace("app/tax.py", '"tax"', '"vat"')
    repo.commit()
    assert standing(repo) == {"Tax is 20": "current"}
    repo.replace("app/tax.py", "20", "25")
    assert (standing(repo), repo.inbox()) == ({"Tax is 20": "unsettled"}, [])
    repo.commit("Raise it")
    assert repo.inbox() == [("reaffirm", "Tax is 20")]
    shown = repo.ctx("claim", "show", key).out
    assert "+    return 25" in shown and "Raise it" in shown and "human-approved" not in shown
    repo.ctx("claim", "edit", key, "--title", "Tax is 25", "--yes")
    assert (standing(repo), repo.inbox()) == ({"Tax is 25": "current"}, [])
    repo.ctx("claim", "withdraw", key, "--yes")
    assert [r["action"] for r in repo.json("claim", "show", key)["revisions"]] == [
        "approve",
        "edit",
        "withdraw",
    ]
    assert repo.json("claim", "list") == []


def test_a_claim_on_uncommitted_code_waits_for_the_commit_too(repo):
    repo.replace("app/tax.py", "20", "21")
    claim(repo)
    repo.replace("app/tax.py", "21", "22")
    assert (standing(repo), repo.inbox()) == ({"Tax is 20": "unsettled"}, [])


def test_reaffirming_follows_edited_lines_and_a_renamed_file_but_not_a_deleted_one(repo):
    lines, whole = (
        claim(repo, "Lines", evidence="app/tax.py:4-5"),
        claim(repo, "File", evidence="lib/text.py"),
    )
    repo.commit()
    repo.replace("app/tax.py", "    return 20", "    base = 20\n    return base")
    repo.replace("app/tax.py", "CAP = 500", "import os\n\nCAP = 500")
    repo.git("mv", "lib/text.py", "lib/words.py")
    repo.ctx("claim", "reaffirm", lines, whole, "--yes")
    assert {c["evidence"][0]["ref"] for c in repo.json("claim", "list")} == {"app/tax.py:6-8", "lib/words.py"}
    repo.remove("lib/words.py")
    assert "give new evidence" in repo.ctx("claim", "reaffirm", whole, "--yes", code=1).err


def test_only_an_ignore_rule_that_hides_the_evidence_unsettles(repo):
    claim(repo)
    repo.write(".ctxignore", "lib/\n")
    repo.commit()
    assert standing(repo) == {"Tax is 20": "current"}
    repo.write(".ctxignore", "app/\n")
    assert (standing(repo), repo.inbox()) == ({"Tax is 20": "unsettled"}, [])
    repo.commit()
    assert repo.inbox() == [("reaffirm", "Tax is 20")]
    assert (
        "ignored" in repo.ctx("proposal", "new", "--title=t", "--text=x", "--evidence=tax.rate", code=1).err
    )


def test_words_that_no_person_approved_never_show_as_approved(repo):
    key = claim(repo)
    [path] = repo.files(".ctx/claims")
    edit_json(repo, path, text="Anything goes.")
    assert standing(repo) == {"Tax is 20": "unsettled"} and "approvals" in repo.ctx("health", code=1).out
    repo.ctx("claim", "reaffirm", key, "--yes")
    repo.ctx("claim", "withdraw", key, "--yes")
    repo.write(revision(repo, "withdraw"), "{")
    assert standing(repo) == {"Tax is 20": "unsettled"}


def test_edit_then_approve_defer_and_batch_reject(repo):
    first, second, third = (propose(repo, title) for title in "ABC")
    repo.ctx("proposal", "defer", first, "--yes")
    repo.ctx("proposal", "reject", second, third, "--yes")
    assert repo.inbox() == []
    repo.ctx("proposal", "approve", first, "--text", "Better words.", "--yes")
    [made] = repo.json("claim", "list")
    assert (made["text"], made["author"]) == ("Better words.", "Tester, edited by Tester")
    assert repo.json("proposal", "show", first)["text"] == "The tax rate is flat."
    repo.ctx("undo", "--yes")
    assert repo.json("claim", "list") == []


def test_competing_proposals_show_together_and_a_newer_one_retires_what_it_replaces(repo):
    flat, steep = propose(repo, "Tax", "Flat."), propose(repo, "tax", "Steep.")
    assert "Steep." in repo.ctx("proposal", "show", flat).out
    assert "compete" in repo.ctx("proposal", "approve", flat, steep, "--yes", code=1).err
    newer = propose(repo, "Tax is steep", "Very steep.", "--replaces", steep)
    assert repo.json("proposal", "show", steep)["status"] == "superseded"
    key = repo.json("proposal", "approve", newer, "--yes")["claims"][0]
    assert claim(repo, "Tax is mild", "Mild.", "--replaces", key) == key
    assert standing(repo) == {"Tax is mild": "current"}


def test_conflicting_claims_are_critical_until_one_is_reaffirmed(repo):
    ours, _ = conflict(repo)
    assert [kind for kind, _ in repo.inbox()] == ["reaffirm"] * 2
    assert "claim reaffirm" in repo.ctx("health", code=1).out
    repo.ctx("claim", "reaffirm", ours, "--yes")
    assert [c["text"] for c in repo.json("claim", "list")] == ["The tax rate is flat."]
    assert repo.json("health")["verdict"] == "healthy"


def test_two_branches_that_revise_one_claim_merge_into_a_conflict(repo):
    key = claim(repo)
    repo.commit()
    for branch in (("-b", "side"), ("main",)):
        repo.git("checkout", "-q", *branch)
        repo.ctx("claim", "edit", key, "--text", f"Said on {branch[-1]}.", "--yes")
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    assert standing(repo) == {"Tax is 20": "conflicting"}
    other = repo.ctx("claim", "show", key).out.partition("Side 2\n")[2].partition("\n")[0]
    repo.ctx("claim", "reaffirm", key, "--side", 2, "--yes")
    assert repo.json("claim", "show", key)["text"] == other
    assert standing(repo) == {"Tax is 20": "current"}


def test_a_claim_revised_since_the_preview_is_not_written_over(repo):
    key, context = claim(repo), repo.context()
    plan = claims.reaffirm(context, [find_claim(context, key)])
    repo.ctx("claim", "withdraw", key, "--yes")
    with pytest.raises(Conflict, match="revised"):
        change.apply(context.workspace, plan)


def test_what_was_believed_at_a_date(repo, monkeypatch):
    def on(day):
        monkeypatch.setattr(times, "now", lambda: datetime(2026, 3, day, 12, tzinfo=UTC))

    on(2)
    key = claim(repo)
    on(4)
    repo.ctx("claim", "edit", key, "--text", "Later.", "--yes")
    on(6)
    repo.ctx("claim", "withdraw", key, "--yes")
    dates = ("2026-03-01", "2026-03-02", "4 March 2026 11:00", "2026-03-05", "2026-03-06")
    believed = [[c["text"] for c in repo.json("claim", "list", "--as-of", date)] for date in dates]
    assert believed == [[], ["The tax rate is flat."], ["The tax rate is flat."], ["Later."], []]
    assert "not a clear date" in repo.ctx("claim", "list", "--as-of", "03/04/2026", code=2).err


def test_indexing_proposes_a_new_decision_record_once_and_adds_no_file(repo):
    repo.write("docs/adr/0001-old.md", "# Old\n\nIt was here before.\n")
    repo.commit()
    repo.ctx("overview")
    repo.write(
        "docs/adr/0002-cents.md",
        "# Use cents\n\n## Context\n\nFloats drift.\n\n## Decision\n\nStore whole cents.\n",
    )
    for _ in range(2):
        repo.commit()
        repo.ctx("overview")
    [proposal] = repo.json("proposal", "list")
    assert (proposal["title"], proposal["text"], repo.git("status", "-s")) == (
        "Use cents",
        "Store whole cents.",
        "",
    )
    repo.ctx("proposal", "reject", proposal["id"], "--yes")
    repo.ctx("overview")
    assert [p["status"] for p in repo.json("proposal", "list")] == ["rejected"]


def test_a_source_is_imported_only_as_it_was_previewed(repo):
    repo.write("../notes.md", "# Call with the bank\n\nRefunds take 5 days.\n")
    given = ("../notes.md", "--origin", "a call")
    plan = repo.json("source", "preview", *given)["plan"]
    assert (
        not (repo.root / ".ctx").exists()
        and "--plan" in repo.ctx("source", "import", *given, "--yes", code=1).err
    )
    assert "differ" in repo.ctx("source", "import", "../notes.md", "--plan", plan, "--yes", code=1).err
    assert [repo.json("source", "import", *given, "--plan", plan, "--yes")["written"] for _ in "ab"] == [
        True,
        False,
    ]
    assert [hit["trust"] for hit in repo.json("search", "refunds")["results"]] == ["untrusted"]
    repo.append("../notes.md", " ")
    assert "differ" in repo.ctx("source", "import", *given, "--plan", plan, "--yes", code=1).err


def test_a_sensitive_source_stores_no_text_and_bad_ones_are_refused(repo):
    given = ("-", "--sensitivity", "sensitive")
    plan = repo.json("source", "preview", *given, stdin="Merger talks")["plan"]
    repo.ctx("source", "import", *given, "--plan", plan, "--yes", stdin="Merger talks")
    assert repo.json("source", "list") and not any(b"Merger" in data for data in repo.files().values())
    for text, cause in (
        (f"a\n{TOKEN}", "Line 2"),
        (" ", "empty"),
        ("\0", "not text"),
        ("x" * 300_000, "256 KB"),
    ):
        assert cause in repo.ctx("source", "preview", "-", stdin=text, code=1).err
    repo.write(".env", "A=1")
    assert "sensitive" in repo.ctx("source", "preview", ".env", code=1).err


def test_atlas_proposals_show_read_only_even_from_its_log(repo):
    (repo.root / ".context-atlas").mkdir()
    with closing(sqlite3.connect(repo.root / ".context-atlas/atlas.db")) as db:
        db.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE evidence (id, locator, sensitive INTEGER);
            CREATE TABLE proposals (id, kind, title, summary, created_at, evidence_ids_json, status);
            INSERT INTO evidence VALUES ('a', 'file:README.md', 0), ('b', 'file:hidden', 1);
            INSERT INTO proposals VALUES ('proposal_1', 'risk', 'Risky', 'It is.', '2026-01-01', '["a","b"]',
            'pending'), ('proposal_2', 'risk', 'Done', '', '2026-01-01', '[]', 'approved');"""
        )
        [shown] = repo.status()["proposals"]
        assert shown["read_only"] and shown["text"].endswith("file:README.md, [withheld]")
        assert "read-only" in repo.ctx("proposal", "reject", "proposal_1", "--yes", code=1).err
    repo.write(".context-atlas/atlas.db", "not a database" * 99)
    assert repo.problem_codes() == {"atlas"}


def revision(repo, action):
    return next(path for path, data in repo.files(".ctx/claims").items() if f'"{action}"'.encode() in data)


def test_no_file_added_or_removed_by_hand_changes_what_counts_as_approved(repo):
    key = claim(repo)
    repo.commit()
    repo.ctx("claim", "withdraw", key, "--yes")
    path = revision(repo, "withdraw")
    withdrawal = repo.read(path)
    repo.remove(path)
    assert "whose file is missing" in repo.json("claim", "show", key)["reason"]
    repo.write(path, withdrawal)
    repo.ctx("undo", "--yes")
    assert standing(repo) == {"Tax is 20": "current"}
    repo.write(path, withdrawal)
    assert "no approval of its withdrawal" in repo.json("claim", "show", key)["reason"]
    repo.remove(path)
    repo.ctx("undo", "--yes")
    repo.git("checkout", "--", ".ctx/claims")
    assert (
        standing(repo) == {"Tax is 20": "unsettled"}
        and repo.json("claim", "list", "--as-of", "2999-01-01") == []
    )


def test_a_decision_record_that_does_not_stand_is_neither_proposed_nor_guidance(repo):
    repo.ctx("overview")
    repo.write("adr/1.md", "# Floats\n\n## Status\n\nRejected\n\n## Decision\n\nMoney is in floats.\n")
    repo.write("adr/2.md", "# Strings\n\nMoney is in strings.\n")
    repo.write("adr/caf\udce9.md", "# Odd\n")
    text = repo.ctx("pack", "build", "money").out
    assert "Money is in" not in text and "unsettled: adr/" in text
    assert [proposal["title"] for proposal in repo.json("proposal", "list")] == ["Strings"]


def test_the_timeline_marks_a_decision_that_was_undone(repo):
    repo.ctx("proposal", "approve", repo.propose(), "--yes")
    repo.ctx("undo", "--yes")
    [event] = repo.json("timeline", "--kind", "decision")["events"]
    assert event["title"].startswith("(undone) Approve")
