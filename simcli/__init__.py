"""How alike are the rows of a table, and which measure of likeness suits them?

Each operation takes a path, a DataFrame, an array, a SciPy sparse matrix or a nested dict, with the
command line's options as keywords, and gives a labelled DataFrame.
"""

from importlib import import_module
from typing import TYPE_CHECKING

# Each is imported on first use, so that `import simcli` costs nothing.
_HOMES = {
    "Largest": "metrics",
    "Metric": "metrics",
    "SimcliError": "errors",
    "Index": "frames.index",
    "explain": "frames.pairs",
    "load": "frames.pairs",
    "match": "frames.matching",
    "pairwise": "frames.pairs",
    "neighbors": "frames.pairs",
    "classify": "frames.evaluation",
    "regress": "frames.evaluation",
    "compare": "frames.evaluation",
    "recommend": "frames.ratings",
    "check_agree": "frames.exploring",
    "check_groups": "frames.exploring",
    "cluster": "frames.exploring",
    "map": "frames.exploring",
    "outliers": "frames.exploring",
}

if TYPE_CHECKING:
    from simcli.errors import SimcliError as SimcliError
    from simcli.frames.evaluation import classify as classify
    from simcli.frames.evaluation import compare as compare
    from simcli.frames.evaluation import regress as regress
    from simcli.frames.exploring import check_agree as check_agree
    from simcli.frames.exploring import check_groups as check_groups
    from simcli.frames.exploring import cluster as cluster
    from simcli.frames.exploring import map as map
    from simcli.frames.exploring import outliers as outliers
    from simcli.frames.index import Index as Index
    from simcli.frames.matching import match as match
    from simcli.frames.pairs import explain as explain
    from simcli.frames.pairs import load as load
    from simcli.frames.pairs import neighbors as neighbors
    from simcli.frames.pairs import pairwise as pairwise
    from simcli.frames.ratings import recommend as recommend
    from simcli.metrics import Largest as Largest
    from simcli.metrics import Metric as Metric
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'simcli' has no attribute {name!r}")
        return getattr(import_module(f"simcli.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
