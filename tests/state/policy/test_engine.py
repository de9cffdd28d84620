import doctest
import json
import re
import subprocess

import context_compiler
import pytest
from context_compiler import grammar as their_grammar
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from ctx_tui.state import policy
from ctx_tui.state.policy import Engine, grammar
from ctx_tui.state.policy.decisions import decision_json
from support.repo import PROJECT, shared

WORDS = [
    "use",
    "USE",
    "prohibit",
    "set premise",
    "change premise to",
    "change premise",
    "remove policy",
    "instead of",
    "clear state",
    "clear premise",
    "reset policies",
    "to",
    "a",
    "B",
    "b",
    "Straße",
    "strasse",
    "don’t",
    "re-use",
    "and",
    ".",
    "ｕse",
]
INPUTS = st.lists(
    st.tuples(st.sampled_from(WORDS), st.sampled_from([" "] * 9 + ["\t", "  ", "\n", ""])), max_size=5
).map(lambda parts: "".join(a + b for a, b in parts))
ITEMS = st.sampled_from(["a", "A", "b", "c d"])
DIRECTIVES = st.builds(
    str.format,
    st.sampled_from(
        [
            "use {}",
            "prohibit {}",
            "use {} instead of {}",
            "remove policy {}",
            "set premise {}",
            "change premise to {}",
            "clear state",
        ]
    ),
    ITEMS,
    ITEMS,
)


@pytest.mark.parametrize(("name", "total"), [("step", 72), ("apply-directive", 23), ("state-json", 19)])
def test_the_conformance_cases(name, total):
    cases = list(map(json.loads, shared(f"samples/directives/{name}.jsonl").read_text().splitlines()))
    assert len(cases) == total
    for case in cases:
        engine, action, expected = Engine(), case.get("action", {}), case["expected"]
        engine.import_json(json.dumps(case["initial_state"]))
        for text in case.get("prelude", ()):
            engine.step(text)
        if "error" in expected:
            with pytest.raises(ValueError, match=re.escape(expected["error"]["message_contains"])):
                engine.import_json(action["payload"])
        elif action.get("fn") == "import_json":
            engine.import_json(action["payload"])
        elif action.get("fn") == "export_json":
            assert engine.export_json() == expected["payload"]
        else:
            decision = (
                engine.apply_directive(grammar.decompose_directive(action["text"]))
                if action
                else engine.step(case["input"])
            )
            assert decision_json(decision) == {"message": None} | expected["decision"], case["id"]
        assert json.loads(engine.export_json()) == expected["state"], case["id"]


def parsed(module, text):
    result = module.decompose_directive(text)
    if isinstance(result, module.InvalidDirectiveSyntax):
        return (
            result.failure.value,
            result.directive_kind and result.directive_kind.value,
            result.missing_operand,
        )
    return result and (result.kind.value, dict(result.operands), result.text)


@settings(max_examples=4000)
@given(INPUTS)
def test_the_grammar_agrees_with_context_compiler(text):
    assert parsed(grammar, text) == parsed(their_grammar, text)


@settings(max_examples=400)
@given(st.lists(DIRECTIVES | INPUTS, max_size=12))
def test_the_engine_agrees_with_context_compiler(inputs):
    ours, theirs = Engine(), context_compiler.Engine()
    for text in inputs:
        assume(not re.match(r"(?i)\s*change\s+premise\s+to\s+to\b", text))  # it crashes on this
        mine, expected = ours.step(text), theirs.step(text)
        for name in ("kind", "changed", "failure", "message"):
            assert getattr(mine, name, None) == getattr(expected, name, None)
        assert ours.export_json() == theirs.export_json()


@given(st.lists(DIRECTIVES, max_size=12))
def test_every_offered_repair_succeeds(inputs):
    engine = Engine()
    for text in inputs:
        assert all(
            engine.apply_directive(repair).kind == "update"
            for repair in getattr(engine.step(text), "repairs", ())
        )


def test_the_known_defects_are_absent():
    engine = Engine()
    assert engine.step("change premise to to be").failure == "premise_not_set"
    assert engine.step("use \xa0").kind == engine.step("set premise \xa0").kind == "no_directive"
    with pytest.raises(ValueError, match="Invalid state payload"):
        engine.import_json('{"premise": null, "policies": {"a": []}, "version": 2}')


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_the_repl_answers_as_context_compilers_does(repo, options):
    script = (
        "use A\nprohibit a\nhello\n\nstep set premise x  y\nSTATE\nstep\nuse a\ruse b\nuse b "
        "instead of a\nquit\nuse c\n"
    )
    theirs = subprocess.run(
        ["context-compiler", *options], input=script.encode(), capture_output=True, check=True
    )
    assert repo.ctx("policy", "repl", *options, stdin=script).out == theirs.stdout.decode()


def test_the_documented_examples_run():
    for result in (
        doctest.testmod(policy),
        doctest.testfile(str(PROJECT / "docs/other-tools.md"), module_relative=False),
    ):
        assert result.attempted and not result.failed
