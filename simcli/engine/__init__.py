"""Scoring and selecting, tile by tile, within a memory budget. It knows no metric by name."""
