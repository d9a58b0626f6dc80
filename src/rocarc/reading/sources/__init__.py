"""A path, a frame or a relation in; a table of cells that are not yet interpreted out."""
