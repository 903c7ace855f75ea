"""Scores as NumPy files, written as a stream."""

import math
import os
import shutil
import stat
import zipfile
from typing import IO, Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from simcli.errors import SimcliError
from simcli.report.table import Bands


def write_arrays(arrays: dict[str, Any], kind: str, file: BinaryIO) -> None:
    scores = [array for array in arrays.values() if isinstance(array, Bands)]
    _require_room(file, sum(8 * math.prod(shape) for shape, _ in scores))
    if kind == "npy":
        if len(scores) != 1:
            raise SimcliError(
                "A .npy file holds one metric's pairwise scores. Choose it with -m, or write a .npz file."
            )
        _write(scores[0], file)
        return
    with zipfile.ZipFile(file, "w") as archive:
        for name, array in arrays.items():
            # A fixed date keeps the bytes the same from run to run.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                _write(array, member)


def _write(array: Any, file: IO[bytes]) -> None:
    if isinstance(array, Bands):
        npy.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": array.shape})
        file.writelines(np.ascontiguousarray(band, "<f8").ravel().view(np.uint8).data for band in array.bands)
    else:
        npy.write_array(file, np.asarray(array), allow_pickle=False)


def _require_room(file: BinaryIO, size: int) -> None:
    if isinstance(file.name, str) and stat.S_ISREG(os.fstat(file.fileno()).st_mode):
        free = shutil.disk_usage(file.name).free
        if size > free:
            raise SimcliError(
                f"The scores take {size / 2**30:,.1f} GB, and the disk has {free / 2**30:,.1f} GB free."
                " For each row's closest only, use: simcli neighbors"
            )
