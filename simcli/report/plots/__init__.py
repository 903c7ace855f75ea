"""Results as pictures, a file for each. matplotlib is loaded only to draw."""

import logging
import warnings
from importlib import import_module
from importlib.util import find_spec
from typing import Any, BinaryIO

from simcli.errors import Note, SimcliError, missing_extra
from simcli.report.formats import PICTURES, extension

_MODULES = {
    "Matrices": "heat_map",
    "Explanation": "explanation",
    "Matching": "match_scores",
    "OrderCheck": "bound",
    "Classification": "confusion",
    "Regression": "predictions",
    "Comparison": "leaderboard",
    "Clustering": "clusters",
    "Outliers": "outliers",
    "Map": "map",
    "GroupsCheck": "checks",
    "AgreementCheck": "checks",
    "Survey": "survey",
}
_STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "figure.constrained_layout.wspace": 0.08,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "savefig.bbox": "tight",
    "svg.fonttype": "none",
    "svg.hashsalt": "simcli",
}
# Without a date, the same result gives the same bytes.
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def require(path: str) -> None:
    if extension(path) not in PICTURES:
        raise SimcliError(f"--plot {path}: the name must end in .png, .svg or .pdf.")
    if not find_spec("matplotlib"):
        raise missing_extra("--plot", "plot")


def draw(result: Any, file: BinaryIO, kind: str, note: Note) -> None:
    logging.getLogger("matplotlib").setLevel(logging.ERROR)  # it reports on its font cache and its folder
    with warnings.catch_warnings(record=True, action="always") as raised:
        from matplotlib import style

        with style.context(["default", _STYLE]):
            figure = import_module(f"{__name__}.{_MODULES[type(result).__name__]}").figure(result, note)
            figure.savefig(file, format=kind, metadata=_UNDATED.get(kind))
    if kind != "svg" and any("missing from font" in str(warning.message) for warning in raised or ()):
        note("The plot's font lacks some characters, which show as boxes. An .svg file keeps them.")
