# For SGE, PBS and LSF. docs/cluster.md has each one's commands to submit and to cancel.
executor: cluster-generic
jobs: 50
cores: 8
retries: 2
latency-wait: 60
group-components:
  figures: 16
  simulations: 4
