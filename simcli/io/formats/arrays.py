"""NumPy's .npy and .npz, and SciPy's sparse .npz."""

import io
import math

import numpy as np
from numpy.lib import format as npy

from simcli.data.dataset import Dataset
from simcli.errors import SimcliError
from simcli.io.formats.matrix import sparse_dataset
from simcli.io.formats.objects import read_array
from simcli.io.options import ReadOptions
from simcli.io.source import Bytes, Source
from simcli.io.table import Table


def read_npy(source: Source, options: ReadOptions) -> Table | Dataset:
    return _array(source, source.data, options)


def _array(source: Source, data: Bytes, options: ReadOptions) -> Table | Dataset:
    with source.parsing("a NumPy array"):
        head = io.BytesIO(data[: 1 << 16])
        read_header = (
            npy.read_array_header_1_0 if npy.read_magic(head) == (1, 0) else npy.read_array_header_2_0
        )
        shape, by_column, dtype = read_header(head)
        if dtype.hasobject:
            raise SimcliError(
                f"{source.name} holds pickled objects, which are never loaded. Save numbers instead."
            )
        if not 0 <= math.prod(shape) * dtype.itemsize <= len(data) - head.tell():
            raise SimcliError(f"{source.name} declares the shape {shape}, and is too short for it.")
        cells = np.frombuffer(data, dtype, math.prod(shape), head.tell())
        array = cells.reshape(shape, order="F" if by_column else "C")
    return read_array(array, source.name, options, mapped=True)


def read_npz(source: Source, options: ReadOptions) -> Table | Dataset:
    if not source.members:  # a .npy file under the wrong suffix
        return read_npy(source, options)
    if "format.npy" in source.members:
        if options.sheet is not None:
            raise SimcliError(f"--sheet: {source.name} holds one sparse matrix. Leave the option out.")
        from scipy.sparse import load_npz

        with source.parsing("a sparse matrix"):
            matrix = load_npz(source.file())
            if hasattr(matrix, "check_format"):
                matrix.check_format(full_check=True)  # SciPy's compiled code trusts the indices
        return sparse_dataset(matrix, source.name)
    arrays = [member.removesuffix(".npy") for member in source.members]
    wanted = arrays[0] if len(arrays) == 1 and options.sheet is None else options.sheet
    if wanted not in arrays:
        problem = "holds several arrays" if wanted is None else f"has no {wanted!r} among its arrays"
        raise SimcliError(f"{source.name} {problem} ({', '.join(arrays[:12])}). Name one with --sheet.")
    with source.parsing("a NumPy archive"), source.archive() as archive:
        data = archive.read(f"{wanted}.npy")
    return _array(source, data, options)
