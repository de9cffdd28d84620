"""Turn a failure into one line and an exit status."""

import os
import sys
from collections.abc import Callable

from ctx_tui.state import PROGRAM
from ctx_tui.state.repo.errors import Refusal, UsageError
from ctx_tui.state.repo.text import safe


def exit_status(work: Callable[[], int]) -> int:
    try:
        return work()
    except Refusal as error:
        print(f"{PROGRAM}: {safe(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except Exception as error:
        from ctx_tui.state.repo.logs import log_unexpected

        print(f"{PROGRAM}: {safe(log_unexpected(error))}", file=sys.stderr)
        return 1
