"""Running a job's independent bands, in order, on threads or on a cluster."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

_thread = threading.local()


class _Abandoned(Exception):
    pass


def checkpoint() -> None:
    """Called between tiles, so that a thread stops soon after its results cease to be wanted."""
    stop = getattr(_thread, "stop", None)
    if stop and stop.is_set():
        raise _Abandoned


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    memory: int = 2**30
    cluster: Any = None  # a connected `Cluster`
    progress: Callable[[float], None] | None = None  # told the share of the current job that is done

    @property
    def band_memory(self) -> int:
        """What one band may hold, given how many are in flight."""
        return self.memory // (2 * self.jobs + 2)

    def alone(self) -> Workers:
        """For a job that runs within one band of another."""
        return Workers(memory=self.memory // self.jobs)

    def map[Item, Result](
        self, task: Callable[[Item], Result], items: Sequence[Item], threads: bool = True
    ) -> Iterator[Result]:
        if self.cluster:
            results = self.cluster.map(task, items)
        elif threads and self.jobs > 1 and len(items) > 1:
            results = self._on_threads(task, items)
        else:
            results = map(task, items)
        for done, result in enumerate(results, 1):
            if self.progress:
                self.progress(done / len(items))
            yield result

    def _on_threads[Item, Result](
        self, task: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[Result]:
        from concurrent.futures import ThreadPoolExecutor

        stop = threading.Event()
        pool = ThreadPoolExecutor(self.jobs, initializer=setattr, initargs=(_thread, "stop", stop))
        try:
            with _one_blas_thread():
                yield from in_order(lambda item: pool.submit(task, item), items, 2 * self.jobs)
        finally:
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)


def in_order[Item](submit: Callable[[Item], Any], items: Iterable[Item], window: int) -> Iterator[Any]:
    """The futures' results, with at most `window` of them in flight."""
    flying: deque[Any] = deque()
    for item in items:
        flying.append(submit(item))
        if len(flying) > window:
            yield flying.popleft().result()
    while flying:
        yield flying.popleft().result()


def _one_blas_thread() -> AbstractContextManager[Any]:
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":  # as the command line sets it before NumPy loads
        return nullcontext()
    return _thread_pools(len(sys.modules)).limit(limits=1, user_api="blas")  # type: ignore[no-any-return]


@lru_cache(1)
def _thread_pools(modules: int) -> Any:
    """Finding them takes milliseconds, so it is done again only when an import may have brought more."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
