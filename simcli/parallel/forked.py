"""Making text on several cores, in forked processes, since orjson holds the GIL.

Items and text pass through shared memory, and pipes only say when they are ready.
"""

import mmap
import os
import pickle
import signal
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import Any

from simcli import system

_MOST = 4  # processes; one writer cannot keep up with more
_ROOM = 2**26  # bytes for an item or its text, of which only those in use take memory

type Task = Callable[..., Iterable[bytes]]


def chunks_of(task: Task, items: Iterable[tuple[Any, ...]], processes: int) -> Iterator[bytes]:
    """What `task(*item)` yields for each item, in order. It must take no lock that a thread might hold."""
    with ExitStack() as stack:
        children = [_Child(task, stack) for _ in range(min(processes, _MOST))]
        busy = deque[_Child]()
        # Unlike in `in_order`, a child gets its next item before its text is handed on, so it idles less.
        for child, item in zip(cycle(children), items):
            ready = [busy.popleft().text()] if child in busy else []
            child.start(item)
            busy.append(child)
            yield from ready
        yield from (child.text() for child in busy)


class _Child:
    """It ends when its orders do, however its parent ends. If it fails, the parent does its share."""

    def __init__(self, task: Task, stack: ExitStack) -> None:
        self.task, self.works = task, False
        with suppress(OSError), warnings.catch_warnings(action="ignore"):  # the warning is of threads' locks
            if system.CAN_FORK:
                self._fork(stack)

    def start(self, item: tuple[Any, ...]) -> None:
        self.item = item
        try:
            if self.works:
                self.shared.seek(0)
                pickle.dump(item, self.shared)
                os.write(self.orders, b"1")
        except ValueError:  # it is too large
            self.works = False

    def text(self) -> bytes:
        if self.works and (size := os.read(self.replies, 8)):
            return self.shared[: int.from_bytes(size)]
        self.works = False
        return b"".join(self.task(*self.item))

    def _fork(self, stack: ExitStack) -> None:
        self.shared = stack.enter_context(mmap.mmap(-1, _ROOM))
        (orders, self.orders), (self.replies, replies) = os.pipe(), os.pipe()
        stack.callback(os.close, orders)  # held open, so that an order to a dead child breaks no pipe
        stack.callback(os.close, self.replies)
        if not (process := os.fork()):
            try:
                os.close(self.orders)
                self._serve(orders, replies)
            finally:
                os._exit(0)
        os.close(replies)
        stack.callback(_wait_for, process)
        stack.callback(os.close, self.orders)
        self.works = True

    def _serve(self, orders: int, replies: int) -> None:
        for number in system.ENDING_SIGNALS:  # the parent answers these
            signal.signal(number, signal.SIG_IGN)
        while os.read(orders, 1):
            self.shared.seek(0)
            size = sum(map(self.shared.write, self.task(*pickle.loads(self.shared))))
            os.write(replies, size.to_bytes(8))


def _wait_for(process: int) -> None:
    with suppress(ChildProcessError):  # where SIGCHLD is ignored
        os.waitpid(process, 0)
