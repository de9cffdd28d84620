from itertools import pairwise

import pytest

from ctx_tui.state.code.citation import parse_citation
from ctx_tui.state.code.evidence import check_evidence, pin_evidence
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.code.pins import check
from ctx_tui.state.code.resolve import Target, resolve
from ctx_tui.state.repo import tree as trees
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.tree import Checkout

NESTED = "class Box:\n    def size(self):\n        return 1\n\n\ndef size():\n    return 2\n"
FILES = {
    "src/shop/box.py": NESTED,
    "src/shop/__init__.py": "from .box import Box\n",
    "src/shop/lid.py": "class Lid:\n    def open_up(self):\n        pass\n\n\ndef hidden():\n    pass\n",
    "src/my-kit/tool.py": "def run_it():\n    pass\n",
    "src/line.py": "class A:\n    def far(self): ...\n"
    + "".join(f"class {b}({a}): ...\n" for a, b in pairwise("ABCDE")),
    "deep/shop/crate.py": "class Outer:\n    class Inner:\n        def peek(self): ...\n",
    "tests/box.py": NESTED,
    "tests/only.py": "def just_here():\n    pass\n",
    "one/twin.py": "def do_both():\n    pass\n",
    "two/twin.py": "def do_both():\n    pass\n",
    "conf/app.yml": "port: 1\n",
    "pay/fees.go": "package pay\n\nfunc Fee() int { return 1 }\n",
    "native/pack.c": "int pack(void);\n",
    "-odd/a.txt": "",
    "odd:3": "a\n",
    **{f"m{n}/five.py": "x = 1\n" for n in range(5)},
    **{f"m{n}/six.py": "x = 1\n" for n in range(6)},
}


@pytest.fixture
def tree(repo):
    for path, text in FILES.items():
        repo.write(path, text)
    return Checkout(repo.root)


def found(tree, text, *arguments, **options):
    targets = resolve(tree, parse_citation(text), *arguments, **options)
    return " ".join(t.path + "/" * t.folder + f":{t.start}-{t.end}" * bool(t.start or t.end) for t in targets)


def test_what_each_spelling_leads_to(tree):
    expected = {
        "app": "app/",
        "/app/tax.py": "app/tax.py",
        "tax.py": "app/tax.py",
        "pack.c": "native/pack.c",
        "shop/box.py:2": "src/shop/box.py:2-2",
        "conf/app.yml::port": "conf/app.yml",
        "src/shop/box.py::size": "src/shop/box.py:6-7",
        "src/shop/lid.py::open_up": "src/shop/lid.py:2-3",
        "box.size": "src/shop/box.py:6-7",
        "Box.size": "src/shop/box.py:2-3",
        "shop.box": "src/shop/box.py",
        "shop.box.Box.size": "src/shop/box.py:2-3",
        "shop.Box": "src/shop/box.py:1-3",
        "my_kit.tool.run_it": "src/my-kit/tool.py:1-2",
        "pay.Fee": "pay/fees.go:3-3",
        "internal/pay.Fee": "pay/fees.go:3-3",
        "open_up()": "src/shop/lid.py:2-3",
        "just_here()": "tests/only.py:1-2",
        "Inner.peek": "deep/shop/crate.py:3-3",
        "shop.Outer.Inner": "deep/shop/crate.py:2-3",
        "D.far": "src/line.py:2-2",
        "twin.do_both": "one/twin.py:1-2 two/twin.py:1-2",
        "five.x": " ".join(f"m{n}/five.py:1-1" for n in range(5)),
        # Outside, ambiguous, the reader's own file, not exported, in another package, or too far.
        **dict.fromkeys((".", "../tax.py", "./tax.py", "/tax.py", "twin.py", "do_both()", "six.x"), ""),
        **dict.fromkeys(("app.yml", "only.py", "shop.hidden", "lib.box.size", "lid.open_up", "E.far"), ""),
        **dict.fromkeys(("conf/app.yml::host", "Lid.open_up.more", "app/tax.py::nothing"), ""),
    }
    assert {text: found(tree, text) for text in expected} == expected


