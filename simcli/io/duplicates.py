"""What becomes of a cell that is given more than once."""

import numpy as np

from simcli.data.dataset import Array
from simcli.errors import SimcliError, plural
from simcli.io.column import text_of
from simcli.io.options import DUPLICATES


def merge_runs(cells: Array, firsts: Array, how: str) -> Array:
    """One value for each run of cells, given where the runs start."""
    lengths = np.diff(firsts, append=len(cells))
    if how in ("first", "last"):
        merged: Array = cells[firsts if how == "first" else firsts + lengths - 1]
        return merged
    with np.errstate(over="ignore", invalid="ignore"):
        merged = np.add.reduceat(cells, firsts)
    return merged / lengths if how == "mean" else merged


def clash(source: str, count: int, example: str, first: object, second: object) -> SimcliError:
    return SimcliError(
        f"{source} gives {plural(count, 'cell')} more than once with different values: {example} is both "
        f"{text_of(first)[:30]} and {text_of(second)[:30]}.\nChoose with --duplicates {'|'.join(DUPLICATES)}."
    )
