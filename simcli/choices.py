"""The words that options accept. This module imports nothing slow, so that `--help` stays quick."""

from collections.abc import Iterable, Mapping
from typing import Any

CHOICES = {
    "scale": ("none", "standard", "minmax", "robust"),
    "transform": ("log1p", "binary", "znorm", "diff"),
    "missing": ("zero", "shared", "mean", "drop", "error"),
    "sets": ("nonzero", "filled"),
    "as_": ("similarity", "distance"),
    "vote": ("uniform", "distance"),
    "split": ("random", "time"),
    "task": ("classify", "regress"),
    "based": ("user", "item"),
    "predictor": ("mean", "centered", "baseline"),
    "measure": ("accuracy", "balanced-accuracy", "macro-f1", "rmse", "mae", "recall", "ndcg"),
}

METHODS = {
    "cluster": ("auto", "medoids", "average", "complete", "single", "ward", "hdbscan"),
    "map": ("auto", "pcoa", "tsne"),
}

# Options that take no value.
SWITCHES = {
    "implicit", "loo", "many", "probabilities", "series", "standardize", "stratify", "transpose", "wide",
    "header",
}  # fmt: skip

_DEFAULTS = {"scale": "none", "vote": "uniform", "skip_rows": 0, "min_filled": 0, "seed": 0}
_IRREGULAR = {"-m": "metric", "-k": "k", "-n": "n", "--from": "format", "--as": "as_", "--for": "for_"}


def keyword_of(flag: str) -> str:
    """An option's name in Python."""
    return _IRREGULAR.get(flag, flag.removeprefix("--").replace("-", "_"))


def flag_of(keyword: str) -> str:
    """An option's name on the command line."""
    irregular = (flag for flag, name in _IRREGULAR.items() if name == keyword)
    return next(irregular, "--" + keyword.replace("_", "-"))


def flags_of(keywords: Mapping[str, Any]) -> list[str]:
    """Python keywords as the words of a command line, without those that say nothing."""
    words = []
    for name, value in keywords.items():
        flag = flag_of(name)
        if isinstance(value, bool):
            words += [flag] if value else ["--no-header"] * (name == "header")
        elif value is not None and not (name in _DEFAULTS and value == _DEFAULTS[name]):
            words += [word for text in _texts(name, value) for word in (flag, text)]
    return words


def _texts(name: str, value: Any) -> list[str]:
    """A text for each time that the option is given."""
    if isinstance(value, Mapping):
        return [f"{key}={_texts(name, each)[0]}" for key, each in value.items()]
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [f"{value:.15g}" if isinstance(value, float) else str(value)]
    texts = list(map(str, value))
    return texts if name in ("na", "type") or not texts else [",".join(texts)]