def test_bases_are_tried_in_turn_and_nothing_is_searched_unless_asked(tree):
    assert found(tree, "twin.py", ("lib", "two", "one")) == "two/twin.py"
    assert found(tree, "/twin.py", ("two",)) == ""
    assert found(tree, "tax.py", search=False) == found(tree, "tax.rate", search=False) == ""


def test_evidence_is_pinned_where_it_says(tree):
    refs = ("odd:3", "-odd/a.txt", f"{tree.root}/app/tax.py", "`tax.rate` (flat)", "app")
    pins = [pin_evidence(tree, ref, [""]) for ref in refs]
    assert [(pin.path, pin.basis) for pin in pins] == [
        *(("odd:3", "text"), ("-odd/a.txt", "text"), ("app/tax.py", "code")),
        *(("app/tax.py", "symbol"), ("app", "existence")),
    ]
    assert pins[-1].to_json() == {"ref": "app", "path": "app", "basis": "existence"}
    refusals = {"twin.do_both": "defined in one/twin.py, two/twin.py", "shop/box.py": "not in this repo"}
    refusals |= dict.fromkeys(("app/tax.py:0-2", "app/tax.py:3-2", "app/tax.py:13-14"), "has 13 lines")
    for ref, said in refusals.items():
        with pytest.raises(Refusal, match=said):
            pin_evidence(tree, ref, [""])


def test_without_a_pin_only_existence_and_bounds_are_checked(tree, monkeypatch):
    expected = {
        **dict.fromkeys(("app/tax.py", "app/tax.py:1-13", "app/tax.py:13", "tax.rate"), "cannot tell"),
        **dict.fromkeys(("app/tax.py:13-14", "app/tax.py:5-4", "app/gone.py", "tax::gone"), "gone"),
        **dict.fromkeys(("example.com", "It was seen.")),
    }
    verdicts = {item: check_evidence(tree, item, [""]) for item in expected}
    assert {item: verdict and verdict.state for item, verdict in verdicts.items()} == expected
    assert verdicts["tax.rate"].target == Target("app/tax.py", 4, 5, ("rate",))
    pin = pin_evidence(tree, "app/tax.py:4", [""])
    assert check_evidence(tree, "anything", [""], pin).holds
    monkeypatch.setattr(trees, "MAX_FILE_BYTES", 1)
    for stored in (None, pin):
        verdict = check_evidence(Checkout(tree.root), "app/tax.py:4", [""], stored)
        assert verdict.state == "cannot tell" and "the most that is read" in verdict.reason


