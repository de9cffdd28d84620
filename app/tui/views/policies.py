"""The premise and the policies."""

from collections.abc import Iterator

from ctx_tui.state.snapshot.model import Snapshot
from ctx_tui.widgets.row import Row


def rows(snapshot: Snapshot) -> Iterator[Row]:
    for policy in snapshot.policies:
        yield Row(
            policy.path,
            policy,
            "enforced" if policy.typed else "advice",
            "good" if policy.typed else "muted",
            " · ".join(policy.directives),
        )
