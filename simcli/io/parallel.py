"""Work that releases the GIL, shared among the cores."""

from collections.abc import Callable, Iterable

from simcli.system import cores

_WORTH_THREADS = 20_000


def for_each[T](work: Callable[[T], object], items: Iterable[T], rows: int) -> None:
    """In turn if there are few `rows`, since threads would only take turns at the GIL."""
    if rows < _WORTH_THREADS:
        for item in items:
            work(item)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(cores()) as pool:
        list(pool.map(work, items))


def in_bands(work: Callable[[slice], object], rows: int, step: int = 1 << 16) -> None:
    """A band at a time keeps the temporaries in cache."""
    for_each(work, (slice(top, min(top + step, rows)) for top in range(0, rows, step)), rows)
