"""A review's records. They are live state: untracked, and kept once for each clone."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from ctx_tui.state.repo import locate, records
from ctx_tui.state.repo.problems import Problem
from ctx_tui.state.repo.tree import Checkout
from ctx_tui.state.repo.workspace import Workspace

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

D = TypeVar("D", bound="DataclassInstance")


def record_path(workspace: Workspace, folder: str, name: str) -> Path:
    return workspace.local / folder / f"{name}.json"


def dump(workspace: Workspace, value: "DataclassInstance") -> bytes:
    return records.dump({"clone": workspace.token, **asdict(value)})


def parser(blank: D) -> Callable[[str, bytes], tuple[object, D]]:
    def parse(path: str, data: bytes) -> tuple[object, D]:
        fields = records.load(data)
        return fields.get("clone"), records.read_dataclass(blank, fields)

    return parse


def read_all(
    workspace: Workspace,
    home: Checkout,
    folder: str,
    parse: Callable[[str, bytes], tuple[object, D]],
    problems: list[Problem],
) -> list[D]:
    """Less those that another clone made, and that arrived by a commit or a copy."""
    return [
        value
        for clone, value in home.records(f"{locate.LOCAL}/{folder}", parse, problems)
        if workspace.owns(clone)
    ]
