"""Make a command fail at its Nth change to the file system: by `kill -9`, or with a full disk."""

import builtins
import ctypes
import errno
import os
import signal
import traceback
import warnings
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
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
        except BaseException:
            os.write(2, traceback.format_exc().encode())
        finally:
            os._exit(code)
    return lambda: os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def killed_at(step, work):
    """Whether `work` got as far as that step, and so was killed."""
    steps = count()
    return killed_when(lambda: next(steps) == step, work)


def killed_when(is_time, work):
    """Whether `work` was killed: before the first change at which `is_time()`."""

    def die():
        if is_time():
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


def obey_permissions():
    """Give up root's right to ignore them, for the rest of this process. Call it in a forked one."""
    if os.geteuid() == 0:
        header, no_capabilities = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, no_capabilities) == 0


def disk_image(root):
    """Each file's bytes, and None for each folder. Of Git's own files, those that we may write."""
    image = {}
    for folder, children, names in os.walk(root):
        if folder.endswith("/.git"):
            children[:], names = ["hooks", "info"], []
        image[folder] = None
        for name in names:
            with open(f"{folder}/{name}", "rb") as file:
                image[f"{folder}/{name}"] = file.read()
    return image


def restore(root, image):
    current = disk_image(root)
    for path in sorted(current.keys() - image.keys(), reverse=True):
        os.rmdir(path) if current[path] is None else os.unlink(path)
    for path in sorted(path for path in image if image[path] != current.get(path, "absent")):
        os.mkdir(path) if image[path] is None else Path(path).write_bytes(image[path])


def images_at_each_step(root, work):
    """What a kill at each step would leave on disk, from one run. The last is the finished work."""
    images = []

    def keep():
        if (image := disk_image(root)) not in images[-1:]:
            images.append(image)

    with before_each_change(keep):
        work()
    keep()
    return images
