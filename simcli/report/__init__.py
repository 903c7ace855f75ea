"""A result as rich tables, machine formats or plots."""
