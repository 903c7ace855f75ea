"""Leaving out the rows that have too many gaps."""

import numpy as np

from simcli.data.dataset import Dataset
from simcli.data.storage import filled_counts, to_dense
from simcli.errors import Note, SimcliError, plural


def complete_enough(
    data: Dataset, missing: str | None, least: int, with_compounds: bool, note: Note
) -> Dataset:
    """As --missing and --min-filled ask. Tags and text count only `with_compounds`."""
    compounds = data.compounds if with_compounds else ()
    whole = len(data.columns) + len(compounds) if missing in ("drop", "error") else 0
    if not (least or whole):
        return data
    filled = filled_counts(data.values) + sum(compound.codes >= 0 for compound in compounds)
    if missing == "error" and (filled < whole).any():
        row = int((filled < whole).argmax())
        empty = [*np.isnan(to_dense(data.values[row : row + 1])[0]), *(c.codes[row] < 0 for c in compounds)]
        column = [*data.columns, *(compound.name for compound in compounds)][empty.index(True)]
        where = f"{data.source}, row {data.ids[row]!r}, column {column!r}"
        raise SimcliError(f"{where} is a gap. Fill it, or use --missing zero, shared, mean or drop.")
    kept = filled >= max(least, whole)
    if kept.all():
        return data
    option = f"--min-filled {least}" if least > whole else "--missing drop"
    if not kept.any():
        raise SimcliError(f"{option} leaves no row of {data.source}. Loosen it or leave it out.")
    note(f"{option} left out {plural(int((~kept).sum()), 'row')} of {data.source}.")
    return data.take(np.flatnonzero(kept))
