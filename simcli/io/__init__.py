"""Reading: a file or an object becomes a Dataset.

    source → formats/ → Table → schema/ (layout, roles, types, kind) → Dataset

A format whose meaning is fixed (arrays, LIBSVM, fingerprints) goes straight to a Dataset.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from simcli.io.formats import FORMATS
from simcli.io.options import ReadOptions

if TYPE_CHECKING:
    from simcli.io.description import Description, describe
    from simcli.io.names import Names, load_names
    from simcli.io.reading import load, load_cells
    from simcli.io.reference import Reference, load_pair

__all__ = [
    "FORMATS",
    "Description",
    "Names",
    "ReadOptions",
    "Reference",
    "describe",
    "load",
    "load_cells",
    "load_names",
    "load_pair",
]

_HOMES = {
    "Description": "description",
    "describe": "description",
    "Names": "names",
    "load_names": "names",
    "Reference": "reference",
    "load_pair": "reference",
    "load_cells": "reading",
    "load": "reading",
}


def __getattr__(name: str) -> Any:
    # Imported on use, so that `--help` can list the options without loading NumPy.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
