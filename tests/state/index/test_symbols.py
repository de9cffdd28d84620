import pytest

from ctx_tui.state.extensions import File
from ctx_tui.state.index.declarations import Declarations
from support.knowledge import claim

RUNNER = '''import typing as t

MARK = '"""'  # """


class Runner:
    """Use it so:

    def example():
        pass
    """

    @t.overload
    def invoke(self, a: int) -> int: ...

    @t.overload
    @other
    def invoke(self, a: str) -> str: ...

    def invoke(self, a):
        def inner():
            return a

        return inner()
'''


@pytest.mark.parametrize(
    ("path", "text", "declared"),
    [
        ("a.py", RUNNER, ["MARK 3", "Runner 6", "Runner.invoke 20", "inner 21"]),
        (
            "a.go",
            "var s = `\nfunc No() {\n`\n/*\nfunc Nor() {\n*/\nfunc (c *Cart) Total() {\n}\n",
            ["s 1", "Cart.Total 7"],
        ),
        (
            "a.rs",
            "impl<T> fmt::Display for Cart<T> {\n    fn fmt() {}\n}\nfn free() {}\n",
            ["Cart.fmt 2", "free 4"],
        ),
        (
            "a.ts",
            "function f(a: A): A;\nfunction f(a) {\n}\nclass C {\n  m() {\n  }\n}\n",
            ["f 2", "C 4", "C.m 5"],
        ),
        ("A.java", "class A {\n  int f() {\n  }\n  int f(int a) {\n  }\n}\n", ["A 1", "A.f 2", "A.f 4"]),
    ],
)
def test_declarations_have_owners_and_leave_out_examples_and_overload_stubs(path, text, declared):
    symbols = Declarations().analyze(File(path, text)).symbols
    assert [f"{s.owner}.{s.name} {s.line}".lstrip(".") for s in symbols] == declared


def test_search_and_explain_go_to_the_body_in_the_named_class(repo):
    repo.write(
        "app/core.py", "".join(f"class {name}:\n    def invoke(self):\n        pass\n" for name in "ABC")
    )
    repo.write("app/testing.py", RUNNER)
    first = repo.json("search", "Runner.invoke")["results"][0]
    assert (first["title"], first["line"]) == ("Runner.invoke", 20)
    assert repo.json("search", "B.")["results"][0]["title"] == "B.invoke"
    assert repo.json("explain", "Runner.invoke")["line"] == 20


def test_a_symbol_was_last_changed_when_its_own_lines_were(repo):
    repo.replace("app/tax.py", "return 20", "return 21")
    repo.commit("Raise the rate")
    repo.replace("app/tax.py", '"tax"', '"vat"')
    repo.commit("Rename the label")
    repo.git("mv", "app/tax.py", "app/vat.py")
    repo.commit("Move it")
    repo.write("app/vat.py", "def new():\n    pass\n\n\n" + repo.read("app/vat.py"))
    assert [c["title"] for c in repo.json("explain", "vat.rate")["commits"]] == ["Raise the rate", "Change"]
    assert repo.json("explain", "vat.new")["commits"] == []


def test_a_dependency_is_explained(repo):
    repo.write("package.json", '{"dependencies": {"zod": "^4", "zod-extra": "1"}}')
    repo.write("web/form.ts", 'import { z } from "zod/mini";\n')
    repo.write("web/other.ts", 'import x from "zod-extra";\n')
    repo.write("README.md", "We check input with Zod.\n")
    claim(repo, "Input", "It is validated.", evidence="zod")
    claim(repo, "Other", "Not about it.", evidence="zod-extra")
    found = repo.json("explain", "zod")
    assert (found["kind"], found["declared"][0]["version"], found["used_by"]) == (
        "dependency",
        "^4",
        ["web/form.ts"],
    )
    assert [said["text"] for said in found["decisions"]] == [
        "Input: It is validated.",
        "We check input with Zod.",
    ]


def test_the_config_sets_the_default_budget_of_a_pack(repo):
    repo.write(".ctx/config.toml", "[packs]\nbudget = 1500\n")
    assert repo.json("pack", "build", "tax")["budget"] == 1500
    assert repo.json("pack", "build", "tax", "--budget", "900")["budget"] == 900
    repo.write(".ctx/config.toml", "[packs]\nbudget = true\n")
    assert "whole number" in repo.ctx("pack", "build", "tax", code=1).err
