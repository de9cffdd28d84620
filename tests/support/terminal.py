"""Run a program in a real pseudo-terminal, and read its screen."""

import fcntl
import os
import pty
import select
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
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))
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

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def read(self, seconds=0.05):
        """Take in what the program has written, waiting this long for the first byte."""
        data = b""
        with suppress(OSError):
            while select.select([self._master], [], [], 0 if data else seconds)[0]:
                data += os.read(self._master, 65536)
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
        self.wait(lambda: self.process.poll() is not None)
        self._stream.feed(self.read())
        return self.process.returncode
