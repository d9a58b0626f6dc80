"""Paths, frames and relations in; samples that one schema has typed out."""
