"""The comparison can fail, for each kind of surface."""

import argparse
import types

import pytest
from surface import growth
from surface.commands import command_surface
from surface.names import name_surface
from surface.shapes import add_shape
from surface.tools import arguments_of


def command(name="--kind", word="new", **options):
    parser = argparse.ArgumentParser()
    inner = parser.add_subparsers().add_parser(word)
    if name:
        inner.add_argument(name, **options)
    return command_surface(parser)


def printed(value):
    add_shape(members := {}, value)
    return {"status": members}


def tool(*required, **kinds):
    properties = {name: {"type": kind} for name, kind in kinds.items()}
    return {"note": arguments_of({"properties": properties, "required": required})}


def python(code):
    module = types.ModuleType("sample")
    exec(f"from dataclasses import dataclass\nfrom typing import Protocol\n{code}", vars(module))
    return name_surface(module)


FIELDS, PORT = "@dataclass\nclass A:\n x: int\n", "class A(Protocol):\n def f(self): ...\n"
BREAKS = {
    "a command is renamed": (command(), command(word="add")),
    "a flag is renamed": (command(), command("--type")),
    "a flag becomes required": (command(), command(required=True)),
    "a switch takes a value": (command(action="store_true"), command()),
    "a choice is dropped": (command(choices="ab"), command(choices="a")),
    "choices appear": (command(), command(choices="a")),
    "a required positional appears": (command(""), command("title")),
    "a positional takes only one": (command("ids", nargs="+"), command("ids")),
    "a nested key is renamed": (printed({"a": [{"b": 1}]}), printed({"a": [{"c": 1}]})),
    "a key changes type": (printed({"a": 1}), printed({"a": True})),
    "a key may now be null": (printed([{"a": 1}]), printed([{"a": 1}, {"a": None}])),
    "a tool's argument changes type": (tool(a="string"), tool(a="integer")),
    "a tool's argument becomes required": (tool(a="string"), tool("a", a="string")),
    "a tool gains a required argument": (tool(), tool("a", a="string")),
    "parameters change places": (python("def f(a, b): ..."), python("def f(b, a): ...")),
    "a result changes type": (python("def f() -> int: ..."), python("def f() -> str: ...")),
    "a required field appears": (python(FIELDS), python(f"{FIELDS} y: int")),
    "a port needs another method": (python(PORT), python(f"{PORT} def g(self): ...")),
}
GROWTH = {
    "an optional flag": (command(""), command()),
    "a choice": (command(choices="a"), command(choices="ab")),
    "any text for choices": (command(choices="a"), command()),
    "no longer required": (command(required=True), command()),
    "a key": (printed({"a": 1}), printed({"a": 1.5, "b": 1})),
    "a tool with a required argument": ({}, tool("a", a="string")),
    "a field with a default": (python(FIELDS), python(f"{FIELDS} y: int = 0")),
}


@pytest.mark.parametrize("recording", [False, True])
@pytest.mark.parametrize("case", BREAKS)
def test_a_break_fails_and_cannot_be_recorded(tmp_path, case, recording):
    before, after = BREAKS[case]
    (path := tmp_path / "record.txt").write_text(growth.render(before))
    growth.check(path, before, is_output="status" in before)
    with pytest.raises(AssertionError, match="This breaks"):
        growth.check(path, after, recording, is_output="status" in before)
    assert path.read_text() == growth.render(before)


@pytest.mark.parametrize("case", GROWTH)
def test_growth_fails_until_it_is_recorded_and_is_then_a_promise(tmp_path, case):
    before, after = GROWTH[case]
    (path := tmp_path / "record.txt").write_text(growth.render(before))
    with pytest.raises(AssertionError, match="--record-surface"):
        growth.check(path, after)
    growth.check(path, after, recording=True)
    growth.check(path, after)
    assert growth.additions(growth.parse(path.read_text()), before) == []
    with pytest.raises(AssertionError, match="This breaks"):
        growth.check(path, before)
