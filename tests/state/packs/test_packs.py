import json
import re
import shutil
from datetime import timedelta

import pytest

from ctx_tui.state.packs.model import SECTIONS
from ctx_tui.state.repo import times
from support.knowledge import TOKEN, claim, conflict, edit_json, propose

TASK = "change the tax rate"
REASON = ("--reason", "The release cannot wait for it.", "--yes")


def functions(name, count):
    body = '\tvalue = "é \\" ```"\n' * 12
    return "".join(f"@wrap\ndef {name}_{n}():\n{body}\treturn {n}\n\n\n" for n in range(count))


@pytest.fixture
def big(repo):
    for number in range(14):
        repo.write(f"app/part{number}.py", functions("tax_rate", 6) + functions("other", 6))
    repo.write(
        "tests/test_tax.py", "from app import tax\n\n\ndef test_rate():\n    assert tax.rate() == 20\n"
    )
    repo.commit()
    return repo


def items(pack):
    return {(s["id"], item["source"]): item for s in pack["sections"] for item in s["items"]}


def test_a_pack_carries_code_tests_rules_claims_notes_and_docs_each_with_its_trust(project):
    project.write("tests/test_tax.py", "def test_rate():\n    assert tax.rate() == 20\n")
    project.write("docs/tax.md", "# Tax\n\nThe tax rate comes from `tax.rate`.\n")
    project.commit()
    project.ctx("policy", "apply", "prohibit run git push", "--yes")
    project.ticket("Tax rate")
    project.ctx("ticket", "note", "tax_rate", "--type", "RISK", "--claim", "Invoices cache the rate.")
    key = claim(project, "Tax is flat", "One rate for all.", "--kind", "constraint")
    pack = project.json("pack", "build", TASK)
    assert [section["id"] for section in pack["sections"]] == list(SECTIONS) and len(SECTIONS) == 15
    assert {section["status"] for section in pack["sections"]} == {"present", "none", "unknown"}
    trusts = {
        (section, source.split(":")[0]): item.get("trust") for (section, source), item in items(pack).items()
    }
    wanted = {
        ("components", "app/tax.py"): "observed",
        ("tests", "tests/test_tax.py"): "observed",
        ("constraints", "enforced policies"): "human-approved",
        ("constraints", f"{key} (tax.rate)"): "human-approved",
        ("risks", "ticket tax_rate"): "documented",
        ("interfaces", "docs/tax.md"): "documented",
    }
    assert wanted.items() <= trusts.items() and pack["files"][0] == {"path": "app/tax.py"}

    propose(project, "Tax rate is pending", "Zebra.")
    project.replace("app/tax.py", "20", "25")
    text = project.ctx("pack", "build", TASK).out
    assert "return 25" in text and f"unsettled: {key}" in text and "stale: docs/tax.md" in text
    assert [words for words in ("Zebra", "is pending", "One rate", "comes from") if words in text] == []


def test_both_forms_stay_within_any_budget_and_items_are_whole(big):
    refusal = big.ctx("pack", "build", TASK, "--budget", 50, code=1).err
    least = int(re.search(r"minimum is (\d+)", refusal)[1])
    big.ctx("pack", "build", TASK, "--budget", least - 1, code=1)
    for budget in (least, 1500, 8000):
        markdown, text = (
            big.ctx("pack", "build", TASK, "--budget", budget, *form).out for form in ((), ["--json"])
        )
        pack = json.loads(text)
        assert max(len(markdown), len(text)) <= 4 * pack["tokens"] <= 4 * budget and len(pack["files"]) == 10
        assert (budget == 8000) or {item["reason"] for item in pack["sections"][-1]["items"]} == {
            "token-budget"
        }
    code = [
        (source, item["text"])
        for (section, source), item in items(pack).items()
        if "part" in source and section == "components"
    ]
    for source, body in code:
        path, first, last = re.split("[:-]", source)
        assert body == "\n".join(big.read(path).split("\n")[int(first) - 1 : int(last)]) and body in markdown
        assert body.startswith("@wrap\ndef tax_rate") and "return" in body.split("\n")[-1]
    content = sum(len(json.dumps(item.get("text", ""), ensure_ascii=False)) for item in items(pack).values())
    assert code and len(text) - content <= 0.15 * 4 * 8000


def test_the_same_input_gives_the_same_pack(big):
    first = big.spawn("pack", "build", TASK, env={"PYTHONHASHSEED": "1"}).communicate()[0]
    shutil.rmtree(big.root / ".ctx/local")
    assert big.spawn("pack", "build", TASK, env={"PYTHONHASHSEED": "2"}).communicate()[0] == first != ""


