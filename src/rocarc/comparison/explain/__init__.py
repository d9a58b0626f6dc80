"""In what two samples differ: findings, and the columns that carry the difference."""
