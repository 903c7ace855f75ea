"""The column types. Each file says how one is recognised and how its cells are read."""
