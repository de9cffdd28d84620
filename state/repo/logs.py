"""Where an unexpected error goes."""

import os
import tempfile
import traceback

_logs: dict[str, str] = {}
"""By traceback, as the app meets the same error again at every file event."""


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
