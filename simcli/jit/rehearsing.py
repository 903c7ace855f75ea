"""Compiling on a second core.

A job meets its kernels one after another. So it names rehearsals: tiny calls that need the same kernels as
its later steps. While it compiles for its first step, a forked process runs these, and so fills the cache.
"""

import os
import signal
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

from simcli import system

# A child ends after so many seconds, in case it waits for a lock that a thread held at the fork.
_PATIENCE = 10


class _Rehearsals:
    def __init__(self) -> None:
        self.cleanups: ExitStack | None = None  # while they are allowed
        self.pending: dict[Callable[..., Any], tuple[Any, ...]] = {}
        self.claims: IO[bytes] | None = None  # an empty file, with a byte locked for each kernel in the works

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """For a program whose threads are all simcli's."""
        self.cleanups = ExitStack() if system.CAN_FORK and system.cores() > 1 else None
        try:
            yield
        finally:
            self.end()

    def end(self) -> None:
        cleanups, self.cleanups, self.pending, self.claims = self.cleanups, None, {}, None
        if cleanups:
            cleanups.close()

    def add(self, task: Callable[..., Any], *arguments: Any) -> None:
        """`task(*arguments)` is only ever run in a process that is then thrown away."""
        if self.cleanups:
            self.pending[task] = arguments

    def start(self) -> None:
        """Those that are pending, the latest first."""
        import tempfile

        pending, self.pending = self.pending, {}
        if not (pending and (cleanups := self.cleanups)):
            return
        with suppress(OSError), warnings.catch_warnings(action="ignore"):  # the warning is of threads' locks
            self.claims = self.claims or cleanups.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            if not (child := os.fork()):
                self._run(pending)
            cleanups.callback(_end, child)

    def _run(self, pending: dict[Callable[..., Any], tuple[Any, ...]]) -> None:
        try:
            self.cleanups = None
            for number in (*system.ENDING_SIGNALS, signal.SIGALRM):
                signal.signal(number, signal.SIG_DFL)
            signal.alarm(_PATIENCE)
            for stream in range(3):
                os.dup2(os.open(os.devnull, os.O_RDWR), stream)
            for task, arguments in reversed(pending.items()):
                with suppress(Exception):  # the job will meet it too, if it matters
                    task(*arguments)
        finally:
            os._exit(0)

    @contextmanager
    def claim(self, kernel: str) -> Iterator[None]:
        """Waits while another of these processes is compiling that kernel."""
        with ExitStack() as stack:
            with suppress(OSError):  # where files cannot be locked, both compile it
                if claims := self.claims:
                    from fcntl import LOCK_EX, LOCK_UN, lockf

                    place = zlib.crc32(kernel.encode()) >> 1
                    lockf(claims, LOCK_EX, 1, place)
                    stack.callback(lockf, claims, LOCK_UN, 1, place)
            yield


def _end(child: int) -> None:
    with suppress(ChildProcessError):  # where SIGCHLD is ignored
        if not os.waitpid(child, os.WNOHANG)[0]:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


rehearsals = _Rehearsals()
