# Submits to Slurm through sbatch alone.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  sbatch --parsable --cpus-per-task={threads} --mem={resources.mem_mb}
  --time={resources.runtime} $(test {resources.gpu} = 0 || echo --gpus={resources.gpu})
  --output=.snakemake/job-%j.log
cluster-generic-cancel-cmd: rocarc-slurm-cancel
cluster-generic-status-cmd: rocarc-slurm-status
jobs: 50
cores: 8
retries: 2
latency-wait: 60
group-components:
  figures: 16
  simulations: 4
