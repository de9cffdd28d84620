import pytest

from ctx_tui.state.actions.land import is_other_work
from ctx_tui.state.actions.review import find_review
from support.review import show

TESTS = """import pytest


def test_rate():
    assert rate() == 20
    assert limit() == 500


def test_label():
    assert label() == "tax"
"""
GO = 'func TestRate(t *testing.T) {\n\tif rate() != 20 {\n\t\tt.Fatal("rate")\n\t}\n}\n'
JS = "it('adds', () => {\n  expect(add(1, 1)).toBe(2);\n});\n"
RUST = (
    '#[test]\nfn rate() {\n    let rate = load()\n        .expect("a file");\n    assert_eq!(rate, 20);\n}\n'
)
CARGO = (
    '[package]\nversion = "1.0.0"\n\n[dependencies]\nregex = "1"\nown = {path = "own", version = "1.0.0"}\n'
)
BEFORE = {
    "tests/test_tax.py": TESTS,
    "tax_test.go": GO,
    "add.test.js": JS,
    "tests/tax.rs": RUST,
    "Cargo.toml": CARGO,
    "package.json": '{"version": "1.0.0", "dependencies": {"qs": "1"}}\n',
    "pytest.ini": "[pytest]\n",
}
NEW_TEST = "def test_new():\n    assert new()\n"
ON_WINDOWS = '@pytest.mark.skipif(WIN, reason="no pager")\n'
CASES = "@pytest.mark.parametrize(\n" + "    1,\n" * 12 + ")\n"
LABEL_TEST = TESTS[TESTS.index("def test_label") :]
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def edited(old, new):
    assert old in TESTS
    return {"tests/test_tax.py": TESTS.replace(old, new)}


FLAGGED = [
    ("test-weakened", edited(LABEL_TEST, "")),
    ("test-weakened", edited("    assert limit() == 500\n", "")),
    ("test-weakened", edited("    assert limit()", "    # assert limit()")),
    ("test-weakened", edited("== 500", "== 500 or True")),
    ("test-weakened", edited("def test_label", "@pytest.mark.skip\ndef test_label")),
    ("test-weakened", edited("def test_label", f"{NEW_TEST}\n\n{ON_WINDOWS}def test_label")),
    ("test-weakened", {"tests/test_tax.py": None}),
    ("test-weakened", {"tests/test_tax.py": None, "tests/tax_checks.py": TESTS}),
    ("test-weakened", {"tax_test.go": GO.replace("\tif rate", '\tt.Skip("later")\n\tif rate')}),
    ("test-weakened", {"add.test.js": JS.replace("it(", "it.skip(")}),
    ("test-weakened", {"tests/tax.rs": RUST.replace("    assert_eq!(rate, 20);\n", "")}),
    ("test-weakened", {"pytest.ini": "[pytest]\naddopts = --deselect tests/test_tax.py\n"}),
    ("ci-changed", {".github/workflows/test.yml": "on: push\n"}),
    ("hooks-changed", {".pre-commit-config.yaml": "repos: []\n"}),
    ("hooks-changed", {".claude/settings.json": "{}\n"}),
    ("dependencies-changed", {"Cargo.toml": CARGO + 'left-pad = "1"\n'}),
    ("dependencies-changed", {"package.json": '{"version": "1.0.0", "dependencies": {"qs": "2"}}\n'}),
    ("secret", {"app/deploy.py": f'TOKEN = "{TOKEN}"\n'}),
    ("secret", {".env": "MODE=live\n"}),
    ("conflict-marker", {"app/new.py": "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n"}),
]
ORDINARY = [
    edited("== 20", "== 21"),
    edited("test_label", "test_the_label"),
    edited(LABEL_TEST, "") | {"tests/test_label.py": LABEL_TEST},
    edited(LABEL_TEST, f"{LABEL_TEST}\n\n{ON_WINDOWS}{CASES}{NEW_TEST}"),
    {"tests/tax.rs": RUST.replace('\n        .expect("a file")', "?")},
    {"Cargo.toml": CARGO.replace("1.0.0", "1.1.0") + "[package.metadata.binstall.overrides.x86]\na = 1\n"},
    {"package.json": '{"exports": {"require": {"a": "b"}}, "dependencies": {"qs": "1"}}\n'},
    {"add.test.js": JS.replace("it('adds'", "it.each([1, 2])('adds %d'")},
    {".env.example": "TOKEN=\n"},
]


@pytest.fixture
def flags_after(repo):
    """Each edit is made on a clean checkout. None deletes the file."""
    for path, text in BEFORE.items():
        repo.write(path, text)
    repo.commit()

    def flags(edits):
        repo.git("stash", "-qu")
        for path, text in edits.items():
            repo.remove(path) if text is None else repo.write(path, text)
        return show(repo)

    return flags


def test_what_is_flagged(flags_after):
    for kind, edits in FLAGGED:
        review = flags_after({"A.md": "Unflagged, and first by name.\n", **edits})
        assert [flag["kind"] for flag in review["flags"]] == [kind], edits
        assert review["files"][0]["path"] == review["flags"][0]["path"]
        assert TOKEN not in str(review)


def test_a_folded_file_is_flagged_and_an_edit_to_it_is_another_change(repo):
    repo.write("shop/vendor/test_pay.py", TESTS)
    repo.commit()
    repo.write("shop/vendor/test_pay.py", "")
    repo.write("A.md", "Unflagged, and first by name.\n")
    review = show(repo)
    assert [flag["kind"] for flag in review["flags"]] == ["test-weakened"]
    assert review["files"][0]["path"] == "shop/vendor/test_pay.py"
    seen = find_review(repo.context(), "")
    repo.write("__pycache__/a.pyc", "")
    assert not is_other_work(seen, find_review(repo.context(), ""))
    repo.write("uv.lock", "version = 1\n")
    assert is_other_work(seen, find_review(repo.context(), ""))


def test_what_ordinary_work_does_is_not_flagged(flags_after):
    for edits in ORDINARY:
        review = flags_after(edits)
        assert review["files"] and review["flags"] == [], edits
