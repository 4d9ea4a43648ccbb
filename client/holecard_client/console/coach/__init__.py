"""The coach at the table: hints, corrections, the count and your record."""
