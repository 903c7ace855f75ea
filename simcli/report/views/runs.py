"""What the views of `classify` and `regress` share. A run is one metric, scaling and k."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from simcli.report.table import Coded, Column, Table, constant
from simcli.report.views import show_rows

if TYPE_CHECKING:
    from simcli.report.screen import Screen


class Run(Protocol):
    @property
    def metric(self) -> str: ...
    @property
    def scale(self) -> str: ...
    @property
    def k(self) -> int: ...


def setting_of(run: Run) -> dict[str, Any]:
    return {"metric": run.metric, "scale": run.scale, "k": run.k}


def run_name(run: Run, with_k: bool = True) -> str:
    return run.metric + f", {run.scale}" * (run.scale != "none") + f", k={run.k}" * with_k


def key_columns(run: Run, ids: Sequence[str]) -> list[Column]:
    """`metric`, `scale`, `k` and `id`, with which a run's predictions start."""
    count = len(ids)
    return [
        *(constant(run.metric, count), constant(run.scale, count), np.full(count, run.k)),
        Coded(np.arange(count), ids),
    ]


def show_predictions(screen: Screen, header: Sequence[str], batch: list[Column], has_actual: bool) -> None:
    """One run's rows, without the setting that its heading gives."""
    hidden = ("metric", "scale", "k", *["actual"] * (not has_actual))
    shown = {name: column for name, column in zip(header, batch) if name not in hidden}
    show_rows(screen, Table(list(shown), [list(shown.values())]), keys=1)
