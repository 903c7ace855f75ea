"""Notes, errors and the progress bar, all on stderr."""

import io
import os
import sys
import time
from contextlib import suppress
from typing import Any, BinaryIO, cast

from simcli.report.text import visible

_ERASE = "\r\x1b[K"


def note(message: str) -> None:
    _write(message, "2")


def error(message: str) -> None:
    _write(f"Error: {message}", "31")


def compiling() -> None:
    if _is_terminal():
        note("Compiling for this kind of job, which takes a few seconds.")


def _columns() -> int:
    try:
        return os.get_terminal_size(sys.stderr.fileno()).columns or 80
    except OSError:
        return 80


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _write(message: str, style: str) -> None:
    if sys.stderr is None:
        return
    lines = [visible(line, sys.stderr.encoding) for line in message.split("\n")]
    if _is_terminal() and "simcli " not in message:  # a command stays on one line, so that it can be copied
        import textwrap

        width = _columns()
        lines = [textwrap.fill(line, width, break_long_words=False, break_on_hyphens=False) for line in lines]
    text = "\n".join(lines)
    if _is_terminal() and not os.environ.get("NO_COLOR"):
        text = f"\x1b[{style}m{text}\x1b[0m"
    progress.clear()
    with suppress(OSError):
        print(text, file=sys.stderr, flush=True)


class _Progress:
    """Appears after a second, on a terminal only."""

    def __init__(self) -> None:
        self.due = time.monotonic() + 1
        self.drawn = False

    def __call__(self, share: float) -> None:
        if share >= 1:
            self.clear()
        elif time.monotonic() >= self.due and _is_terminal():
            width = max(4, min(40, _columns() - 8))
            bar = visible(("━" * int(share * width)).ljust(width, "·"), sys.stderr.encoding)
            print(f"{_ERASE}{bar} {share:4.0%}", end="", file=sys.stderr, flush=True)
            self.due, self.drawn = time.monotonic() + 0.1, True

    def beside(self, file: BinaryIO) -> BinaryIO:
        """The same file; but if it is a terminal, writing to it first wipes the bar."""
        return cast(BinaryIO, _Wiping(file)) if file.isatty() else file

    def clear(self) -> None:
        if self.drawn:
            self.drawn = False
            print(_ERASE, end="", file=sys.stderr, flush=True)


class _Wiping(io.RawIOBase):
    def __init__(self, terminal: BinaryIO) -> None:
        self.terminal = terminal

    def isatty(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        progress.clear()
        written = self.terminal.write(data)
        self.terminal.flush()
        return written


progress = _Progress()
