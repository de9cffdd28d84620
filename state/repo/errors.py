"""Expected failures. Each message names the cause and the next step."""


class Refusal(Exception):
    """The request was understood and cannot be carried out."""


class UsageError(Refusal):
    """The request names something that does not exist here, or is malformed."""


class Conflict(Refusal):
    """What a plan expected to find has changed since it was made."""


class Unfilled(Refusal):
    """A required text has not been given yet."""


class CannotUndo(Refusal):
    """The last action's lines have changed since. It can still be skipped."""


class OutOfReach(Refusal):
    """This process may not write to the home checkout, as in a sandbox."""
