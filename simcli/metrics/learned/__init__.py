"""Metrics that are learned from a label, be it classes or a quantity."""

from simcli.metrics.learned import forest, weights

ENTRIES = (forest.forest, weights.mixed_learned)
