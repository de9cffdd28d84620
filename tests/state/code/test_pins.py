import pytest

from ctx_tui.state.code.citation import parse_citation, parse_evidence
from ctx_tui.state.code.evidence import pin_evidence
from ctx_tui.state.code.pin import Pin
from ctx_tui.state.code.pins import check
from ctx_tui.state.repo.errors import Refusal
from ctx_tui.state.repo.tree import Checkout

PYTHON = """import os, sys
from a import b, c

CAP = 5
RATES = {"x": 1}
RATES["y"] = 2


def helper(x):
    return x + CAP


@cached
def fee(label, *more):
    if label:
        print('a', b, RATES)
    return (helper(label) + 1) * 2


def label():
    return 1


class Base:
    def scale(self):
        return 3


class Cart(Base):
    def __init__(self):
        self.tax = 20
        self.name = "cart"

    def total(self):
        return self.tax * self.scale()

    def other(self):
        return 7
"""
SCRIPT = """import { a, b } from './x';
const BASE = 30;
export function fee(x) {
  const y = [1, 2];
  const f = z => z;
  return f(x) + BASE + a + y[0] + 'it';
}
export const other = () => 9;
export class Cart {
  total() { return this.tax() }
  tax() { return 4 }
  spare() { return 5 }
}
"""
GO = """package pay

const (
\tBase = 30
\tSpare = 1
)

type Cart struct{ n int }

func (c *Cart) Total() int { return c.n + 2 }

func Fee() int {
\treturn Base
}

func Other() int { return 9 }
"""
RUST = """const BASE: u32 = 30;
pub struct Cart { n: u32 }
impl Cart {
    pub fn total(&self) -> u32 { self.n + 2 }
    pub fn spare(&self) -> u32 { 5 }
}
#[inline]
pub fn fee() -> u32 { add(BASE, 1) }
pub fn other() -> u32 { 9 }
"""
JAVA = """package shop;
public class Cart {
    static final int BASE = 30;
    @Override
    public int total() { return BASE + tax(); }
    int tax() { return 4; }
    int other() { return 9; }
}
"""
SOURCES = {"py": PYTHON, "js": SCRIPT, "ts": SCRIPT, "tsx": SCRIPT, "go": GO, "rs": RUST, "java": JAVA}

EDITS = [
    ("py", "pay.fee", "+ 1", "+ 2", "changed"),
    ("py", "pay.fee", "CAP = 5", "CAP = 6", "changed"),
    ("py", "pay.fee", '["y"] = 2', '["y"] = 3', "changed"),
    ("py", "pay.fee", "@cached\n", "", "changed"),
    ("py", "pay.fee", "from a import", "from z import", "changed"),
    ("py", "pay.fee", "(helper(label) + 1) * 2", "helper(label) + 1 * 2", "changed"),
    ("py", "pay.fee", "    return (helper", "        return (helper", "changed"),
    ("py", "pay.fee", "'a'", "'a '", "changed"),
    ("py", "pay.fee", "def fee", "def cost", "gone"),
    ("py", "pay.fee", "def fee(", "def fee((", "cannot tell|changed"),
    ("py", "pay.fee", "import b, c", "import (\n    b,\n    d,\n)", "unchanged"),
    (
        "py",
        "pay.fee",
        "'a', b, RATES)",
        '\n            "a",  # why\n            b,\n            RATES,\n        )',
        "unchanged",
    ),
    (
        "py",
        "pay.fee",
        "return (helper(label) + 1) * 2",
        "return (\n        (helper(label)+1) * 2\n    )",
        "unchanged",
    ),
    ("py", "pay.fee", "    if label:", '    """Doc."""\n    if label:', "unchanged"),
    ("py", "pay.fee", "return 1", "return 2", "unchanged"),
    ("py", "pay.fee", "\n", "\r\n", "unchanged"),
    ("py", "Cart.total", "self.tax = 20", "self.tax = 25", "changed"),
    ("py", "Cart.total", "return 3", "return 4", "changed"),
    ("py", "Cart.total", '"cart"', '"basket"', "unchanged"),
    ("py", "pay.Cart.total", "return 7", "return 8", "unchanged"),
    ("py", "Cart.scale", "return 3", "return 4", "changed"),
    ("py", "pay.CAP", "CAP = 5", "CAP = 6", "changed"),
    ("py", "Cart.total", "class Cart", "@frozen\nclass Cart", "changed"),
    ("py", "pay.fee", "    return 1", "    global CAP\n    CAP = 9", "changed"),
    ("py", "pay.Cart:total", "= 20", "= 25", "changed"),
    ("py", "Cart.name", '"cart"', '("ca" "rt")', "unchanged"),
    ("py", "src/pay.py:16", "        print(", "        pass\n    print(", "changed"),
    ("go", "(*Cart).Total", "+ 2", "+ 3", "changed"),
    ("go", "pay.Fee", "func Other", "func init() { Base = 1 }\n\nfunc Other", "changed"),
    ("java", "Cart.total", "    int other", "    static { BASE = 1; }\n    int other", "changed"),
    ("py", "src/pay.py::fee", "+ 1", "+ 2", "changed"),
    ("py", "src/pay.py", "return 7", "return 7  # lucky", "unchanged"),
    ("py", "src/pay.py", "return 7", "return 8", "changed"),
    ("py", "src/pay.py:9-10", "import os", "# a\n# b\nimport os", "moved"),
    ("py", "src/pay.py:9-10", "x + CAP", "x + CAP + 1", "changed"),
    ("py", "src/pay.py:9-10", "return 7", "return 8", "unchanged"),
    *((js, "pay.fee", "return f(x)", "return 2 * f(x)", "changed") for js in ("js", "ts", "tsx")),
    *((js, "pay.fee", "z => z;", "(z) => z", "unchanged") for js in ("js", "ts", "tsx")),
    ("js", "pay.fee", "BASE = 30", "BASE = 31", "changed"),
    ("js", "pay.fee", "[1, 2];", "[\n    1,\n    2, // two\n  ]", "unchanged"),
    ("js", "pay.fee", "'", '"', "unchanged"),
    ("js", "pay.fee", "a, b }", "a, c }", "unchanged"),
    ("ts", "pay.fee", "=> 9", "=> 8", "unchanged"),
    ("ts", "Cart#total", "return 4", "return 6", "changed"),
    ("ts", "Cart.total()", "return 5", "return 6", "unchanged"),
    ("go", "pay.Fee", "Base = 30", "Base = 31", "changed"),
    ("go", "pay.Fee", "Spare = 1", "Spare = 2", "unchanged"),
    ("go", "pay.Fee", "return 9", "return 8", "unchanged"),
    ("go", "pay.Fee", "\treturn Base", "\t// why\n\treturn   Base;", "unchanged"),
    ("go", "Cart.Total", "+ 2", "+ 3", "changed"),
    ("go", "pay.Fee", "func Fee", "func Cost", "gone"),
    ("rs", "pay::fee", "= 30", "= 45", "changed"),
    ("rs", "crate::pay::fee", "#[inline]", "#[cfg(test)]", "changed"),
    ("rs", "pay::fee", "add(BASE, 1)", "\n    /* why */ add(\n BASE,\n 1,\n )\n", "unchanged"),
    ("rs", "Cart::total", "+ 2", "+ 3", "changed"),
    ("rs", "Cart::total", "{ 5 }", "{ 6 }", "unchanged"),
    ("java", "Cart.total", "= 30", "= 31", "changed"),
    ("java", "Cart.total", "return 4", "return 5", "changed"),
    ("java", "Cart.total", "@Override", "@Deprecated", "changed"),
    ("java", "Cart.total", "return 9", "return 8", "unchanged"),
]


