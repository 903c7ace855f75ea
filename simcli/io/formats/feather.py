"""Feather, which is Arrow's own file format, and Arrow's stream format."""

import pyarrow as pa
from pyarrow import feather

from simcli.io.formats.arrow_table import arrow_table
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table


def read(source: Source, options: ReadOptions) -> Table:
    with source.parsing("Feather"):
        data = pa.BufferReader(pa.py_buffer(source.data))
        is_stream = source.data[:4] == b"\xff" * 4
        arrow = pa.ipc.open_stream(data).read_all() if is_stream else feather.read_table(data)
        arrow.validate(full=True)
        return arrow_table(arrow, source.name, options)
