"""Choosing an output format, and writing a view in it."""

import os
from typing import TYPE_CHECKING, Any, BinaryIO

from simcli.errors import Note, SimcliError
from simcli.report.destination import is_stream, pour

if TYPE_CHECKING:
    from simcli.report.views import View

FORMATS = ("table", "csv", "tsv", "json", "jsonl", "markdown")
ARRAYS = ("npy", "npz")
PICTURES = ("png", "svg", "pdf")
_EXTENSIONS = {"md": "markdown", "ndjson": "jsonl", "tab": "tsv", "txt": "table"}


def extension(path: str) -> str:
    return os.path.splitext(path)[1][1:].casefold()


def format_of(path: str | None, arrays: tuple[str, ...]) -> str | None:
    """The format that a file's extension asks for; None for a table on a terminal and CSV elsewhere.

    `arrays` are the kinds of NumPy file that can hold this result.
    """
    if path is None:
        return None
    name = _EXTENSIONS.get(extension(path), extension(path))
    if name in (*FORMATS, "parquet", *arrays):
        return name
    if is_stream(path) or not name:
        return None
    known = ", ".join(f".{each}" for each in ("csv", "tsv", "json", "jsonl", "md", "txt", "parquet", *arrays))
    fix = "For a picture, use --plot." if name in PICTURES else f"Use one of {known}, or give --format."
    raise SimcliError(f"{path}: this result cannot be written as a .{name} file.\n{fix}")


def write(view: View[Any], name: str | None, file: BinaryIO, note: Note | None) -> None:
    """Each writer is imported here, as it needs NumPy, rich or pyarrow and `--help` needs none."""
    from simcli.report import lines

    name = name or ("table" if file.isatty() else "csv")
    if name == "table":
        from simcli.report.screen import Screen

        view.show(Screen(file))
        return
    if name in ARRAYS:
        from simcli.report.arrays import write_arrays

        write_arrays(view.arrays(), name, file)
    elif name == "parquet":
        from simcli.report.parquet import write_parquet

        write_parquet(view.table(), file)
    elif name == "json":
        pour(view.json(), file)
    elif name == "jsonl":
        pour(lines.json_lines(view.table()), file)
    elif name == "markdown":
        pour(lines.markdown(view.table()), file)
    else:
        pour(lines.delimited(view.table(), "," if name == "csv" else "\t", file.isatty()), file)
    file.flush()
    if note:
        view.remark(note)