@pytest.mark.parametrize(("suffix", "ref", "old", "new", "expected"), EDITS)
def test_a_pin_follows_meaning(repo, suffix, ref, old, new, expected):
    path, source = f"src/pay.{suffix}", SOURCES[suffix]
    assert old in source
    repo.write(path, source)
    pin = pin_evidence(Checkout(repo.root), ref, [""])
    repo.write(path, source.replace(old, new))
    for stored in (Pin.from_json(pin.to_json()), Pin.from_line(pin.to_line())):
        assert check(Checkout(repo.root), stored).state in expected.split("|")


def verdict_after(repo, path, before, ref, after):
    repo.write(path, before)
    pin = pin_evidence(Checkout(repo.root), ref, [""])
    repo.write(path, after)
    return check(Checkout(repo.root), pin)


def test_a_look_alike_is_not_taken_for_the_cited_lines(repo):
    assert (
        verdict_after(repo, "a.txt", "x\nsame\ny\nsame\n", "a.txt:2", "x\nother\ny\nsame\n").state
        == "changed"
    )


def test_other_files_are_compared_by_content_and_say_so(repo):
    verdict = verdict_after(repo, "a.yml", "a:\n  b: 1\n", "a.yml", "a:\nb: 1\n")
    assert verdict.state == "changed" and "plain content" in verdict.reason


def test_a_method_whose_file_moves_is_found_again(repo):
    repo.write("src/pay.py", PYTHON)
    pin = pin_evidence(Checkout(repo.root), "Cart.total", [""])
    (repo.root / "src/pay.py").rename(repo.root / "src/basket.py")
    assert check(Checkout(repo.root), pin).state == "unchanged"


@pytest.mark.parametrize(
    "ref", ["../outside.txt", "/etc/hostname", "link.txt", ".git/config", "app/tax.py:90-99", "tax.nothing"]
)
def test_evidence_outside_the_repository_or_its_file_is_refused(repo, ref):
    (repo.root.parent / "outside.txt").write_text("secret\n")
    (repo.root / "link.txt").symlink_to(repo.root.parent / "outside.txt")
    with pytest.raises(Refusal, match=r"not in this repository|out of range"):
        pin_evidence(Checkout(repo.root), ref, [""])


@pytest.mark.parametrize(
    "text",
    [
        "a/b.py:3-5",
        "`a/b.py:3-5` (the loop)",
        "a\\b.py:3–5",
        "a/b.py#L3-L5",
        "[b](a/b.py#L3-L5)",
        "a/b.py:3,4-5",
    ],
)
def test_spellings_of_a_range(text):
    cited = parse_evidence(text)
    assert (cited.path, cited.start, cited.end) == ("a/b.py", 3, 5)


@pytest.mark.parametrize(
    "text",
    ["https://example.com/a.py:1-2", "git diff --check", "tools/b.py --check (exit 0)", "Seen locally."],
)
def test_commands_urls_and_prose_are_not_pointers(text):
    assert parse_evidence(text) is None


def test_patterns_are_not_citations():
    assert parse_citation("src/*.py") is parse_citation("src/<name>.py") is None
