"""What the Snakefile works out: the settings, the host, and what each rule gives its jobs."""
