"""The one column that a string metric compares."""

import numpy as np

from simcli.data.dataset import Array, Dataset
from simcli.errors import SimcliError
from simcli.scoring.fitted import FitOptions


def text_column(metric: str, data: Dataset, options: FitOptions) -> str:
    """The text, or else the names of the rows, or else the only column of categories."""
    options.preprocessing.refuse_all(metric)
    texts = [compound.name for compound in data.compounds if compound.type == "text"]
    categories = [data.columns[at] for at in data.categories]
    ids = [data.row_title] if data.row_title in data.written and _has_letters(data) else []
    found = texts or ([data.name_column] if data.name_column else ids or categories)
    if not found:
        raise SimcliError(
            f"{metric} compares strings, and {data.source} has no column of text. Name one with"
            " --type COL=text, or read a string from each line with --from lines."
        )
    if len(found) > 1:
        raise SimcliError(
            f"{metric} compares one column of text, and {data.source} has {', '.join(map(str, found[:8]))}."
            " Choose one with --columns, or use -m mixed."
        )
    name = str(found[0])
    if {*data.columns, *(compound.name for compound in data.compounds)} - {name}:
        options.note(f"{metric} compares only {name}. To choose another column, use --columns.")
    return name


def strings_of(data: Dataset, name: str) -> Array:
    """An array of objects, with None for a gap."""
    for compound in data.compounds:
        if compound.name == name:
            return np.asarray(np.array([*compound.cells, None], object)[compound.codes])
    for at, levels in data.categories.items():
        if data.columns[at] == name:
            codes = np.nan_to_num(np.asarray(data.values)[:, at], nan=-1).astype(int)
            return np.asarray(np.array([*levels, None], object)[codes])
    if name not in data.written:
        raise SimcliError(f"{data.source} lacks the column {name!r}, whose strings are compared. Add it.")
    return np.array([cell or None for cell in data.cells(name)], object)


def _has_letters(data: Dataset) -> bool:
    return any(letter.isalpha() for id_ in data.ids[:100] for letter in id_)
