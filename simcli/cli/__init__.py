"""The command line: options and wiring, and nothing else."""

import atexit
import gc
import os
import sys
from typing import NoReturn

from simcli import system
from simcli.cli import signals

_BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_CLOSED_PIPE = 141


def main() -> NoReturn:
    signals.listen()
    # simcli's own threads fill the cores, and BLAS's would make last bits depend on their number.
    os.environ.update(dict.fromkeys(_BLAS_THREADS, "1"))
    gc.set_threshold(200_000)  # imports and readers make many objects, and hardly any garbage
    sys.setswitchinterval(1e-4)  # a thread back from a kernel should not wait long for one that is formatting
    from simcli.cli.program import run

    try:
        status = run(sys.argv[1:])
    except BrokenPipeError:
        status = _CLOSED_PIPE
    atexit._run_exitfuncs()  # Dask says goodbye to its scheduler, and matplotlib removes its scratch folder
    if status == _CLOSED_PIPE:
        system.end_for_closed_pipe()
    os._exit(status)  # without waiting for threads, or for gigabytes to be freed
