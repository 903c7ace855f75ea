"""Metrics that are sums over a pair's cells, on dense, sparse and packed rows. Start at `fit.py`."""
