"""What a run hands on: figures, pages, LaTeX and the record of what made them."""
