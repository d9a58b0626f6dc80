"""A table in, a figure out, through each module's ``draw``. The only importer of matplotlib."""
