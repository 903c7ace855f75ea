"""What is refused outright, set well above real use."""

from simcli.errors import SimcliError
from simcli.system import memory_size

MAX_NESTING = 32
MAX_CELL_LENGTH = 1_000_000
MAX_DIMENSION = 100_000_000
# Compressed data may always grow to the floor, and beyond it by this ratio.
UNPACKED_FLOOR = 256 << 20
UNPACKED_RATIO = 200
_ALWAYS_FITS = 64 << 20


def check_dimension(size: float, what: str) -> None:
    if size > MAX_DIMENSION:
        raise SimcliError(f"{what} is {size:,.0f}, beyond the limit of {MAX_DIMENSION:,}.")


def fits(rows: int, columns: int, cell_size: int) -> bool:
    needed = rows * columns * cell_size
    return needed <= _ALWAYS_FITS or needed <= memory_size()


def check_fits(rows: int, columns: int, name: str, cell_size: int = 8) -> None:
    if not fits(rows, columns, cell_size):
        needed, memory = rows * columns * cell_size, memory_size()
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
