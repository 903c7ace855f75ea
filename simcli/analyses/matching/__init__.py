"""Which rows are the same thing?

    rows → similarities → each row's nearest → scores beside its rivals → cut-off → links or groups

Identical rows are searched for once, so most of the package deals in distinct rows.
"""
