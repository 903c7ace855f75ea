"""What is refused outright, set well above real use."""

import os
from contextlib import suppress

from simcli.errors import SimcliError

MAX_NESTING = 32
MAX_CELL_LENGTH = 1_000_000
MAX_DIMENSION = 100_000_000
# Compressed data may always grow to the floor, and beyond it by this ratio.
UNPACKED_FLOOR = 256 << 20
UNPACKED_RATIO = 200


def room_under_ulimit() -> int | None:
    """The bytes left below `ulimit -v` and `ulimit -d`; None if neither is set, or outside Linux."""
    with suppress(OSError), open("/proc/self/statm", "rb") as file:
        import resource

        used = [int(pages) * resource.getpagesize() for pages in file.read().split()]
        caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
        left = [cap - taken for cap, taken in zip(caps, (used[0], used[5])) if cap != resource.RLIM_INFINITY]
        return max(0, min(left)) if left else None
    return None


def memory_size() -> int:
    """The bytes that this process may use: the least that the machine, its container and ulimit allow."""
    size = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else 1 << 40
    with suppress(OSError, ValueError), open("/sys/fs/cgroup/memory.max", "rb") as cap:
        size = min(size, int(cap.read()))
    return size if (room := room_under_ulimit()) is None else min(size, room)


def check_dimension(size: float, what: str) -> None:
    if size > MAX_DIMENSION:
        raise SimcliError(f"{what} is {size:,.0f}, beyond the limit of {MAX_DIMENSION:,}.")


def check_fits(rows: int, columns: int, name: str, cell_size: int = 8) -> None:
    needed = rows * columns * cell_size
    if needed > 64 << 20 and needed > (memory := memory_size()):
        raise SimcliError(
            f"{name}: {rows:,} rows × {columns:,} columns need {needed >> 20:,} MiB, and memory holds "
            f"{memory >> 20:,} MiB.\nAt most {memory // (columns * cell_size):,} such rows would fit; "
            "a long table or a sparse format stores only the filled cells."
        )


def unpacked_limit(packed: int) -> int:
    return min(max(UNPACKED_FLOOR, UNPACKED_RATIO * packed), memory_size() // 2)


def check_unpacked(size: int, limit: int, name: str) -> None:
    if size > limit:
        raise SimcliError(
            f"{name} unpacks to more than {limit >> 20:,} MiB, the limit for a file of its size. "
            "Unpack it first, or save it uncompressed."
        )


def cell_too_long(where: str) -> SimcliError:
    return SimcliError(f"{where}: a cell is longer than the limit of {MAX_CELL_LENGTH:,} characters.")


def nested_too_deeply(name: str) -> SimcliError:
    return SimcliError(f"{name} is nested more deeply than the limit of {MAX_NESTING} levels.")
