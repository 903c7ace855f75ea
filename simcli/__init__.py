"""How alike are the rows of a table, and which measure of likeness suits them?

Each operation takes a path, a DataFrame, an array, a SciPy sparse matrix or a nested dict, with the
command line's options as keywords, and gives a labelled DataFrame.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Largest", "Metric", "SimcliError", "classify", "compare", "load", "neighbors", "pairwise", "recommend",
]  # fmt: skip

if TYPE_CHECKING:
    from simcli.errors import SimcliError
    from simcli.frames import classify, compare, load, neighbors, pairwise, recommend
    from simcli.metrics import Largest, Metric
else:

    def __getattr__(name: str) -> object:
        """Imported on first use, so that `import simcli` costs nothing."""
        if name not in __all__:
            raise AttributeError(f"module 'simcli' has no attribute {name!r}")
        home = {"Largest": "metrics", "Metric": "metrics", "SimcliError": "errors"}.get(name, "frames")
        return getattr(import_module(f"simcli.{home}"), name)

    def __dir__() -> list[str]:
        return __all__
