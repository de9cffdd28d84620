"""Where an unexpected error goes."""

import os
import tempfile
import traceback

from ctx_tui.state.repo.errors import Refusal

_logs: dict[str, str] = {}
"""By traceback, as the app meets the same error again at every file event."""


def explained(error: BaseException) -> str:
    """What to tell the user. A refusal speaks for itself, and anything else is logged."""
    return str(error) if isinstance(error, Refusal) else log_unexpected(error)


def log_unexpected(error: BaseException) -> str:
    """Write the traceback to a private file, and return a message that names it."""
    summary = f"Unexpected error: {type(error).__name__}: {str(error)[:300].rstrip('.')}."
    text = "".join(traceback.format_exception(error))
    try:
        if not os.path.exists(_logs.get(text, "")):
            with tempfile.NamedTemporaryFile(
                "w", prefix="ctx-tui-", suffix=".log", delete=False, errors="replace"
            ) as log:
                log.write(text)
            _logs[text] = log.name
    except OSError:
        return summary
    return f"{summary} Please report it, with {_logs[text]}."
