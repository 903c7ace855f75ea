"""The words that options accept. This module imports nothing, so that `--help` stays quick."""

CHOICES = {
    "scale": ("none", "standard", "minmax", "robust"),
    "transform": ("log1p", "binary"),
    "missing": ("zero", "shared", "mean", "drop", "error"),
    "sets": ("nonzero", "filled"),
    "as_": ("similarity", "distance"),
    "vote": ("uniform", "distance"),
    "based": ("user", "item"),
    "predictor": ("mean", "centered", "baseline"),
    "measure": ("accuracy", "balanced-accuracy", "macro-f1", "rmse", "mae", "recall", "ndcg"),
}

# Options that take no value.
SWITCHES = {
    "implicit", "loo", "many", "probabilities", "series", "standardize", "stratify", "transpose", "wide",
    "header",
}  # fmt: skip

_IRREGULAR = {"-m": "metric", "-k": "k", "-n": "n", "--from": "format", "--as": "as_", "--for": "for_"}


def keyword_of(flag: str) -> str:
    """An option's name in Python."""
    return _IRREGULAR.get(flag, flag.removeprefix("--").replace("-", "_"))


def flag_of(keyword: str) -> str:
    """An option's name on the command line."""
    irregular = (flag for flag, name in _IRREGULAR.items() if name == keyword)
    return next(irregular, "--" + keyword.replace("_", "-"))
