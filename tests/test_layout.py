import ast
import tomllib
from functools import cache

import pytest

import ctx_tui.state
from support.repo import PROJECT

NOT_IN_STATE = ("textual", "rich", "mcp", "argparse", "ctx_tui.app", "ctx_tui.widgets")
# A line may import the lines below it. Names on one line do not import each other.
LAYERS = [
    line.split()
    for line in (
        "portable",
        "packs hooks",
        "explore briefing doctor fleet",
        "actions details",
        "snapshot",
        "merging",
        "boards gate policy docs knowledge index graph models review",
        "code",
        "hosts shell markup extensions",
        "repo access",
    )
]
PARTS = sorted(
    path.stem for path in (PROJECT / "state").iterdir() if path.stem[0] != "_" and path.stem != "py"
)


@cache
def imported_by(path):
    nodes = ast.walk(ast.parse(path.read_text()))
    statements = (node for node in nodes if isinstance(node, (ast.Import, ast.ImportFrom)))
    return {f"{getattr(s, 'module', '')}.{alias.name}.".lstrip(".") for s in statements for alias in s.names}


def imports(folder):
    paths = list((PROJECT / folder).rglob("*.py")) or [PROJECT / f"{folder}.py"]
    found = set().union(*map(imported_by, paths))
    assert found
    return found


def reaching(folder, *modules):
    return {name for name in imports(folder) if name.startswith(tuple(f"{module}." for module in modules))}


def test_imports_run_from_app_to_widgets_to_state():
    assert reaching("state", *NOT_IN_STATE) == set()
    assert reaching("widgets", "ctx_tui.app", "os", "pathlib", "subprocess") == set()


@pytest.mark.parametrize("part", PARTS)
def test_a_part_of_state_imports_only_the_layers_below_it(part):
    [level] = [number for number, names in enumerate(LAYERS) if part in names]
    allowed = [part, *(name for names in LAYERS[level + 1 :] for name in names)]
    below = reaching(f"state/{part}", *(f"ctx_tui.state.{name}" for name in allowed))
    constants = {f"ctx_tui.state.{name}." for name in vars(ctx_tui.state) if name.isupper()}
    assert reaching(f"state/{part}", "ctx_tui") - below - constants == set()


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (
        path.parent for top in ("app", "widgets", "state") for path in (PROJECT / top).rglob("__init__.py")
    )
    assert sorted(listed) == sorted(
        ".".join(("ctx_tui", *folder.relative_to(PROJECT).parts)) for folder in folders
    )
