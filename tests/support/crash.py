"""Make a command fail at its Nth change to the file system: by `kill -9`, or with a full disk."""

import builtins
import errno
import os
import signal
import warnings
from contextlib import ExitStack, contextmanager
from itertools import count
from unittest import mock

CHANGES = ("replace", "unlink", "fsync", "rmdir", "mkdir", "symlink")
NEED_SPACE = ("replace", "fsync", "mkdir", "symlink")


@contextmanager
def before_each_change(action, names=CHANGES):
    """Opening a file to write counts twice: before it exists, and while it is still empty."""
    real_open = open

    def watched(real):
        def call(*arguments, **options):
            if real.__name__ != "mkdir" or not os.path.exists(arguments[0]):
                action()
            return real(*arguments, **options)

        return call

    def watched_open(path, mode="r", *arguments, **options):
        if "r" not in mode and not isinstance(path, int):
            action()
            real_open(path, mode).close()
            action()
        return real_open(path, mode, *arguments, **options)

    with ExitStack() as patches:
        for name in names:
            patches.enter_context(mock.patch.object(os, name, watched(getattr(os, name))))
        patches.enter_context(mock.patch.object(builtins, "open", watched_open))
        yield


def forked(work):
    """Start `work` in a copy of this process. Returns a function that waits for its exit code."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # pytest-xdist has a thread of its own
        child = os.fork()
    if not child:
        code = 1
        try:
            work()
            code = 0
        finally:
            os._exit(code)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def killed_at(step, work):
    """Whether `work` got as far as that step, and so was killed."""
    steps = count()

    def die():
        if next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    def doomed():
        with before_each_change(die):
            work()

    code = forked(doomed)()
    assert code in (0, -signal.SIGKILL)
    return bool(code)


def failing_from(step, number=errno.ENOSPC, names=NEED_SPACE):
    """From that step on, every change fails."""
    steps = count()

    def fail():
        if next(steps) >= step:
            raise OSError(number, os.strerror(number))

    return before_each_change(fail, names)
