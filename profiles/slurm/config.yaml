# docs/cluster.md shows how to name an account and a partition.
executor: slurm
jobs: 50
cores: 8
retries: 2
latency-wait: 60
group-components:
  figures: 16
  simulations: 4
