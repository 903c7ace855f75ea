"""`compare` on a file with no label."""

from dataclasses import replace

from simcli.analyses import candidates
from simcli.analyses.exploring import survey as surveying
from simcli.api import auto
from simcli.api.request import Request
from simcli.data.dataset import Dataset
from simcli.errors import SimcliError, ignore
from simcli.evaluate.candidate import Candidate
from simcli.metrics import Metric, resolve
from simcli.scoring.fitted import FitOptions


def survey(
    request: Request, data: Dataset, metrics: list[Metric], ks: list[int], seed: int
) -> surveying.Survey:
    """By default: what `auto` picks, and each metric that suits the data, unscaled and as usually scaled."""
    if len(ks) > 1:
        raise SimcliError("Without a label, -k takes one number: how many neighbours to compare.")
    if len(data.ids) < 3:
        raise SimcliError(
            f"{data.source} needs three or more rows, or every metric names the same neighbours."
        )
    if data.kind == "matrix" and not metrics:
        raise SimcliError(f"{data.source} holds scores already, so there is no metric to choose.")
    (default,) = request.settled(resolve(auto.choose(data)[0]), data)
    metrics, given = request.settled(metrics, data), request.preprocessing
    tried = candidates.suited(data, metrics, request.scales, given, request.note if metrics else ignore)
    tried = [each for each in tried if not each.metric.needs_label or metrics]
    if not request.scales:
        best = {
            each.metric.name: each.preprocessing.scale
            for each in reversed(tried)
            if each.preprocessing.scale != "none"
        }
        tried = [each for each in tried if each.preprocessing.scale in ("none", best.get(each.metric.name))]
    if not metrics and (default.name, "none") not in ((c.metric.name, c.preprocessing.scale) for c in tried):
        tried.insert(0, Candidate(default, replace(given, scale="none")))
    options = FitOptions(given, request.workers, request.note, seed)
    return surveying.survey(data, tried, default.name, next(iter(ks), None), options)
