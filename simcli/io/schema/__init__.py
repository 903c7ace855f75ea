"""What a table means: its layout, and each column's role and type."""
