"""Ending at once on Ctrl-C, whatever is running.

An exception would not do: libraries swallow or rewrap it, and it waits for a long native call to return.
"""

import _thread
import os
import signal
from collections.abc import Callable

_ENDING = ("SIGINT", "SIGTERM", "SIGHUP")

cleanups: list[Callable[[], None]] = []


def listen() -> None:
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)
    # One that is ignored, as under nohup, stays so.
    numbers = [n for n in signal.Signals if n.name in _ENDING and signal.getsignal(n) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, _end)

    def watch() -> None:
        """Handlers wait for the main thread, which may be deep in LLVM or a parser."""
        while True:
            if (number := os.read(reader, 1)[0]) in numbers:
                _end(number)

    _thread.start_new_thread(watch, ())


def _end(number: int, frame: object = None) -> None:
    try:
        for cleanup in cleanups:
            cleanup()
    finally:
        os._exit(128 + number)


def end_for_closed_pipe() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.raise_signal(signal.SIGPIPE)
