"""Speed beside quality, against peers. Each section is a module with ``measure()``."""
