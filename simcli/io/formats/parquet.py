"""Parquet: one file, or a folder of parts as Spark, Dask and pyarrow write them."""

import os
import re
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
from pyarrow.parquet import ParquetFile, read_metadata

from simcli.errors import SimcliError
from simcli.io.formats.arrow_table import arrow_table
from simcli.io.limits import check_fits
from simcli.io.options import ReadOptions
from simcli.io.source import Source
from simcli.io.table import Table

# The logs of Delta Lake, Hudi and Iceberg, whose folders also keep the parts of older versions.
_VERSIONED = re.compile(r"_delta_log|\.hoodie|.*\.metadata\.json")
_PART = re.compile(r"(?i)[^._].*\.(parquet|parq|pq)")


def read(source: Source, options: ReadOptions) -> Table:
    with source.parsing("Parquet"):
        arrow = _folder(source.name) if source.is_folder else _file(source)
        arrow.validate(full=True)
        return arrow_table(arrow, source.name, options)


def _file(source: Source) -> Any:
    file = ParquetFile(pa.BufferReader(pa.py_buffer(source.data)))
    check_fits(file.metadata.num_rows, file.metadata.num_columns, source.name)
    return file.read()


def _folder(folder: str) -> Any:
    """The parts one below another."""
    paths = _parts(folder)
    sizes = list(map(read_metadata, paths))
    check_fits(sum(size.num_rows for size in sizes), sizes[0].num_columns, folder)
    parts = [_with_partition(ParquetFile(path).read(), os.path.relpath(path, folder)) for path in paths]
    for path, part in zip(paths, parts):
        if set(part.column_names) != set(parts[0].column_names):
            raise SimcliError(
                f"{paths[0]} and {path} have different columns, so are not one table. Name one."
            )
    arrow = pa.concat_tables(parts, promote_options="permissive")
    # Dask numbers the rows of each part afresh, which makes no ids.
    counters = [name for name in arrow.column_names if name.startswith("__") and "index" in name]
    return arrow.drop_columns([name for name in counters if len(arrow[name].unique()) < len(arrow)])


def _with_partition(part: Any, path: str) -> Any:
    """Each folder named like `year=2024` stands for a column that the parts in it leave out."""
    for folder in PurePath(path).parent.parts:
        name, equals, value = map(unquote, folder.partition("="))
        if equals and name not in part.column_names:
            cell = pa.scalar(None if value == "__HIVE_DEFAULT_PARTITION__" else value, pa.string())
            part = part.append_column(name, pa.repeat(cell, len(part)))
    return part


def _parts(folder: str) -> list[str]:
    parts = []
    for parent, folders, files in os.walk(folder):
        if any(map(_VERSIONED.fullmatch, folders + files)):
            raise SimcliError(f"{folder} keeps several versions of a table. Export one as Parquet.")
        folders[:] = [name for name in folders if name[0] not in "._"]
        parts += [os.path.join(parent, name) for name in files if _PART.fullmatch(name)]
    if not parts:
        raise SimcliError(f"{folder} is a folder, and holds no Parquet files. Name a file in it.")
    # By the numbers in their names, so that part.10 follows part.9.
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda number: number[0].zfill(20), part))
