# Snakemake loads this by itself, on top of any --profile. Keep it to what every run needs.
# Apptainer is used only with the key `container`.
software-deployment-method: [conda, apptainer]
rerun-incomplete: true
# Not software-env, which hashes the environment's path. Each rule hashes its file instead.
rerun-triggers: [mtime, params, input, code]
