"""The part of a snapshot that needs Git and parsed code. It takes longer, so the app paints without it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctx_tui.state.docs.model import Doc
    from ctx_tui.state.graph.descriptors import Node
    from ctx_tui.state.knowledge.standing import Standing
    from ctx_tui.state.repo.problems import Problem


@dataclass(frozen=True)
class Verdicts:
    docs: tuple[Doc, ...] = ()
    docs_left: int = 0
    """How many the first scan has yet to judge."""
    doc_problems: tuple[Problem, ...] = ()
    problems: tuple[Problem, ...] = ()
    repairable: int = 0
    evidence: Mapping[str, str] = field(default_factory=dict)
    """Why an open proposal cannot be approved, by its id."""
    human: str = ""
    claims: tuple[Standing, ...] = ()
    nodes: tuple[Node, ...] = ()
    """Those of the source graph whose description is stale or retired."""
    complete: bool = False
    """False while only the docs have been judged."""
