"""The command line: options and wiring, and nothing else."""

from __future__ import annotations

import os
import signal
import sys
from typing import Any, NoReturn

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


class Signalled(BaseException):
    """Raised in place of KeyboardInterrupt, which click would turn into status 1."""


def main() -> NoReturn:
    # simcli's own threads fill the cores, and BLAS's would make last bits depend on their number.
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), _stop)
    sys.unraisablehook = _unraisable
    try:
        from simcli.cli.program import run

        status = run(sys.argv[1:])
        sys.stdout.flush()
    except Signalled as stop:
        status = 128 + stop.args[0]
    except BrokenPipeError:
        if hasattr(signal, "SIGPIPE"):
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            signal.raise_signal(signal.SIGPIPE)
        status = 141
    except OSError:  # the last flush failed, and the failure has been reported
        status = 2
    if "distributed" in sys.modules and status < 128:
        sys.exit(status)  # lets the client say goodbye to the scheduler
    os._exit(status)  # without waiting for threads, or for gigabytes to be freed


def _stop(number: int, frame: Any) -> None:
    raise Signalled(number)


def _unraisable(failure: Any) -> None:
    """Python drops what is raised inside a finalizer or a callback, so such a signal is sent again."""
    if isinstance(failure.exc_value, Signalled):
        import threading

        threading.Timer(0.01, os.kill, (os.getpid(), *failure.exc_value.args)).start()
    else:
        sys.__unraisablehook__(failure)
