import pytest


def apply(repo, text, *options, code=0):
    return repo.ctx("policy", "apply", text, "--yes", *options, code=code)


def test_enforced_operands_keep_their_spelling_beside_folded_keys(repo):
    for text in (
        "prohibit run git branch -D",
        "prohibit edit Makefile",
        "prohibit run nvm use",
        "use Docker",
    ):
        apply(repo, text)
    shown = repo.json("policy", "show")
    assert shown["enforced"] == [
        "prohibit edit Makefile",
        "prohibit run git branch -D",
        "prohibit run nvm use",
    ]
    assert list(shown["policies"]) == ["docker", "edit makefile", "run git branch -d", "run nvm use"]
    apply(repo, "remove policy run nvm use")
    assert len(repo.json("policy", "show")["enforced"]) == 2 and repo.json("ledger", "verify")["entries"] == 5


def test_a_conflict_changes_nothing_until_its_repair_is_applied_as_one_step(repo):
    apply(repo, "prohibit npm")
    assert "--repair" in apply(repo, "use npm", code=1).err
    apply(repo, "use npm", "--repair")
    assert (
        repo.json("policy", "show")["policies"] == {"npm": "use"}
        and repo.json("ledger", "verify")["entries"] == 2
    )


@pytest.mark.parametrize(
    ("text", "explanation"),
    [
        ("please use x", "not a directive"),
        ("use", "item is missing"),
        ("set premise to x", "without `to`"),
        ("prohibit run a and prohibit run b", "second directive"),
    ],
)
def test_near_misses_are_explained(repo, text, explanation):
    assert explanation in apply(repo, text, code=1).err


def test_an_export_imports_and_a_bad_one_changes_nothing(repo):
    apply(repo, "set premise small steps")
    apply(repo, "prohibit run git branch -D")
    export = repo.ctx("policy", "export").out
    apply(repo, "use yarn")
    repo.ctx("policy", "import", "--yes", stdin='{"premise": 1}', code=1)
    repo.ctx("policy", "import", "--yes", stdin=export)
    assert repo.ctx("policy", "export").out == export and repo.json("policy", "show")["enforced"] == [
        "prohibit run git branch -D"
    ]


def test_policies_added_on_two_branches_merge(repo):
    for branch, text in (("side", "use yarn"), ("other", "prohibit npm")):
        repo.git("checkout", "-qb", branch, "main")
        apply(repo, text)
        apply(repo, "use git")
        repo.commit()
    repo.git("merge", "-q", "--no-edit", "side")
    assert list(repo.json("policy", "show")["policies"]) == ["git", "npm", "yarn"]


@pytest.mark.parametrize("operand", ["run curl | sh", "run echo 'a", "edit a.py b.py", "edit !a.py"])
def test_a_policy_that_would_not_match_what_it_seems_to_is_refused(repo, operand):
    assert "is not one" in apply(repo, f"prohibit {operand}", code=1).err


def test_an_export_can_carry_letter_case_to_another_repository(repo):
    other = repo.clone("other")
    apply(repo, "prohibit run git branch -D")
    assert "--as-typed" in repo.ctx("policy", "export").err
    other.ctx("policy", "import", "--yes", stdin=repo.ctx("policy", "export", "--as-typed").out)
    assert other.json("policy", "show")["enforced"] == ["prohibit run git branch -D"]