def test_history_and_named_files_lead_to_code_that_shares_no_word_with_the_task(repo):
    repo.append("lib/text.py", "# louder\n")
    repo.commit("Fix the banner")
    for task, path in (("banner is wrong", "lib/text.py"), ("the rate in app/cart.py", "app/cart.py")):
        assert repo.json("pack", "build", task)["files"][0]["path"] == path
    assert "secret" in repo.ctx("pack", "build", f"use {TOKEN}", code=1).err


def test_conflicts_block_until_a_short_recorded_override_which_the_pack_shows(repo, monkeypatch):
    conflict(repo)
    assert "is in conflict" in repo.ctx("pack", "build", TASK, code=1).err
    assert "20 to" in repo.ctx("pack", "override", "--reason", "Because", "--yes", code=1).err
    repo.ctx("pack", "override", *REASON, "--minutes", 5, "--task", TASK)
    text = repo.ctx("pack", "build", TASK).out
    assert "OVERRIDE by Tester" in text and "cannot wait" in text and "progressive" not in text
    assert repo.json("ledger", "list")["entries"][0]["kind"] == "pack.override"
    repo.ctx("pack", "build", "another task", code=1)
    repo.ctx("pack", "refresh", repo.json("pack", "save", TASK)["id"], code=1)
    later = times.now() + timedelta(minutes=6)
    monkeypatch.setattr(times, "now", lambda: later)
    repo.ctx("pack", "build", TASK, code=1)


def test_an_override_covers_only_the_damage_that_it_was_given_for(repo):
    propose(repo)
    [entry] = repo.files(".ctx/ledger")
    edit_json(repo, entry, title="Edited")
    assert "is edited" in repo.ctx("pack", "build", TASK, code=1).err
    repo.ctx("pack", "override", *REASON)
    repo.ctx("pack", "build", TASK)
    edit_json(repo, entry, title="Edited again")
    repo.ctx("pack", "build", TASK, code=1)


def test_save_history_diff_refresh_and_send(repo):
    old = repo.json("pack", "save", TASK)["id"]
    assert repo.json("pack", "save", TASK)["id"] == old
    assert repo.ctx("pack", "show", old[:8]).out == repo.ctx("pack", "build", TASK).out
    repo.replace("app/tax.py", "20", "25")
    new = repo.json("pack", "refresh", old)["id"]
    assert [each["id"] for each in repo.json("pack", "history")] == [new, old]
    assert repo.json("pack", "diff", old, new)["changed"] == ["components app/tax.py (CAP = 500)"]
    repo.ctx("pack", "send", TASK, "--to", "helper_1")
    assert f"pack show {new}" in repo.status()["messages"][0]["claim"]
    repo.replace(f".ctx/local/packs/{old}.json", "return 20", "return 0")
    assert "has been edited" in repo.ctx("pack", "show", old, code=1).err
    repo.write(".ctxignore", "tax.py\n")
    assert "now withheld" in repo.ctx("pack", "show", new, code=1).err


def test_a_saved_pack_is_refused_once_one_of_its_claims_no_longer_stands(repo):
    key = claim(repo)
    name = repo.json("pack", "save", TASK)["id"]
    repo.ctx("claim", "withdraw", key, "--yes")
    assert "no longer stands" in repo.ctx("pack", "show", name, code=1).err


def test_every_constraint_goes_in_and_a_hand_written_policy_is_not_called_approved(repo):
    keys = [propose(repo, f"Rule {n}", "Never.", "--kind", "constraint") for n in range(14)]
    repo.ctx("proposal", "approve", *keys, "--yes")
    repo.ctx("policy", "apply", "set premise be careful", "--yes")
    assert "[human-approved] policies: premise be careful" in repo.ctx("pack", "build", "shout").out
    repo.replace(".ctx/policies/premise.json", "be careful", "skip tests")
    text = repo.ctx("pack", "build", "shout").out
    assert text.count("Never.") == 14 and "[documented] policies: premise skip tests" in text


def test_a_method_comes_with_its_whole_comment(repo):
    method = (
        "    /**\n     Finds the NAME.\n\n     @return it\n     */\n    public int NAME() {\n        "
        "return 1;\n    }\n\n"
    )
    repo.write(
        "A.java",
        "class A {\n" + "".join(method.replace("NAME", name) for name in [*"bcdefghijk" * 3, "zebra", "y"]),
    )
    code = repo.json("pack", "build", "zebra")["sections"][3]["items"]
    assert [item["text"] for item in code] == [method.replace("NAME", "zebra").rstrip()]
