"""Fitted changes to the cells: filling, scaling, one-hot columns, whitening."""
