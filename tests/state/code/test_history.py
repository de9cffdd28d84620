"""What became of cited code, by the commits."""

import pytest

from ctx_tui.state.code.evidence import pin_evidence
from ctx_tui.state.code.history import SEARCHED_COMMITS, explain
from ctx_tui.state.code.pins import check
from ctx_tui.state.repo.tree import Checkout


def commit(repo, subject):
    repo.git("add", "-A")
    repo.git("commit", "-qm", subject)


def drift_of(repo, pin):
    tree = Checkout(repo.root)
    return explain(tree, check(tree, pin))


@pytest.mark.parametrize(("before", "after"), [(0, 0), (3, 0), (0, 3), (5, SEARCHED_COMMITS)])
def test_the_commit_that_broke_a_pin_is_found_among_those_that_did_not(repo, before, after):
    pin = pin_evidence(Checkout(repo.root), "tax.rate", [""])
    for number in range(before + 1 + after):
        if number == before:
            repo.replace("app/tax.py", "return 20", "return 25")
        repo.append("app/tax.py", f"# {number}\n")
        commit(repo, "Raise it" if number == before else "Comment")
    found = drift_of(repo, pin)
    assert found.commit.subject == "Raise it" and "+    return 25" in found.diff


def test_a_file_is_followed_through_renames_and_rewrites(repo):
    pin = pin_evidence(Checkout(repo.root), "app/tax.py", [""])
    for old, new in (("app/tax.py", "lib/levy.py"), ("lib/levy.py", "lib/duty.py")):
        repo.git("mv", old, new)
        commit(repo, "Move")
        repo.write(new, "".join(f"{new[4]}{number} = {number}\n" for number in range(30)))
        commit(repo, "Rewrite")
    assert drift_of(repo, pin).new_ref == "lib/duty.py"
