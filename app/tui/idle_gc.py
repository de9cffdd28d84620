"""Python's cycle collector stops the screen, so the app runs it when no key is being pressed."""

import gc
import time

_QUIET_SECONDS = 1
_INTERVAL_SECONDS = 3
_WORTH_COLLECTING = 10_000


class IdleCollector:
    def __init__(self) -> None:
        self._due_at, self._is_frozen = 0.0, False

    def postpone(self) -> None:
        self._due_at = max(self._due_at, time.monotonic() + _QUIET_SECONDS)

    def collect_if_due(self) -> None:
        if time.monotonic() >= self._due_at and gc.get_count()[0] > _WORTH_COLLECTING:
            gc.collect()
            self._due_at = time.monotonic() + _INTERVAL_SECONDS
            if not self._is_frozen:
                self._is_frozen = True
                gc.freeze()  # or each collection walks every ticket again
