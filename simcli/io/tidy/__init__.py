"""What people leave around and inside a table: titles, headers, totals, and ways to spell numbers."""
