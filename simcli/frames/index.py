"""`simcli.Index`."""

import pickle
from collections.abc import Sequence
from typing import TYPE_CHECKING, Unpack

from simcli.api.index import FittedIndex
from simcli.api.pairs import list_length
from simcli.api.request import Metrics, Options, Source
from simcli.frames.keywords import naming_keywords
from simcli.frames.pairs import neighbors_frame

if TYPE_CHECKING:
    from pandas import DataFrame


class Index:
    """Reference rows, read and fitted once, for any number of queries. It pickles within one release.

    Args:
        source: The reference rows: a path, a DataFrame, an array, a sparse matrix or a nested dict.
        metric: A name, a `Metric`, or several.
        names: A lookup table from ids to names.
        seed: For a metric that is learned at random.
        options: The reading and scoring options of `neighbors`.

    Example:
        >>> index = simcli.Index(pd.DataFrame({"x": [0, 3], "y": [0, 4]}, ["a", "b"]), "euclidean")
        >>> index.query({"x": 3, "y": 3}, k=1)[["neighbor", "score"]]
          neighbor  score
        0        b    1.0
    """

    def __init__(
        self, source: Source, metric: Metrics = "auto", *, names: Source = None, seed: int = 0,
        **options: Unpack[Options],
    ) -> None:  # fmt: skip
        with naming_keywords(options):  # type: ignore[arg-type]
            self._index = FittedIndex(source, metric, names, seed, options)

    def query(
        self, rows: Source, k: int | None = None, *, threshold: float | None = None, as_: str | None = None,
        show: str | Sequence[str] = (),
    ) -> DataFrame:  # fmt: skip
        """The reference rows that are closest to each of `rows`.

        Args:
            rows: Any source with the reference's columns. A dict, a Series or a 1-D array is one row.
            k: Neighbours for each row: 10, or all within `threshold`.
            threshold: Only neighbours at least this close.
            as_: "similarity" or "distance".
            show: Columns of the reference rows to add.

        Returns:
            What `neighbors(rows, against=source)` gives.
        """
        with naming_keywords({}):
            return neighbors_frame(self._index.query(rows, list_length(k, threshold), threshold, as_, show))

    def __repr__(self) -> str:
        index = self._index
        return f"<Index of {len(index.data.ids):,} rows by {', '.join(m.name for m in index.metrics)}>"

    def __getstate__(self) -> bytes:
        import cloudpickle  # a metric's formula is made of lambdas

        return bytes(cloudpickle.dumps(self._index))

    def __setstate__(self, state: bytes) -> None:
        self._index = pickle.loads(state)
