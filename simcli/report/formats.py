"""Choosing an output format, and writing a view in it."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, BinaryIO

from simcli.errors import Note, SimcliError
from simcli.report.destination import is_stream

if TYPE_CHECKING:
    from simcli.report.views import View

FORMATS = ("table", "csv", "tsv", "json", "jsonl", "markdown")
ARRAYS = ("npy", "npz")
PICTURES = ("png", "svg", "pdf")
_EXTENSIONS = {"md": "markdown", "ndjson": "jsonl", "tab": "tsv", "txt": "table"}


def extension(path: str) -> str:
    return os.path.splitext(path)[1][1:].casefold()


def format_of(path: str | None) -> str | None:
    """None leaves it to whether the output is a terminal."""
    if path is None:
        return None
    name = _EXTENSIONS.get(extension(path), extension(path))
    if name in FORMATS + ARRAYS:
        return name
    if is_stream(path) or not name:
        return None
    raise SimcliError(
        f"{path}: simcli does not write .{name} files. Use .csv, .tsv, .json, .jsonl, .md, .npy or .npz, or give --format."
    )


def write(view: View, name: str | None, file: BinaryIO, note: Note | None) -> None:
    from simcli.report import lines

    name = name or ("table" if file.isatty() else "csv")
    if name == "table":
        from simcli.report.screen import Screen

        view.show(Screen(file))
        return
    if name in ARRAYS:
        from simcli.report.arrays import write_arrays

        write_arrays(view, name, file)
    elif name == "json":
        file.writelines(view.json())
    elif name == "jsonl":
        file.writelines(lines.json_lines(view.table()))
    elif name == "markdown":
        file.writelines(lines.markdown(view.table()))
    else:
        file.writelines(lines.delimited(view.table(), "," if name == "csv" else "\t", file.isatty()))
    file.flush()
    if note:
        view.remark(note)
