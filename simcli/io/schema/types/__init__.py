"""The column types. Each file says how one is recognised and how its cells are read.

Their patterns are compiled on first use, since most files need few of them and start-up time counts.
"""
