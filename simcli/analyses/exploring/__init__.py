"""Questions that need no label: groups, outliers, a map, two permutation tests and the choice of metric."""
