# Snakemake loads this by itself, on top of any --profile. Keep it to what every run needs.
software-deployment-method: conda
rerun-incomplete: true
