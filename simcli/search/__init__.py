"""Exact nearest neighbours over any scorer. Start at `index.py`."""
