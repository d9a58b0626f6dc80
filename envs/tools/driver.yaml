# Snakemake itself. ./run builds this one; its conda builds the steps' environments.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - conda=26.7.3
  - packaging<26
  - pip
  - pip:
      - snakemake[reports]==9.27.2
      - snakemake-executor-plugin-slurm==2.8.0
      - snakemake-executor-plugin-cluster-generic==1.0.9
      - snakemake-logger-plugin-rich==0.5.1
      - snakefmt==2.1.0