TWO = "def a():\n    x = 1\n    return x\n\n\ndef b():\n    return 2\n"
SPACED = "# note\n\nx = 1\n\ny = 2\n"
CHANGES = {
    "into another function": (
        "p.py:2",
        TWO,
        "def a():\n    return x\n\n\ndef b():\n    x = 1\n",
        "changed",
        2,
    ),
    "beside a new function": ("p.py:2", TWO, f"def c(): ...\n{TWO}", "moved", 3),
    "last line": ("p.py:7", TWO, f"\n{TWO}", "moved", 8),
    "first line": ("p.py:1", TWO, f"{TWO}z = 1\n", "unchanged", 1),
    "within a wider range": ("p.py:2-4", SPACED, f"{SPACED}z = 1\n", "unchanged", 2),
    "to the range's last line": ("p.py:2-4", SPACED, f"\n{SPACED}", "unchanged", 2),
    "past the range": ("p.py:2-4", SPACED, f"\n\n{SPACED}", "moved", 5),
    "above the range": ("p.py:2-4", SPACED, "x = 1\n", "moved", 1),
    "a cited comment": ("p.py:1", SPACED, SPACED.replace("note", "other"), "changed", 1),
    "a comment that moves": ("p.py:1", SPACED, f"def f():\n    pass\n{SPACED}", "moved", 3),
    "more on the line": ("p.py:3", SPACED, SPACED.replace("x = 1", "x = 1; z = 3"), "changed", 3),
    "more before it": ("p.py:3", SPACED, SPACED.replace("x = 1", "z = 3; x = 1"), "changed", 3),
    "the nearest copy": ("p.txt:4", "a\nb\nc\nx\n", "x\na\nb\nc\nx\nd\ne\nx\n", "moved", 5),
    "still the last line": ("p.txt:2", "a\nb\n", "a\nc\n", "changed", 2),
    "past the end": ("p.txt:2", "a\nb\n", "a\n", "gone", None),
    "symbol moved": ("p.py::b", TWO, f"\n{TWO}", "unchanged", 7),
    "now imported": ("p.py::b", TWO, "from q import b\n", "changed", 0),
    "another import": ("p.py::b", TWO, "from q import c\nprint(b)\n", "gone", None),
    "does not parse": ("p.py::b", TWO, "b (((\n", "cannot tell", 0),
    "does not parse or name it": ("p.py::b", TWO, "c (((\n", "gone", None),
    "method does not parse": ("p.py::Box.size", NESTED, "size (((\n", "cannot tell", 0),
    "its class is imported": ("p.py::Box.size", NESTED, "from q import Box\n", "changed", 0),
}


@pytest.mark.parametrize("name", CHANGES)
def test_the_verdict_and_where_the_code_is_now(tmp_path, name):
    ref, before, after, *expected = CHANGES[name]
    (path := tmp_path / ref.partition(":")[0]).write_text(before)
    pin = pin_evidence(Checkout(tmp_path), ref, [""])
    path.write_text(after)
    for stored in (Pin.from_json(pin.to_json()), Pin.from_line(pin.to_line())):
        verdict = check(Checkout(tmp_path), stored)
        assert [verdict.state, verdict.target and verdict.target.start] == expected


def test_a_file_that_became_a_folder_and_a_folder_that_is_gone(repo):
    file, folder = (pin_evidence(Checkout(repo.root), ref, [""]) for ref in ("lib/text.py", "app"))
    assert check(Checkout(repo.root), folder).target == Target("app", folder=True)
    repo.remove("lib/text.py")
    repo.write("lib/text.py/a", "")
    repo.git("rm", "-rq", "app")
    repo.write(".gitmodules", "")
    verdict = check(Checkout(repo.root), file)
    assert (verdict.state, verdict.target) == ("changed", Target("lib/text.py", folder=True))
    for pin in (folder, Pin("app/tax.py", "app/tax.py", "code")):
        assert check(Checkout(repo.root), pin).state == "gone"


@pytest.mark.parametrize("folder", ["aaa", "zzz"])
def test_a_name_is_followed_to_another_file_and_a_path_is_not(repo, folder):
    name, path = (pin_evidence(Checkout(repo.root), ref, [""]) for ref in ("tax.rate", "./app/tax.py"))
    repo.git("mv", "app", folder)
    moved = check(Checkout(repo.root), name)
    assert (moved.state, moved.reason, moved.pin) == ("unchanged", "unchanged", name)
    assert check(Checkout(repo.root), path).state == "gone"
    repo.replace(f"{folder}/tax.py", "20", "25")
    changed = check(Checkout(repo.root), name)
    assert changed.state == "changed" and f"now leads to {folder}/tax.py" in changed.reason


def test_the_short_form_of_a_pin():
    assert Pin.from_line("a.py:2-3 @ code:f0:7:2::b/a.py") == Pin(
        "a.py:2-3", "b/a.py", "code", "f0", "", "", 2, 3, 7, 2
    )
    assert Pin.from_line("-a @ text:f0:0:0::-a") == Pin("-a", "-a", "text", "f0")
    assert Pin.from_line("a.py @ code") is None
