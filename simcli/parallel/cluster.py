"""A Dask cluster in the place of the thread pool."""

import atexit
import logging
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any
from uuid import uuid4

from simcli.errors import SimcliError, missing_extra
from simcli.parallel.workers import in_order

_PATIENCE = 5  # seconds


@cache
def connect(address: str) -> Cluster:
    """Results are streams, so a connection stays open until the process ends."""
    cluster = Cluster(address)
    atexit.register(cluster.close)
    return cluster


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise missing_extra("--scheduler", "cluster") from None
        for logger in ("distributed", "distributed.client"):  # it reports what it then recovers from
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        self.address = address
        try:
            self.client = distributed.Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SimcliError(
                f"No Dask scheduler answers at {address}. Check it, or start one with: dask scheduler"
            ) from error
        try:
            self.client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            self.close()
            raise SimcliError(
                f"The scheduler has no workers. Start some with: dask worker {address}"
            ) from None

    def map(self, task: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        from concurrent.futures import CancelledError

        import cloudpickle
        from distributed import KilledWorker

        try:
            # The task holds the data. Every worker gets it once, so any of them may be lost.
            parcel = self.client.scatter(_Parcel(cloudpickle.dumps(task)), broadcast=True, hash=False)
            job, window = uuid4().hex, 2 * sum(self.client.nthreads().values())

            def submit(at: int) -> Any:
                return self.client.submit(
                    _Parcel.run, parcel, items[at], key=f"simcli-{job}-{at}", priority=-at
                )

            yield from in_order(submit, range(len(items)), window)
        except ImportError as error:
            raise SimcliError(
                f"A worker lacks {error.name}. Install the same simcli on every worker."
            ) from error
        except (OSError, CancelledError, KilledWorker) as error:
            raise SimcliError(f"The cluster at {self.address} was lost mid-job. See its logs.") from error

    def close(self) -> None:
        self.client.close()


class _Parcel:
    """A task that crosses the network as plain bytes, and is unpacked once on each worker."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed
        self.task: Callable[[Any], Any] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Parcel, (self.packed,)

    def run(self, item: Any) -> Any:
        from threadpoolctl import threadpool_limits

        if self.task is None:
            threadpool_limits(1, "blas")
            self.task = pickle.loads(self.packed)
        return self.task(item)
