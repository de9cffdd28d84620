"""Run a command, and die as if by `kill -9` at the Nth change to the file system."""

import os
import signal
import sys

from ctx_tui.app.main import main

left = int(sys.argv.pop(1))


def dying(real):
    def call(*arguments, **options):
        global left
        left -= 1
        if left < 0:
            os.kill(os.getpid(), signal.SIGKILL)
        return real(*arguments, **options)

    return call


for name in ("replace", "unlink", "fsync", "rmdir"):
    setattr(os, name, dying(getattr(os, name)))
sys.exit(main())
