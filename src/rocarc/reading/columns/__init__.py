"""The type of one column: inferred from its cells in every table, and then used to read any."""
