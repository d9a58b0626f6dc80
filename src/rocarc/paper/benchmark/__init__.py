"""One benchmark: data set × methods × shard, then the fits, then one long table."""
