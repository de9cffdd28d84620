"""Where an unexpected error goes."""

import tempfile
import traceback


def log_unexpected(error: BaseException) -> str:
    """Write the traceback to a private file, and return a message that names it."""
    summary = f"Unexpected error: {type(error).__name__}: {str(error)[:300].rstrip('.')}."
    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="ctx-tui-", suffix=".log", delete=False, errors="replace"
        ) as log:
            traceback.print_exception(error, file=log)
    except OSError:
        return summary
    return f"{summary} Please report it, with {log.name}."
