"""What a user can say about a file, where simcli's own guess will not do."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

DUPLICATES = ("first", "last", "mean", "sum")
TYPES = ("number", "category", "ordered", "date", "tags", "text", "vector", "bits", "place")

# How much a command needs a label: not at all, if the table has one, classes without fail, or a number
# without fail.
LabelNeed = Literal["optional", "wanted", "required", "quantity"]
NEEDED = ("required", "quantity")


@dataclass(frozen=True)
class ReadOptions:
    """Each field is the command-line option of that name; `format` is `--from`."""

    format: str | None = None
    wide: bool = False
    long: Sequence[str] = ()  # ROW, COL and perhaps VALUE
    header: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    skip_rows: int = 0
    sheet: str | None = None
    na: Sequence[str] = ()
    id: str | None = None
    label: str | None = None
    group: str | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    type: Sequence[str] = ()  # each is COL=TYPE
    duplicates: str | None = None
    transpose: bool = False
    series: bool | None = None  # None lets a plain id,time,value table be read as series
