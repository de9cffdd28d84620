"""Run a program in a real pseudo-terminal, and read its screen."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress

import pyte


class Terminal:
    def __init__(self, command, cwd, size=(140, 40), env=None):
        self.screen = pyte.Screen(*size)
        self.raw = b""
        self._stream = pyte.ByteStream(self.screen)
        self._master, slave = pty.openpty()
        self._set_size(size)
        self._first_modes = termios.tcgetattr(self._master)
        environment = os.environ | {"TERM": "xterm-256color"} | (env or {})
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
        self.process = subprocess.Popen(command, cwd=cwd, env=environment, start_new_session=True, **streams)
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._master)

    def _set_size(self, size):
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))

    def resize(self, size):
        self._set_size(size)
        self.screen.resize(size[1], size[0])
        self.screen.erase_in_display(2)
        self.process.send_signal(signal.SIGWINCH)

    def close_window(self, *, signals=True):
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), self._master)
        if signals:
            self.process.send_signal(signal.SIGHUP)

    @property
    def is_restored(self):
        """Echo and line editing are back, as are the main screen and the cursor. The mouse is off."""
        last = dict(re.findall(rb"\x1b\[\?(1049|25|1000)([hl])", self.raw))
        modes = termios.tcgetattr(self._master)
        return modes == self._first_modes and last == {b"1049": b"l", b"25": b"h", b"1000": b"l"}

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read(self, seconds=0.05):
        """Take in what the program has written, waiting this long for the first byte."""
        data = b""
        with suppress(OSError):
            while select.select([self._master], [], [], 0 if data else seconds)[0]:
                if not (more := os.read(self._master, 65536)):
                    break
                data += more
        self.raw += data
        return data

    def wait(self, condition, seconds=40):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting, with this on screen:\n{self.text}"
            self._stream.feed(self.read())

    def sees(self, text):
        self.wait(lambda: text in self.text)

    def loses(self, text):
        self.wait(lambda: text not in self.text)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def confirm(self, keys, preview):
        """A frame arrives in pieces, so the dialog's last line must have shown before its absence counts."""
        self.type(keys)
        self.wait(lambda: preview in self.text and "enter confirm" in self.text)
        self.type("\r")
        self.loses("enter confirm")

    def quit(self):
        self.type("q")
        return self.exit_code()

    def exit_code(self):
        self.wait(lambda: self.process.poll() is not None)
        self._stream.feed(self.read())
        return self.process.returncode
