"""What every metric offers once it is fitted (`fitted.py`, `scorer.py`), and the scorer of sums."""
