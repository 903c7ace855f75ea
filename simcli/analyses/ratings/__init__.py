"""What would a rater like, and which model tells best? Start at `recommend.py` or `compare.py`."""
