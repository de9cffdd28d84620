"""A name in a doc, in one of the roles that it may have."""

from typing import NamedTuple

from ctx_tui.state.docs.finding import NameKind


class Mention(NamedTuple):
    kind: NameKind
    name: str
    owner: str = ""
    """The class, module, function, page, program or runner that the doc gives it."""
    spelling: str = ""
    """What to look for in old versions of the doc, if the name alone may be a common word."""
    is_example: bool = False
    """It stands where the reader's own names do."""
    is_claimed: bool = False
    """The doc says that its owner, or this project, has it: in an import, or in a reference's entry."""

    @property
    def written(self) -> str:
        return self.spelling or self.name
