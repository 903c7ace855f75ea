"""The operation that checks whether units matter."""

from typing import Unpack

from simcli.analyses.pairing import Pairing
from simcli.analyses.scale import check_scale as check_units
from simcli.api.prediction import classifiers
from simcli.api.request import Metrics, Options, Request, Source
from simcli.errors import SimcliError
from simcli.results import ScaleCheck


def check_scale(
    source: Source, metric: Metrics = None, *, seed: int = 0, **options: Unpack[Options]
) -> ScaleCheck:
    request = Request(options)
    metrics = request.named(metric)
    data, _ = request.load(source, None, "wanted")
    metrics = classifiers(request, metrics, data, None)
    if places := [metric.name for metric in metrics if metric.accepts == "coordinates"]:
        raise SimcliError(f"{places[0]} takes degrees and no other unit, so there is nothing to check.")
    return check_units(Pairing(metrics, data, request.fit_options(seed)), seed)
