"""Ending at once on Ctrl-C, whatever is running.

An exception would not do: libraries swallow or rewrap it, and it waits for a long native call to return.
"""

import _thread
import os
import signal
from collections.abc import Callable

from simcli import system

cleanups: list[Callable[[], None]] = []


def listen() -> None:
    pipe = system.signal_pipe()
    # One that is ignored, as under nohup, stays so.
    numbers = [n for n in system.ENDING_SIGNALS if signal.getsignal(n) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, _end)

    def watch(reader: int) -> None:
        """Handlers wait for the main thread, which may be deep in LLVM or a parser."""
        while True:
            if (number := os.read(reader, 1)[0]) in numbers:
                _end(number)

    if pipe is not None:
        _thread.start_new_thread(watch, (pipe,))


def _end(number: int, frame: object = None) -> None:
    try:
        for cleanup in cleanups:
            cleanup()
    finally:
        os._exit(128 + number)
