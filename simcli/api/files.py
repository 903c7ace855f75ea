"""The operations that only read."""

from dataclasses import asdict
from typing import Any, Unpack

from simcli import io
from simcli.api.request import Options, Request, Source
from simcli.data.dataset import Dataset


def load(source: Source, **options: Unpack[Options]) -> Dataset:
    """Read a file or an object once, to pass to several operations.

    Args:
        source: A path, a DataFrame, an array, a sparse matrix or a nested dict.
        options: The reading options, such as `label`, `type` and `transpose`.

    Returns:
        The data, as a source for any other call.

    Example:
        >>> simcli.load("data/wine.csv")
        <Dataset from data/wine.csv: 178 rows × 13 columns, label Wine>
    """
    return Request(options).load(source, None, "optional")[0]


def inspect(source: Source, **options: Unpack[Options]) -> dict[str, Any]:
    request = Request(options)
    return asdict(io.describe(source, request.reading, request.note))
