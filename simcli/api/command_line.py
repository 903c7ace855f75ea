"""Writing out the command line that uses a comparison's winner."""

import os
import shlex
from dataclasses import fields
from typing import Any

from simcli.api.request import Source, listed
from simcli.io.options import ReadOptions
from simcli.metrics import Metric

_CARRIED = (
    *(field.name for field in fields(ReadOptions)),
    "transform",
    "missing",
    "sets",
    "min_overlap",
    "shrink",
    "min_filled",
)


def command_line(
    winner: list[str], source: Source, test: Source, metrics: list[Metric], given: dict[str, Any]
) -> str:
    """`winner` is the subcommand and its options. What shaped the data and the scores is carried along."""
    command, *options = winner
    at = options.index("-m") + 1
    options[at] = (
        next((metric.description.path for metric in metrics if metric.name == options[at]), "") or options[at]
    )
    for name in _CARRIED:
        flag, value = "--" + {"format": "from"}.get(name, name).replace("_", "-"), given.get(name)
        if name == "header" and value is not None:
            options.append("--header" if value else "--no-header")
        elif value is True:
            options.append(flag)
        elif (value or (name == "min_overlap" and value == 0)) and flag not in options:
            values = list(map(str, listed(value, split=False)))
            options += [
                word for each in (values if name == "na" else [",".join(values)]) for word in (flag, each)
            ]
    for column, weight in ({} if "--weight" in options else given.get("weight", {})).items():
        options += ["--weight", f"{column}={weight:.15g}"]
    if test is not None and command == "classify":
        options += ["--test", _path(test)]
    return shlex.join(["simcli", command, _path(source), *options])


def _path(source: Source) -> str:
    return os.fsdecode(source) if isinstance(source, str | os.PathLike) and source != "-" else "FILE"
