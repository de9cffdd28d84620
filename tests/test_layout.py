import ast
import tomllib

import pytest

from support.repo import PROJECT

NOT_IN_STATE = ("textual", "rich", "mcp", "argparse", "ctx_tui.app", "ctx_tui.widgets")
SUBJECTS = ("boards", "gate", "policy", "docs", "knowledge", "index", "graph", "models")
SHARED = {"repo": (), "code": ("repo",), "extensions": ("repo",)}


def imports(folder):
    nodes = (
        node for path in (PROJECT / folder).rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))
    )
    found = set()
    for node in nodes:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            found.update(f"{getattr(node, 'module', '')}.{alias.name}.".lstrip(".") for alias in node.names)
    assert found
    return found


def reaching(folder, *modules):
    return {name for name in imports(folder) if name.startswith(tuple(f"{module}." for module in modules))}


def test_imports_run_from_app_to_widgets_to_state():
    assert (
        reaching("state", *NOT_IN_STATE)
        == reaching("widgets", "ctx_tui.app", "os", "pathlib", "subprocess")
        == set()
    )


@pytest.mark.parametrize("folder", [*SUBJECTS, *SHARED])
def test_no_subject_imports_another(folder):
    allowed = reaching(
        f"state/{folder}",
        *(f"ctx_tui.state.{name}" for name in (folder, *SHARED.get(folder, SHARED))),
    )
    assert reaching(f"state/{folder}", "ctx_tui") == allowed


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((PROJECT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"]
    folders = (
        path.parent for top in ("app", "widgets", "state") for path in (PROJECT / top).rglob("__init__.py")
    )
    assert sorted(listed) == sorted(
        ".".join(("ctx_tui", *folder.relative_to(PROJECT).parts)) for folder in folders
    )
