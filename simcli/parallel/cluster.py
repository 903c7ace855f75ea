"""A Dask cluster in the place of the thread pool."""

import atexit
import hashlib
import logging
import pickle
import pkgutil
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from simcli.errors import SimcliError, missing_extra
from simcli.parallel.workers import in_order

_TIMEOUT = 5  # seconds
_ATTEMPTS = 3  # to get one result


def _source_digest() -> str:
    """The version number would not tell two checkouts apart."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).hexdigest()


# A task names simcli's functions and carries Python's bytecode, so a worker must have the same of both.
VERSION = (_source_digest(), *sys.version_info[:2])


@cache
def connect(address: str) -> Cluster:
    """Results are streams, so a connection stays open until the process ends."""
    cluster = Cluster(address)
    atexit.register(cluster.close)
    return cluster


class Cluster:
    def __init__(self, address: str) -> None:
        self.address, self.client = address, _client(address)
        try:
            self._check_workers()
        except SimcliError:
            self.close()
            raise

    def map(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Dask drops spare copies of the task, so a lost worker may take the last. It is then sent again."""
        import cloudpickle
        from distributed import KilledWorker

        packed = _PackedTask(cloudpickle.dumps(task), VERSION)
        done = failures = 0
        while done < len(items):
            try:
                for result in self._results(packed, items, done):
                    done, failures = done + 1, 0
                    yield result
            except ImportError as error:
                raise _other_version("A worker") from error
            except (OSError, CancelledError, KilledWorker) as error:
                if (failures := failures + 1) == _ATTEMPTS or self.client.status != "running":
                    raise SimcliError(
                        f"The cluster at {self.address} was lost mid-job. See its logs."
                    ) from error

    def close(self) -> None:
        self.client.close()

    def _results(self, packed: _PackedTask, items: Sequence[Any], start: int) -> Iterator[Any]:
        sent = self.client.scatter(packed, broadcast=True, hash=False, timeout=_TIMEOUT)
        job, window = uuid4().hex, 2 * sum(self.client.nthreads().values())

        def submit(at: int) -> Any:
            return self.client.submit(
                _PackedTask.run, sent, items[at], key=f"simcli-{job}-{at}", priority=-at
            )

        return in_order(submit, range(start, len(items)), window)

    def _check_workers(self) -> None:
        try:
            self.client.wait_for_workers(1, timeout=_TIMEOUT)
        except TimeoutError:
            raise SimcliError(
                f"The scheduler has no workers. Start some with: dask worker {self.address}"
            ) from None
        # Asked through the standard library, which a worker has whatever its simcli.
        versions = self.client.run(pkgutil.resolve_name, f"{__name__}:VERSION", on_error="return")
        for worker, version in versions.items():
            if version != VERSION and not isinstance(version, OSError):  # which means that it has just left
                raise _other_version(f"The worker at {worker}")


def _client(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise missing_extra("--scheduler", "cluster") from None
    for logger in ("distributed", "distributed.client"):  # it reports what it then recovers from
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    encrypted = address.startswith(("tls://", "wss://"))
    security = _certificates(address) if encrypted else None
    try:
        return distributed.Client(address, timeout=_TIMEOUT, set_as_default=False, security=security)
    except RuntimeError as error:  # as when Dask's settings demand encryption
        raise SimcliError(f"Dask cannot connect to {address}: {error}") from error
    except (OSError, ValueError) as error:
        advice = (
            "Check it and the certificates" if encrypted else "Check it, or start one with: dask scheduler"
        )
        raise SimcliError(f"No Dask scheduler answers at {address}. {advice}") from error


def _certificates(address: str) -> Any:
    from distributed import Security

    security = Security()
    try:
        if security.get_connection_args("client")["ssl_context"]:
            return security
        problem = "needs certificates"
    except OSError as error:
        problem = f"needs certificates, and those given cannot be read ({error.strerror})"
    raise SimcliError(
        f"{address} {problem}.\nName their files in DASK_DISTRIBUTED__COMM__TLS__CA_FILE, "
        "DASK_DISTRIBUTED__COMM__TLS__CLIENT__CERT and DASK_DISTRIBUTED__COMM__TLS__CLIENT__KEY."
    )


def _other_version(worker: str) -> SimcliError:
    return SimcliError(
        f"{worker} lacks a library, or has another version of simcli or Python.\n"
        "Install the same on every worker, and restart them."
    )


class _PackedTask:
    """A task with its data. It crosses the network as plain bytes, and is unpacked once on each worker."""

    def __init__(self, pickled: bytes, version: tuple[Any, ...]) -> None:
        self.pickled, self.version = pickled, version
        self.task: Callable[[Any], Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _PackedTask, (self.pickled, self.version)

    def run(self, item: Any) -> Any:
        from threadpoolctl import threadpool_limits

        if self.task is None:
            if self.version != VERSION:  # this worker joined after the check
                raise _other_version("A worker")
            threadpool_limits(1, "blas")
            self.task = pickle.loads(self.pickled)
        return self.task(item)
