"""Work that releases the GIL, shared among the cores."""

from collections.abc import Callable, Iterable

from simcli.system import cores

_WORTH_THREADS = 20_000


def for_each[T](work: Callable[[T], object], items: Iterable[T], rows: int) -> None:
    """Call `work` on each item, in threads if the table has enough `rows` to repay starting them."""
    if rows < _WORTH_THREADS:
        for item in items:
            work(item)
        return
    from concurrent.futures import ThreadPoolExecutor  # slow to import, for a small job

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(work, items))


def in_bands(work: Callable[[slice], object], rows: int, step: int = 1 << 16) -> None:
    """Call `work` on each slice of `step` rows, which is small enough to stay in the processor's cache."""
    for_each(work, (slice(top, min(top + step, rows)) for top in range(0, rows, step)), rows)
