"""Downloads and readers: files in, arrays and data frames out."""
