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
