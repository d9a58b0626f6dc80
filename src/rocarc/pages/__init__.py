"""Self-contained HTML pages. Each module renders the template of its name."""
