"""Writing out the command line that uses a comparison's winner."""

import os
import shlex
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from simcli.analyses.exploring.survey import Survey
from simcli.api.request import Source
from simcli.choices import flags_of
from simcli.evaluate.leaderboard import Comparison
from simcli.io.options import ReadOptions
from simcli.io.source import is_path
from simcli.metrics import Metric

# What shaped the data and the scores, and so must be given again.
_CARRIED = (
    *(field.name for field in fields(ReadOptions)),
    *("transform", "missing", "sets", "min_overlap", "shrink", "min_filled", "weight"),
)


def command_line(
    result: Comparison | Survey,
    source: Source,
    test: Source,
    labels: Source,
    metrics: list[Metric],
    given: Mapping[str, Any],
) -> str:
    """`metrics` and `given` are what the user named."""
    keywords = {name: value for name, value in result.keywords.items() if value is not None}
    paths = {metric.name: metric.description.path for metric in metrics}
    keywords["metric"] = paths.get(keywords["metric"]) or keywords["metric"]
    keywords |= {name: given[name] for name in _CARRIED if name in given and name not in keywords}
    if labels is not None:
        keywords["labels"] = _path(labels)
    if test is not None and result.subcommand != "recommend":
        keywords["test"] = _path(test)
    return shlex.join(["simcli", result.subcommand, _path(source), *flags_of(keywords)])


def _path(source: Source) -> str:
    if not is_path(source) or source == "-":
        return "FILE"
    path = os.fsdecode(source)
    return os.path.join(os.curdir, path) if path.startswith("-") else path
