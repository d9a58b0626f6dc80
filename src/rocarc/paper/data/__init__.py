"""Images, given features and tables: downloads, readers and splits."""
