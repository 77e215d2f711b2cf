"""Frees the processes that stop a robot from their terminal."""

import atexit
import os
import signal
import threading
from contextlib import suppress

FLUSH_TIME = 0.3  # seconds


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def never_block_on_output() -> None:
    """Pass all output through a pipe that drops it when full, as after Ctrl-S.

    ROS writes its log from C while it holds Python's lock, so a thread for logging would not do.
    """
    source, sink = os.pipe()
    os.set_blocking(sink, False)
    terminal = os.dup(2)
    for stream in (1, 2):
        os.dup2(sink, stream)
    os.close(sink)

    def relay() -> None:
        while text := os.read(source, 65536):
            with suppress(OSError):
                os.write(terminal, text)

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    atexit.register(thread.join, FLUSH_TIME)


def ignore_job_control() -> None:
    for number in (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(number, signal.SIG_IGN)


class JobControl:
    """Notes Ctrl-Z and `fg`, while the process runs on."""

    def __init__(self) -> None:
        self.suspended = False
        for number in (signal.SIGTSTP, signal.SIGCONT):
            signal.signal(number, self._note)

    def _note(self, number: int, _: object) -> None:
        self.suspended = number == signal.SIGTSTP
