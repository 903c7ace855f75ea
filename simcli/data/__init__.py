"""Rows in memory: the `Dataset` and its three kinds of storage."""
