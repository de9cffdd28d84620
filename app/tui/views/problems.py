"""Problems, by kind."""

from collections.abc import Iterator

from ctx_tui.state.details.labels import Tone
from ctx_tui.state.repo.problem_groups import grouped
from ctx_tui.state.repo.problems import location
from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row

_PROBLEMS_LISTED = 200


def rows(snapshot: Snapshot) -> Iterator[Row]:
    for group in grouped(snapshot.problems):
        tone: Tone = "warn" if group.warning else "bad"
        yield Row(
            group.code,
            group,
            "rot" if group.warning else "broken",
            tone,
            f"{group.title} ({len(group.problems)})",
        )
        for problem in group.problems[:_PROBLEMS_LISTED]:
            yield Row(
                f"{problem.path} {problem.message}",
                problem,
                "",
                tone,
                f"└ {problem.message}",
                location(problem),
            )
