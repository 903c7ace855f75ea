from pathlib import Path

import numpy as np
import pytest

from simcli.data.dataset import Bits, Sparse
from simcli.errors import SimcliError
from simcli.io import ReadOptions, load
from simcli.io.formats import body

PUBLIC = Path(__file__).parents[2].parent / "shared" / "data"


@pytest.fixture
def public():
    if not PUBLIC.is_dir():
        pytest.skip("the public data files are not in ../shared/data")
    return PUBLIC


@pytest.fixture(params=["small", "large"])
def either_parser(request, monkeypatch):
    """Delimited text must mean the same to the parser of small files and to that of large ones."""
    monkeypatch.setattr(body, "ARROW_FROM", 0 if request.param == "large" else 1 << 40)


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


@pytest.fixture
def read(write):
    def read(content, name="data.csv", need="optional", **options):
        return load(write(content, name), ReadOptions(**options), label=need)

    return read


@pytest.fixture
def refusal(read):
    """The message that refuses a file."""

    def refusal(*arguments, **options):
        with pytest.raises(SimcliError) as raised:
            read(*arguments, **options)
        assert str(raised.value).count("\n") <= 1
        return str(raised.value)

    return refusal


def _rows(dataset):
    values = dataset.values
    if isinstance(values, Bits):
        return [[int(row[c // 64]) >> c % 64 & 1 for c in range(values.width)] for row in values.words]
    if isinstance(values, Sparse):
        rows = [[None if values.gaps else 0] * values.width for _ in dataset.ids]
        for row, start, end in zip(rows, values.starts, values.starts[1:]):
            assert (np.diff(values.columns[start:end]) > 0).all()
            for column, cell in zip(values.columns[start:end], values.cells[start:end]):
                row[column] = cell
        return rows
    levels = dataset.categories
    return [
        [
            None if cell != cell else levels[at][int(cell)] if at in levels else cell
            for at, cell in enumerate(row)
        ]
        for row in values.tolist()
    ]


@pytest.fixture
def rows():
    """A Dataset's values as lists, with None for a gap and categories by name."""
    return _rows


@pytest.fixture
def cells():
    """A Dataset's filled cells as {id: {column: value}}."""
    return lambda dataset: {
        id_: {name: cell for name, cell in zip(dataset.columns, row) if cell is not None}
        for id_, row in zip(dataset.ids, _rows(dataset))
    }


@pytest.fixture
def classes():
    """Each row's class."""
    return lambda dataset: [dataset.label.classes[c] if c >= 0 else None for c in dataset.label.codes]
